"""The seconds around each alarm and event, drawn for stepping through.

Which of them the page shows is known only at the bag's end, so they wait in a temporary file.
"""

import bisect
import functools
import json
import math
from array import array
from collections import deque
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.geometry.rollouts import COMMANDED, MEASURED, PLAN, TWO_SECONDS
from navrisk_monitor.core.samples import Array, Velocity
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.replay.events.recording import Facts
from navrisk_monitor.replay.report import svg
from navrisk_monitor.scoring.track import NEAR_MISS_CLEARANCE

BEFORE, AFTER = 4.0, 1.0  # s
_LINGER = 2.6  # s after an alarm, by which the stop that it caused is shown
_PERIOD = 0.18  # s at least between two frames of one level
_SIGHT = 2.5  # m beyond the footprint

Frame = dict[str, Any]


class Clips:
    """Spools the frames about each alarm and event. `contacts` rise, and may still grow."""

    def __init__(self, spool: IO[bytes], contacts: Sequence[float]) -> None:
        self._spool, self._contacts, self._passed = spool, contacts, 0
        self._times, self._offsets = array('d'), array('q', [0])
        self._recent: deque[tuple[Assessment, Facts]] = deque()
        self._until = self._taken = -math.inf
        self._level: Level | None = None

    def add(self, assessment: Assessment, facts: Facts) -> None:
        """Take the latest verdict."""
        (now, level), place = assessment.verdict[:2], assessment.whereabouts
        if now - self._taken >= _PERIOD or level is not self._level:
            self._taken, self._level = now, level
            self._recent.append((assessment, facts))
        while self._recent and self._recent[0][0].verdict.time < now - BEFORE - 0.5:
            self._recent.popleft()
        passed, self._passed = self._passed, bisect.bisect(self._contacts, now)
        alarm = bool(place and place.under_way) if level is Level.STALE else level is not Level.OK
        near = facts.driving and facts.clearance < NEAR_MISS_CLEARANCE
        if alarm or near or facts.deviating or self._passed > passed:
            self._until = now + _LINGER
        if now < self._until:
            self._write()

    def finish(self) -> None:
        """The bag has ended, perhaps on a contact."""
        if self._passed < len(self._contacts):
            self._write()

    def around(self, time: float) -> list[Frame]:
        """The frames that were kept of the seconds about a moment."""
        first, end = (bisect.bisect(self._times, time + x) for x in (-BEFORE, AFTER))
        self._spool.seek(self._offsets[first])
        data = self._spool.read(self._offsets[end] - self._offsets[first])
        return [json.loads(line) for line in data.splitlines()]

    def _write(self) -> None:
        while self._recent:
            assessment, facts = self._recent.popleft()
            line = json.dumps(_frame(assessment, facts)).encode() + b'\n'
            self._times.append(assessment.verdict.time)
            self._offsets.append(self._offsets[-1] + self._spool.write(line))


def _frame(assessment: Assessment, facts: Facts) -> Frame:
    verdict, forecast, scores, place = assessment
    frame: Frame = {
        'time': round(verdict.time, 2),
        'level': verdict.level.name,
        'speed': _signed(place.velocity) if place else None,
    }
    if verdict.reason is not Reason.CLEAR:
        frame['says'] = verdict._replace(notes='').message
    if forecast:
        outlook, scene = forecast.outlook, forecast.outlook.scene
        paths = outlook.clearances[[MEASURED, COMMANDED, PLAN], :TWO_SECONDS]
        frame |= {
            'speed': _signed(scene.velocity),
            'commanded': _signed(scene.command),
            'clearance': round(facts.clearance, 3),
            'ahead': round(float(paths.min()), 2),  # the least clearance that any path leads to
            'score': round(scores.score, 2),
            'drawn': _drawn(outlook, verdict.level is not Level.OK),
        }
    return frame


def _drawn(outlook: Outlook, alarmed: bool) -> dict[str, str]:
    """Path data in cm, with the robot at (0, 0) and facing up."""
    scene, rolled, threat = outlook.scene, outlook.rollouts, outlook.threat.point
    placed, marks = functools.partial(_placed, scene.footprint), rolled.grid.marks[:TWO_SECONDS]
    drawn = {
        'robot': _robot(scene.footprint),
        'points': svg.dots(placed(scene.points)),
        'measured': svg.line(placed(rolled.positions[MEASURED, marks])),
    }
    if scene.command:
        drawn['commanded'] = svg.line(placed(rolled.positions[COMMANDED, marks]))
    if scene.plan is not None:
        drawn['plan'] = svg.line(placed(scene.plan[:60:3]))
    if scene.tracks:
        seconds = (np.array([x.position, x.position + x.velocity]) for x in scene.tracks)
        drawn['tracks'] = ''.join(svg.line(placed(x)) for x in seconds)
    if alarmed and threat is not None:
        drawn['threat'] = svg.dots(placed(np.array([threat])))
    return drawn


def _placed(footprint: Footprint, points: Array) -> Array:
    return -100j * np.conj(points[np.abs(points) < footprint.radius + _SIGHT])


@functools.lru_cache(1)
def _robot(footprint: Footprint) -> str:
    """Its outline, and a line to its front."""
    outline = np.append(footprint.outline, footprint.outline[0])
    parts = outline, np.array([0, outline.real.max()])
    return ''.join(svg.line(_placed(footprint, part)) for part in parts)


def _signed(velocity: Velocity | None) -> float | None:
    if velocity is None:
        return None
    return round(math.copysign(abs(velocity.linear), velocity.linear.real), 2) + 0.0
