"""Measures the base as it drives: how late it obeys `cmd_vel`, and how hard it brakes.

A base is taken to wait, and then to ease towards its command at no more than some rate. Each choice
of the three foretells the next change of speed, and the one that errs least wins.
"""

import functools
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry.brakes import Brakes
from navrisk_monitor.core.perception.intent import COMMAND_TIMEOUT, is_velocity
from navrisk_monitor.core.samples import Array, Command

_DELAYS = np.concatenate([np.arange(0.0, 0.4, 0.05), np.arange(0.4, 2.01, 0.1)])  # s
_LAGS = np.array([0.01, 0.08, 0.16, 0.3])  # s, the time constant of the easing
_LATENCIES = (_DELAYS[:, None] + _LAGS).ravel()
_SUBSTEPS = (np.arange(4)[:, None] + 0.5) / 4
_RATES = np.geomspace(0.08, 5.0, 30)  # m/s^2
_STEP = 0.19  # s between two speeds that are compared
_STEADY = 0.012  # m/s
_OUTLIER = 0.15  # m/s; a bump or a joystick errs by more, and counts no more than this
_FORGETTING = 0.995  # a step in which something changes
_EVIDENCE = 0.02  # (m/s)^2 of change before anything is said
_CLEARLY, _NOISE = 1.3, 0.01  # times the least error, and (m/s)^2 more, that tell two fits apart
_EXPLAINED = 0.5  # of the changes, or the base listens to another topic


class Measured(NamedTuple):
    """NaN where the driving has not shown it. Gentle braking shows no limit."""

    latency: float = math.nan  # s
    deceleration: float = math.nan  # m/s^2
    least_latency: float = 0.0  # the best that the driving leaves open
    most_deceleration: float = math.inf

    def applied_to(self, given: Brakes) -> Brakes:
        """The parameters, with what is surely worse in their place."""
        late, weak = (
            self.least_latency > given.reaction_time,
            self.most_deceleration < given.deceleration,
        )
        return Brakes(
            self.latency if late else given.reaction_time,
            self.deceleration if weak else given.deceleration,
        )

    def warnings(self, given: Brakes) -> list[str]:
        """A sentence for each way in which the base is worse than the parameters say."""
        latency, deceleration = self.applied_to(given)
        late = f'The base obeys after {latency:g} s, later than reaction_time, so that is used.'
        weak = (
            f'The base brakes at {deceleration:g} m/s^2, under max_deceleration, so that is used.'
        )
        return [late] * (latency > given.reaction_time) + [weak] * (
            deceleration < given.deceleration
        )


class Response:
    """Times are on the receiver's clock."""

    def __init__(self) -> None:
        self.measured = Measured()
        self._commands: deque[tuple[float, complex]] = deque()
        self._trusted_from = math.inf
        self._last = -math.inf, 0j
        self._errors = np.zeros(
            (2, len(_RATES), len(_LATENCIES)), np.float32
        )  # speeding up; braking
        self._changes = 0.0

    def take(self, command: Command, moving: bool) -> None:
        """Take a command, which finds the robot `moving` or not."""
        time, commands = command.time, self._commands
        if not is_velocity(command.velocity):
            return
        if not commands or (commands[-1][1] and time - commands[-1][0] > COMMAND_TIMEOUT):
            # What the base did meanwhile is unknown, unless it stands.
            commands.clear()
            commands.append((-math.inf, 0j))
            self._trusted_from = time + _DELAYS[-1] * moving
        commands.append((time, command.velocity.linear))
        while len(commands) > 2 and commands[1][0] < time - _DELAYS[-1] - COMMAND_TIMEOUT:
            commands.popleft()

    def is_due(self, now: float) -> bool:
        """Whether `update` wants the speed."""
        return now - self._last[0] > _STEP and now >= self._trusted_from

    def update(self, now: float, linear: complex) -> None:
        """Take the measured velocity."""
        (then, before), self._last = self._last, (now, linear)
        time, latest = self._commands[-1]
        if now - then > 3 * _STEP or (latest and now - time > COMMAND_TIMEOUT):
            return
        steady = all(abs(wanted - latest) < _STEADY for _, wanted in self._commands)
        if steady and abs(linear - before) < _STEADY:
            return
        times, commands = map(np.array, zip(*self._commands, strict=True))
        moments = then + (now - then) * _SUBSTEPS - _DELAYS
        wanted = commands.take(times.searchsorted(moments, 'right') - 1, mode='clip')
        longest = max(before, linear, latest, key=abs)
        along = longest.conjugate() / (abs(longest) + 1e-9)
        gaps, change = ((wanted - before) * along).real, ((linear - before) * along).real
        gaps = gaps.astype(np.float32).repeat(len(_LAGS), 1)
        errors = np.minimum(np.square(_foretold(gaps, now - then) - change), _OUTLIER**2)
        in_braking = np.where(gaps.sum(0) * (before * along).real < 0, errors, np.float32(0))
        self._errors *= _FORGETTING
        self._errors[0] += errors - in_braking
        self._errors[1] += in_braking
        self._changes = _FORGETTING * self._changes + min(change**2, _OUTLIER**2)
        self.measured = self._fit()

    def _fit(self) -> Measured:
        least = self._errors.min(1)
        totals = least[0] + least[1]
        best = int(totals.argmin())
        if self._changes < _EVIDENCE or totals[best] > _EXPLAINED * self._changes:
            return Measured()
        braking = self._errors[1, :, best]
        hardest = int(_as_good((least[0] + self._errors[1]).min(1))[-1])
        limited = hardest < len(_RATES) - 1
        return Measured(
            round(float(_LATENCIES[best]), 2),
            round(float(_RATES[braking.argmin()]), 2) if limited else math.nan,
            float(_LATENCIES[_as_good(totals)].min()),
            float(_RATES[hardest]) if limited else math.inf,
        )


def _foretold(gaps: Array, duration: float) -> Array:
    """Changes of speed as [rate, latency], from those asked for as [substep, latency]."""
    shares, least, most = _easing(round(duration / len(gaps), 4))
    changes = np.zeros(shares.shape, np.float32)
    for gap in gaps:
        changes += np.minimum(np.maximum((gap - changes) * shares, least), most)
    return changes


@functools.lru_cache(32)
def _easing(step: float) -> tuple[Array, Array, Array]:
    """The share of a gap that one step closes, and its limits, each as [rate, latency]."""
    shares = np.tile(1 - np.exp(-step / _LAGS), (len(_RATES), len(_DELAYS))).astype(np.float32)
    limits = (_RATES * step).astype(np.float32).repeat(len(_LATENCIES)).reshape(shares.shape)
    return shares, -limits, limits


def _as_good(errors: Array) -> Array:
    """The fits that cannot be told from the best."""
    return (errors <= _CLEARLY * float(errors.min()) + _NOISE).nonzero()[0]
