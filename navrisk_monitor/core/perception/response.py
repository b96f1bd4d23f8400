"""Measures the base as it drives: how late it obeys `cmd_vel`, and how hard it brakes.

A base is taken to wait, and then to ease towards its command at no more than some rate. Each choice
of the three foretells the next change of speed, and the one that errs least wins.
"""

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
_SUBSTEPS = (np.arange(4) + 0.5) / 4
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
        self._errors = np.zeros((2, len(_LATENCIES), len(_RATES)))  # in speeding up, and braking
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
        moments = then + (now - then) * _SUBSTEPS[:, None] - _DELAYS
        wanted = commands.take(times.searchsorted(moments, 'right') - 1, mode='clip')
        longest = max(before, linear, latest, key=abs)
        along = longest.conjugate() / (abs(longest) + 1e-9)
        gaps, change = ((wanted - before) * along).real, ((linear - before) * along).real
        errors = np.minimum((_foretold(gaps, now - then) - change) ** 2, _OUTLIER**2)
        braking = (gaps.sum(0) * (before * along).real < 0).repeat(len(_LAGS))
        self._errors *= _FORGETTING
        self._errors[braking.astype(int), np.arange(len(braking))] += errors
        self._changes = _FORGETTING * self._changes + min(change**2, _OUTLIER**2)
        self.measured = self._fit()

    def _fit(self) -> Measured:
        totals = self._errors.min(2).sum(0)
        best = int(totals.argmin())
        if self._changes < _EVIDENCE or totals[best] > _EXPLAINED * self._changes:
            return Measured()
        braking = self._errors[1, best]
        hardest = int(_as_good((self._errors[0].min(1)[:, None] + self._errors[1]).min(0))[-1])
        limited = hardest < len(_RATES) - 1
        return Measured(
            round(float(_LATENCIES[best]), 2),
            round(float(_RATES[braking.argmin()]), 2) if limited else math.nan,
            float(_LATENCIES[_as_good(totals)].min()),
            float(_RATES[hardest]) if limited else math.inf,
        )


def _foretold(gaps: Array, duration: float) -> Array:
    """Changes of speed as [latency, rate], from those asked for as [substep, delay]."""
    step = duration / len(gaps)
    shares, limits = 1 - np.exp(-step / _LAGS)[:, None], _RATES * step
    changes = np.zeros((len(_DELAYS), len(_LAGS), len(_RATES)))
    for gap in gaps:
        changes += ((gap[:, None, None] - changes) * shares).clip(-limits, limits)
    return changes.reshape(len(_LATENCIES), -1)


def _as_good(errors: Array) -> Array:
    """The fits that cannot be told from the best."""
    return np.flatnonzero(errors <= _CLEARLY * errors.min() + _NOISE)
