"""What happened to the robot in one bag, with when and where."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.geometry.zones import Zones
from navrisk_monitor.core.samples import DRIVING_SPEED, Array
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.replay.events.recording import MONITOR, Recording
from navrisk_monitor.replay.setup.setup import Setup
from navrisk_monitor.scoring.metrics import lead_times
from navrisk_monitor.scoring.track import AFTERMATH, around, spans, steps
from navrisk_monitor.sensing.transforms import frame_name

KINDS = ('contact', 'near_miss', 'stop', 'blind_spell', 'path_deviation')  # the gravest first
_APPROACH = 0.5  # s before an event, over which its speed is the highest
_BRAKING = 1.5  # s between an alarm under way and the stand that follows from it
_STANDS = 0.5  # s at the least
_SHORTEST_BLINDNESS = 0.3  # s


class Occurrence(NamedTuple):
    """One row of events.csv. What is not known is NaN."""

    robot: str
    bag: str
    utc: datetime
    kind: str
    frame: str  # of x and y
    x: float
    y: float
    speed: float  # m/s
    least_clearance: float  # m
    time: float  # s since the bag's first message
    duration: float
    lead_time: float  # s for which the alarm had been on
    zone: str
    ends_in_contact: bool  # for a near miss


def find(recording: Recording, setup: Setup, bag: str) -> list[Occurrence]:
    """A bag's events, in the order of time."""
    found = (
        describe(recording, setup, bag, kind, span)
        for kind, kinds_spans in _spans(recording).items()
        for span in kinds_spans
    )
    zones = Zones(setup.parameters.zones)
    in_map = frame_name(setup.parameters.map_frame)
    named = (
        x._replace(zone=zones.at(complex(x.x, x.y))) if x.frame == in_map else x for x in found
    )
    return sorted(named, key=lambda x: x.time)


def describe(
    recording: Recording, setup: Setup, bag: str, kind: str, span: tuple[int, int]
) -> Occurrence:
    """The event that a span of steps holds."""
    (start, end), parameters = span, setup.parameters
    time, first = start * STEP, max(start - steps(_BRAKING if kind == 'stop' else _APPROACH), 0)
    position, in_map = recording.places.at(time)
    least = float(np.fmin.reduce(recording.clearance[first : end + 1]))
    levels = recording.level[max(start - steps(HORIZON), 0) : start + 1]
    alarm = np.isin(levels, (Level.WARN, Level.ERROR))
    least = 0.0 if kind == 'contact' else round(max(least, 0.0), 3)  # a NaN stays one
    touches = recording.track.collision[first : end + steps(AFTERMATH)].any()
    return Occurrence(
        setup.robot,
        bag,
        setup.bag.utc(time),
        kind,
        frame_name(parameters.map_frame if in_map else parameters.odom_frame),
        round(position.real, 3),
        round(position.imag, 3),
        round(float(np.fmax.reduce(recording.speed[first : start + 1])), 2),
        least,
        round(time, 1),
        round((end - start) * STEP, 1),
        round(float(lead_times(alarm, np.array([len(alarm) - 1]))[0]), 1),
        '',
        bool(kind == 'near_miss' and touches),
    )


def _spans(recording: Recording) -> dict[str, list[tuple[int, int]]]:
    track, blind = recording.track, spans(recording.blind, AFTERMATH)
    return {
        'contact': spans(track.collision, AFTERMATH),
        'near_miss': spans(track.near_miss, AFTERMATH),
        'stop': list(_stops(recording)),
        'blind_spell': [(a, b) for a, b in blind if b - a >= steps(_SHORTEST_BLINDNESS)],
        'path_deviation': spans(track.path_deviation, AFTERMATH),
    }


def _stops(recording: Recording) -> Iterator[tuple[int, int]]:
    """The spans of standing after an alarm or blindness, with no contact. One in 2 s counts."""
    driving = recording.driving()
    alarmed: Array = (recording.alarms()[MONITOR] | recording.blind) & driving
    caused = around(alarmed, 0.0, _BRAKING) & ~around(recording.track.collision, 1.0, AFTERMATH)
    # A robot that turns on the spot before an obstacle has been stopped by it too.
    stands, last = recording.speed < DRIVING_SPEED, -math.inf
    for start, end in spans(stands):
        if start and caused[start] and end - start >= steps(_STANDS):
            if start - last > steps(AFTERMATH):
                yield start, end
            last = end
