"""The scenes worth a picture: where each alarm began, and the second before each event."""

import bisect
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.geometry.rollouts import EXPECTED, TIMES
from navrisk_monitor.core.samples import NO_POINTS, Array, Pose
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Level, Verdict
from navrisk_monitor.replay.events.recording import Facts
from navrisk_monitor.replay.report import svg
from navrisk_monitor.scoring.metrics import HEADLINE_LEAD
from navrisk_monitor.scoring.track import AFTERMATH

SIZE = 300  # SVG units
_AHEAD = int(np.searchsorted(TIMES, 2.0))  # the step of the forecast at which the robot is drawn
_KEPT = HEADLINE_LEAD + 1.5  # s
_SAME_MOMENT = 0.6  # s
_ALARMS = (Level.WARN, Level.ERROR)


class Moment(NamedTuple):
    """A verdict with what it was made from. A STALE one has no scene."""

    verdict: Verdict
    scene: Scene | None
    positions: Array = NO_POINTS  # the forecast path
    yaws: Array = NO_POINTS
    threat: complex | None = None


class Picture(NamedTuple):
    """Path data about (0, 0), with the robot facing up."""

    points: str
    robot: str
    ghost: str
    path: str
    plan: str
    threat: complex | None
    metres: float  # of the scale bar
    bar: float


@dataclass
class Alarm:
    """An unbroken run of WARN or ERROR."""

    onset: Moment
    end: float
    level: Level


class Moments:
    """Keeps about `limit` of each sort, the gravest first. `contacts` rise, and may still grow."""

    def __init__(self, limit: int, contacts: Sequence[float]) -> None:
        self.alarms: list[Alarm] = []
        self.alarm_count = 0
        self._limit = limit
        self._contacts, self._seen = contacts, 0
        self._recent: deque[Moment] = deque()
        self._before_events: list[Moment] = []
        self._kept = {True: 0, False: 0}  # before contacts, and before other events
        self._alarm: Alarm | None = None
        self._last_near_miss = self._last_deviation = -math.inf

    def add(self, assessment: Assessment, facts: Facts) -> None:
        """Take the latest verdict."""
        verdict, forecast = assessment.verdict, assessment.forecast
        now = verdict.time
        self._keep_before_contacts(now)
        moment = Moment(verdict, None)
        if forecast:
            outlook = forecast.outlook
            rolled, marks = outlook.rollouts, outlook.rollouts.grid.marks
            path = rolled.positions[EXPECTED, marks], rolled.yaws[EXPECTED, marks]
            moment = Moment(verdict, outlook.scene, *path, outlook.threat.point)
        self._recent.append(moment)
        while self._recent[0].verdict.time < now - _KEPT:
            self._recent.popleft()
        if facts.near_miss:
            if now - self._last_near_miss > AFTERMATH - 0.2:
                self._keep_before(now, False)
            self._last_near_miss = now
        if facts.deviating:
            if now - self._last_deviation > AFTERMATH - 0.2:
                self._keep_before(now, False)
            self._last_deviation = now
        self._follow_alarm(moment)

    def finish(self) -> None:
        """The bag has ended, perhaps on a contact."""
        self._keep_before_contacts(math.inf)
        self._before_events.sort(key=_time_of)
        self._drop_lesser_alarms()

    def before(self, time: float) -> Moment | None:
        """The moment a second before the event at `time`, if it was kept."""
        wanted = max(time - HEADLINE_LEAD, 0.0)
        index = bisect.bisect(self._before_events, wanted, key=_time_of)
        near = self._before_events[max(index - 1, 0) : index + 1]
        near = [moment for moment in near if abs(_time_of(moment) - wanted) < _SAME_MOMENT]
        return min(near, key=lambda moment: abs(_time_of(moment) - wanted), default=None)

    def _keep_before_contacts(self, now: float) -> None:
        while self._seen < len(self._contacts) and self._contacts[self._seen] <= now:
            self._keep_before(self._contacts[self._seen], True)
            self._seen += 1

    def _keep_before(self, time: float, is_contact: bool) -> None:
        if not self._recent or self._kept[is_contact] >= self._limit:
            return
        earlier = [x for x in self._recent if _time_of(x) <= time - HEADLINE_LEAD + 0.05]
        moment = earlier[-1] if earlier else self._recent[0]
        if is_contact or moment.verdict.level not in _ALARMS:
            self._kept[is_contact] += 1
        elif len(self._before_events) >= self._limit:
            return
        self._before_events.append(moment)

    def _follow_alarm(self, moment: Moment) -> None:
        now, level = moment.verdict[:2]
        if self._alarm:
            self._alarm.end = now
        if level not in _ALARMS:
            self._alarm = None
        elif self._alarm:
            self._alarm.level = max(self._alarm.level, level)
        else:
            if len(self.alarms) >= 2 * self._limit:
                self._drop_lesser_alarms()
            self._alarm = Alarm(moment, now, level)
            self.alarms.append(self._alarm)
            self.alarm_count += 1

    def _drop_lesser_alarms(self) -> None:
        self.alarms.sort(key=lambda x: (x.level, x.end - _time_of(x.onset)), reverse=True)
        del self.alarms[self._limit :]


def draw_moment(moment: Moment) -> Picture | None:
    """The view is wide enough for the forecast path and the threat."""
    scene, threat = moment.scene, moment.threat
    if scene is None:
        return None
    ahead = Pose(complex(moment.positions[_AHEAD]), float(moment.yaws[_AHEAD]))
    radius = scene.footprint.radius
    sights: Sequence[complex] = (0j, ahead.position, threat or 0j)
    centre = sum(sights) / len(sights)
    reach = max(max(abs(sight - centre) for sight in sights) + 1.6 * radius, 3.5 * radius)
    scale = SIZE / 2 / reach

    def place(points: Array) -> Array:
        placed: Array = -1j * np.conj(points - centre) * scale
        return placed

    def in_view(points: Array) -> Array:
        return place(points[np.abs(points - centre) < 1.45 * reach])

    outline = np.append(scene.footprint.outline, scene.footprint.outline[0])
    nose = np.array([0, outline.real.max()], complex)
    metres = svg.round_length(reach * 0.6)
    return Picture(
        svg.dots(in_view(scene.points)),
        svg.line(place(outline)) + svg.line(place(nose)),
        svg.line(place(ahead.outward(outline))),
        svg.line(place(moment.positions[: _AHEAD + 1])),
        '' if scene.plan is None else svg.line(in_view(scene.plan[:60:2])),
        None if threat is None else complex(place(np.array([threat]))[0]),
        metres,
        metres * scale,
    )


def _time_of(moment: Moment) -> float:
    return moment.verdict.time
