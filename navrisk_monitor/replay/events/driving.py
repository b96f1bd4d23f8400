"""How much the robot drove, how much of that under an alarm or blind, and why if it is a lot."""

import itertools
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from navrisk_monitor.bags.bag import Bag
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.replay.events.recording import MONITOR, REASONS, Recording
from navrisk_monitor.scoring.track import steps

LEG = 300.0  # s of driving
_TOO_MUCH, _TOO_LONG = 0.4, 4.0  # of the driving, and s
_AT_THE_EDGE = (
    "Something lies at the footprint's edge. Most likely robot_radius or footprint is too large, "
    'or the lidar sees a part of the robot: run navrisk inspect, which writes self_hits.'
)
_CAUSES = {
    Reason.BLIND_MOTION: 'The robot moves where no sensor looks. Check that the mounting faces '
    'the right way, with navrisk inspect.',
    Reason.BRAKING: 'The robot is too fast to stop. Check max_deceleration and reaction_time.',
    Reason.OUTRUNS_SENSORS: 'The robot outruns its sensors. Check their range_max.',
    Reason.UNSURE_RULE: 'The robot is unlike those in training. Check its size and its odometry.',
    Reason.PATH_DEVIATION: 'The robot keeps off its plan. Check plan_topics and the localisation.',
}
_OTHER = "Check the robot's size, and then fit the monitor to it with navrisk calibrate."


class Leg(NamedTuple):
    """Up to 5 min of driving within one UTC day. `start` and `end` are s in the bag."""

    start: float
    end: float
    day: date
    seconds: float
    metres: float


def totals(recording: Recording) -> dict[str, float]:
    """The time and distance driven, as summary.json has them."""
    driving = recording.driving()
    parts = {
        'driving_seconds': driving,
        'alarm_seconds': driving & recording.alarms()[MONITOR],
        'error_seconds': driving & (recording.level == Level.ERROR),
        'blind_seconds': recording.blind,
    }
    seconds = {name: round(int(flags.sum()) * STEP, 1) for name, flags in parts.items()}
    return seconds | {'metres': round(_metres(recording.speed[driving]), 1)}


def likely_cause(recording: Recording) -> str | None:
    """Why so much of the driving is under an alarm, if it is."""
    driving = recording.driving()
    alarmed = driving & recording.alarms()[MONITOR]
    if alarmed.sum() <= max(_TOO_MUCH * driving.sum(), steps(_TOO_LONG)):
        return None
    if recording.track.near_miss[alarmed].mean() > _TOO_MUCH:
        return _AT_THE_EDGE
    return _CAUSES.get(REASONS[np.bincount(recording.reason[alarmed]).argmax()], _OTHER)


def legs(recording: Recording, bag: Bag) -> Iterator[Leg]:
    """The whole bag, cut into legs."""
    driving = recording.driving()
    seconds = range(0, len(driving), steps(1.0))
    days = np.array([bag.utc(step * STEP).toordinal() for step in seconds])
    midnights = (np.flatnonzero(np.diff(days)) + 1) * seconds.step
    full = np.flatnonzero(driving)[steps(LEG) :: steps(LEG)]
    cuts = sorted({0, *midnights.tolist(), *full.tolist(), len(driving)})
    for start, end in itertools.pairwise(cuts):
        within, day = driving[start:end], date.fromordinal(days[start // seconds.step])
        metres = _metres(recording.speed[start:end][within])
        yield Leg(start * STEP, end * STEP, day, int(within.sum()) * STEP, metres)


def _metres(speeds: Array) -> float:
    return float(np.nansum(speeds, dtype=float)) * STEP
