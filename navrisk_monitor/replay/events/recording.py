"""What the monitor and the rules said, and what then happened, on scoring's grid."""

import math
from array import array
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.samples import Array, is_driving
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.scoring.rules import RULES, usual_alarms
from navrisk_monitor.scoring.track import (
    AFTERMATH,
    DEVIATION_DISTANCE,
    NEAR_MISS_CLEARANCE,
    Track,
    around,
    flags_at,
    held,
    on_grid,
    onsets,
    steps,
)

MONITOR = 'monitor'
DETECTORS = (MONITOR, *RULES)
_JUST_MOVED = 0.7  # s; a contact stops the robot, and a bumper may be read only at 5 Hz
_PLAN_CHECK_PERIOD = 0.5  # s


class Recording(NamedTuple):
    """One entry for each 0.1 s. Nothing is known of what happened while the monitor was STALE."""

    track: Track
    level: Array
    risk: Array
    clearance: Array  # m between the footprint and the nearest cleaned point
    rule_alarms: Array  # [step, rule] at the rules' usual settings, with the monitor's hold
    presses: list[float]  # s; every press of the bumper, also while the robot stood

    def alarms(self) -> dict[str, Array]:
        """For each of DETECTORS, the steps under alarm."""
        monitor = (self.level == Level.WARN) | (self.level == Level.ERROR)
        return dict(zip(DETECTORS, [monitor, *self.rule_alarms.T], strict=True))

    def events(self) -> dict[str, Array]:
        """The step of each event. A near miss that ends in a contact counts as that contact."""
        near_misses = onsets(self.track.near_miss)
        touching = around(self.track.collision, HORIZON, AFTERMATH)
        return {
            'contact': onsets(self.track.collision),
            'near_miss': near_misses[~touching[near_misses]],
            'path_deviation': onsets(self.track.path_deviation),
        }


class Facts(NamedTuple):
    """What was so at one verdict."""

    clearance: float = math.nan
    driving: bool = False
    deviating: bool = False

    @property
    def near_miss(self) -> bool:
        """Whether the robot moves this close to something."""
        return self.driving and self.clearance < NEAR_MISS_CLEARANCE


class Recorder:
    """Keeps 24 bytes of each verdict."""

    def __init__(self) -> None:
        self._times = array('d')
        self._numbers = array('f')  # risk and clearance
        self._flags = array('b')  # level, driving, deviating, and each rule's alarm
        self._deviation = _Deviation()

    def add(self, assessment: Assessment) -> Facts:
        """Take the next assessment."""
        verdict, forecast = assessment.verdict, assessment.forecast
        facts = Facts()
        rules: Sequence[bool] = (False,) * len(RULES)
        if forecast:
            scene = forecast.outlook.scene
            clearance = float(forecast.outlook.rollouts.clearances[0, 0])
            facts = Facts(clearance, is_driving(scene.velocity), self._deviation.update(scene))
            rules = usual_alarms(forecast.outlook)
        self._times.append(verdict.time)
        self._numbers.extend((verdict.risk, facts.clearance))
        self._flags.extend((verdict.level, facts.driving, facts.deviating, *map(bool, rules)))
        return facts

    def finish(
        self,
        seconds: float,
        hold_time: float,
        presses: list[float],
        contacts: Sequence[float] | None,
    ) -> Recording:
        """Presses count as contacts where the robot moved, unless `contacts` are given."""
        length, times = steps(seconds) + 1, np.frombuffer(self._times)
        numbers = np.frombuffer(self._numbers, np.float32).reshape(-1, 2)
        flags = np.frombuffer(self._flags, np.int8).reshape(-1, 3 + len(RULES))
        risk, clearance = on_grid(times, numbers, length).T
        level = on_grid(times, flags[:, 0], length, Level.STALE)
        driving, deviating = on_grid(times, flags[:, 1:3] > 0, length, False).T
        judged = level != Level.STALE
        rules = on_grid(times, held(times, flags[:, 3:] > 0, hold_time), length, False)
        collision = flags_at(presses if contacts is None else contacts, length)
        if contacts is None:
            collision &= around(driving, 0.0, _JUST_MOVED) | ~judged
        track = Track(driving, collision, driving & (clearance < NEAR_MISS_CLEARANCE), deviating)
        return Recording(track, level, risk, clearance, rules & judged[:, None], presses)


class _Deviation:
    """Compares the robot's place with the plan of 5 s before."""

    def __init__(self) -> None:
        self._plans: deque[tuple[float, Array]] = deque()
        self._checked = -math.inf
        self._deviating = False

    def update(self, scene: Scene) -> bool:
        if scene.time < self._checked:  # the odometry broke, and its frame is a new one
            self._plans.clear()
        elif scene.time - self._checked < _PLAN_CHECK_PERIOD:
            return self._deviating
        self._checked, self._deviating = scene.time, False
        if scene.plan is not None and len(scene.plan):
            self._plans.append((scene.time, scene.pose.outward(scene.plan)))
        while self._plans and self._plans[0][0] <= scene.time - HORIZON:
            gaps = np.abs(self._plans.popleft()[1] - scene.pose.position)
            # A local plan ends at the costmap's edge, and driving on past it is no deviation.
            self._deviating = bool(gaps[-1] > gaps.min() > DEVIATION_DISTANCE)
        return self._deviating
