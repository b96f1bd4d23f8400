"""What the monitor and the rules said, and what then happened, on scoring's grid."""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.samples import Array, is_driving
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.replay.events.deviation import Deviation
from navrisk_monitor.replay.events.noise import NoiseBias
from navrisk_monitor.replay.events.places import Places
from navrisk_monitor.scoring.rules import RULES, usual_alarms
from navrisk_monitor.scoring.track import (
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
REASONS = list(Reason)
START_UP = 1.0  # s; every run is STALE until its first messages have come
_NUMBERS = {reason: number for number, reason in enumerate(REASONS)}
_JUST_MOVED = 0.7  # s; a contact stops the robot, and a bumper may be read only at 5 Hz
_STEADYING = 2  # steps on each side, over which the median clearance is taken


class Recording(NamedTuple):
    """One entry for each 0.1 s. The track knows of nothing while the monitor was STALE."""

    track: Track
    level: Array
    reason: Array  # indices into REASONS
    risk: Array
    clearance: Array  # m between the footprint and the nearest cleaned point, less the noise
    speed: Array  # m/s; NaN while the odometry is silent
    blind: Array  # STALE under way
    ceilings: Array  # the highest warn_threshold and error_threshold that would have fired
    rule_alarms: Array  # [step, rule] at the rules' usual settings, with the monitor's hold
    places: Places
    presses: list[float]  # s; every press of the bumper, also while the robot stood

    def alarms(self) -> dict[str, Array]:
        """For each of DETECTORS, the steps under alarm."""
        monitor = (self.level == Level.WARN) | (self.level == Level.ERROR)
        return dict(zip(DETECTORS, [monitor, *self.rule_alarms.T], strict=True))

    def events(self) -> dict[str, Array]:
        """The step of each failure. A near miss that ends in a contact counts as well."""
        return {
            'contact': onsets(self.track.collision),
            'near_miss': onsets(self.track.near_miss),
            'path_deviation': onsets(self.track.path_deviation),
        }

    def unknown(self) -> Array:
        """The steps whose next 5 s the recording does not show."""
        hidden = self.level == Level.STALE
        hidden[-1] = True
        return around(hidden, HORIZON, 0.0)

    def safe(self) -> Array:
        """The safe time that is known to be so."""
        safe: Array = self.track.safe() & ~self.unknown()
        return safe

    def driving(self) -> Array:
        """Whether the monitor could see or not."""
        driving: Array = self.track.driving | self.blind
        return driving


class Facts(NamedTuple):
    """What was so at one verdict."""

    clearance: float = math.nan
    driving: bool = False
    deviating: bool = False


class Recorder:
    """Keeps some 40 bytes of each verdict, and the robot's places."""

    def __init__(self, thresholds: Thresholds) -> None:
        self.noise = NoiseBias()
        self._thresholds = thresholds
        self._times = array('d')
        self._numbers = array('f')  # risk, clearance, speed and the two ceilings
        self._flags = array('b')  # level, reason, under way, deviating, and each rule's alarm
        self._deviation, self._places = Deviation(), Places()

    def add(self, assessment: Assessment) -> Facts:
        """Take the next assessment."""
        verdict, forecast, scores, place = assessment
        facts, speed, under_way = Facts(), math.nan, False
        rules: Sequence[bool] = (False,) * len(RULES)
        if forecast:
            scene = forecast.outlook.scene
            clearance = float(forecast.outlook.rollouts.clearances[0, 0]) + self.noise.metres
            facts = Facts(clearance, is_driving(scene.velocity), self._deviation.update(scene))
            rules = rules if verdict.reason is Reason.ZONE else usual_alarms(forecast.outlook)
        if place:
            speed, under_way = (
                abs(place.velocity.linear) if place.velocity else speed,
                place.under_way,
            )
            self._places.add(verdict.time, place)
        ceilings = scores.highest_thresholds(self._thresholds)
        self._times.append(verdict.time)
        self._numbers.extend((verdict.risk, facts.clearance, speed, *ceilings))
        state = verdict.level, _NUMBERS[verdict.reason], under_way, facts.deviating
        self._flags.extend((*state, *map(bool, rules)))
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
        numbers = np.frombuffer(self._numbers, np.float32).reshape(-1, 5)
        flags = np.frombuffer(self._flags, np.int8).reshape(-1, 4 + len(RULES))
        risk, clearance, speed = on_grid(times, numbers[:, :3], length).T
        ceilings = on_grid(times, held(times, np.nan_to_num(numbers[:, 3:]), hold_time), length, 0)
        level = on_grid(times, flags[:, 0], length, Level.STALE)
        reason = on_grid(times, flags[:, 1], length, _NUMBERS[Reason.STARTING])
        under_way, deviating = on_grid(times, flags[:, 2:4] > 0, length, False).T
        rules = on_grid(times, held(times, flags[:, 4:] > 0, hold_time), length, False)
        judged, clearance = level != Level.STALE, _steadied(clearance)
        collision = flags_at(presses if contacts is None else contacts, length)
        if contacts is None:
            collision &= around(under_way, 0.0, _JUST_MOVED) | ~judged
        driving, blind = under_way & judged, under_way & ~judged
        blind[: steps(START_UP)] = False
        near = driving & (clearance < NEAR_MISS_CLEARANCE) & (reason != _NUMBERS[Reason.ZONE])
        return Recording(
            Track(driving, collision, near, deviating),
            level,
            reason,
            risk,
            clearance,
            speed,
            blind,
            ceilings * judged[:, None],
            rules & judged[:, None],
            self._places,
            presses,
        )


def _steadied(clearance: Array) -> Array:
    """A running median, as a stray return is no near miss."""
    known = np.flatnonzero(~np.isnan(clearance))
    if len(known):
        padded = np.pad(clearance[known], _STEADYING, 'edge')
        windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * _STEADYING + 1)
        clearance[known] = np.partition(windows, _STEADYING, axis=1)[:, _STEADYING]
    return clearance
