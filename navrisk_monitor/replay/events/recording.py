"""What the monitor and the rules said, and what then happened, on scoring's grid."""

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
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
REASONS = list(Reason)  # arrays hold a reason as its index here
FAILURES = ('contact', 'near_miss', 'path_deviation')
START_UP = 1.0  # s; every run is STALE until its first messages have come
_NUMBERS = {reason: number for number, reason in enumerate(REASONS)}
_JUST_MOVED = 0.7  # s; a contact stops the robot, and a bumper may be read only at 5 Hz
_STEADYING = 2  # steps on each side, over which the median clearance is taken
_BLOCK = 2000  # verdicts that are laid on the grid together
_ROW = np.dtype(
    [
        *(('risk', 'f4'), ('clearance', 'f4'), ('speed', 'f4'), ('ceilings', 'f4', 2)),
        *(('level', 'i1'), ('reason', 'i1'), ('under_way', '?'), ('deviating', '?')),
        ('rules', '?', len(RULES)),
    ]
)
_AT_FIRST = np.array((*[math.nan] * 3, 0, Level.STALE, _NUMBERS[Reason.STARTING], 0, 0, 0), _ROW)


class Recording(NamedTuple):
    """A bag's alarms and events, an entry each 0.1 s. The track knows nothing while STALE."""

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
        flags = self.track.collision, self.track.near_miss, self.track.path_deviation
        return dict(zip(FAILURES, map(onsets, flags), strict=True))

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
        """The steps under way, whether the monitor could see or not."""
        driving: Array = self.track.driving | self.blind
        return driving


class Facts(NamedTuple):
    """What was so at one verdict."""

    clearance: float = math.nan
    driving: bool = False
    deviating: bool = False


class Recorder:
    """Keeps 30 bytes of each step, and the robot's places."""

    def __init__(self, thresholds: Thresholds, hold_time: float) -> None:
        self.noise = NoiseBias()
        self._thresholds, self._hold_time = thresholds, hold_time
        self._times: list[float] = []
        self._rows: list[tuple[object, ...]] = []  # of the latest verdicts, as _ROW
        self._steps = bytearray()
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
            speed = abs(place.velocity.linear) if place.velocity else math.nan
            under_way = place.under_way
            self._places.add(verdict.time, place)
        ceilings = scores.highest_thresholds(self._thresholds)
        state = verdict.level, _NUMBERS[verdict.reason], under_way, facts.deviating
        self._times.append(verdict.time)
        self._rows.append((verdict.risk, facts.clearance, speed, ceilings, *state, rules))
        if len(self._rows) % _BLOCK == 0:
            self._lay_on_grid(steps(verdict.time) - 1)
        return facts

    def finish(
        self, seconds: float, presses: list[float], contacts: Sequence[float] | None
    ) -> Recording:
        """The recording. Unless `contacts` are given, presses under way count as contacts."""
        self._lay_on_grid(length := steps(seconds) + 1)
        grid = np.frombuffer(self._steps, _ROW)[:length]
        level, reason, under_way = grid['level'], grid['reason'], grid['under_way']
        judged, clearance = level != Level.STALE, _steadied(grid['clearance'])
        grid['ceilings'] *= judged[:, None]
        grid['rules'] &= judged[:, None]
        collision = flags_at(presses if contacts is None else contacts, length)
        if contacts is None:
            collision &= around(under_way, 0.0, _JUST_MOVED) | ~judged
        driving, blind = under_way & judged, under_way & ~judged
        blind[: steps(START_UP)] = False
        near = driving & (clearance < NEAR_MISS_CLEARANCE) & (reason != _NUMBERS[Reason.ZONE])
        return Recording(
            Track(driving, collision, near, grid['deviating']),
            level,
            reason,
            grid['risk'],
            clearance,
            grid['speed'],
            blind,
            grid['ceilings'],
            grid['rules'],
            self._places,
            presses,
        )

    def _lay_on_grid(self, end: int) -> None:
        """Add the steps up to `end`, and drop the verdicts that no later step needs."""
        first = len(self._steps) // _ROW.itemsize
        times, rows = np.array(self._times), np.array(self._rows, _ROW)
        rows['ceilings'] = held(times, np.nan_to_num(rows['ceilings']), self._hold_time)
        rows['rules'] = held(times, rows['rules'], self._hold_time)
        self._steps += on_grid(times - first * STEP, rows, end - first, _AT_FIRST).tobytes()
        in_force = max(bisect.bisect(self._times, (end - 1) * STEP) - 1, 0)
        if in_force:
            spent = bisect.bisect_left(self._times, self._times[in_force] - self._hold_time - STEP)
            del self._times[:spent], self._rows[:spent]


def _steadied(clearance: Array) -> Array:
    """A running median, as a stray return is no near miss."""
    known = ~np.isnan(clearance)
    if known.any():
        padded = np.pad(clearance[known], _STEADYING, 'edge')
        windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * _STEADYING + 1)
        blocks = np.array_split(windows, 1 + len(windows) // _BLOCK)
        clearance[known] = np.concatenate([np.median(block, axis=1) for block in blocks])
    return clearance
