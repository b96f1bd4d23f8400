"""What happened in an episode or a recording, on a grid of 0.1 s."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array

NEAR_MISS_CLEARANCE = 0.10  # m
DEVIATION_DISTANCE = 1.0  # m from the plan
AFTERMATH = 2.0  # s after a failure that are not safe time


class Track(NamedTuple):
    """What happened, as one flag a step; step i is at i * STEP seconds."""

    driving: Array
    collision: Array
    near_miss: Array
    path_deviation: Array

    def failures(self) -> Array:
        """The steps with a failure of any kind."""
        failing: Array = self.collision | self.near_miss | self.path_deviation
        return failing

    def unsafe(self) -> 'Track':
        """The same failures with no safe time, for an episode that was picked for its outcome."""
        return self._replace(driving=np.zeros_like(self.driving))

    def between(self, start: float, end: float) -> 'Track':
        """With no driving and no collision outside these times."""
        times = np.arange(len(self.driving)) * STEP
        within = (times >= start) & (times < end)
        return self._replace(
            driving=self.driving & within,
            collision=self.collision & within,
            near_miss=self.near_miss | (self.collision & ~within),
        )

    def safe(self) -> Array:
        """Driving, with no failure in the next 5 s or the last 2 s."""
        safe: Array = self.driving & ~around(self.failures(), HORIZON, AFTERMATH)
        return safe


def steps(seconds: float) -> int:
    """A duration in steps."""
    return round(seconds / STEP)


def around(flags: Array, before: float, after: float) -> Array:
    """The steps from `before` seconds before a flagged step to `after` seconds after it."""
    padded = np.pad(flags, (steps(after) + 1, steps(before)))
    counts = np.cumsum(padded, dtype=np.int32)
    near: Array = counts[len(counts) - len(flags) :] > counts[: len(flags)]
    return near


def onsets(flags: Array, gap: float = AFTERMATH) -> Array:
    """The first step of each event. Flags within `gap` seconds of each other are one event."""
    flagged = np.flatnonzero(flags)
    first: Array = flagged[np.diff(flagged, prepend=-np.inf) > steps(gap)]
    return first


def spans(flags: Array, gap: float = STEP) -> list[tuple[int, int]]:
    """Each event's first step, and the one after its last, as `onsets` tells them apart."""
    ends = len(flags) - onsets(flags[::-1], gap)[::-1]
    return list(zip(onsets(flags, gap).tolist(), ends.tolist(), strict=True))


def flags_at(times: Sequence[float] | Array, length: int) -> Array:
    """Flags on a grid of `length` steps, set at these times."""
    flags = np.zeros(length, bool)
    indices = np.round(np.asarray(times, float) / STEP).astype(int)
    flags[indices[(indices >= 0) & (indices < length)]] = True
    return flags


def on_grid(times: Array, values: Array, length: int, initial: Array | float = np.nan) -> Array:
    """For each step, the latest of `values` (one row for each of the rising `times`)."""
    latest = np.searchsorted(times, np.arange(length) * STEP + 2e-3, side='right')
    first = np.full((1, *values.shape[1:]), initial, values.dtype)
    gridded: Array = np.concatenate([first, values])[latest]
    return gridded


def held(times: Array, values: Array, duration: float) -> Array:
    """The monitor's hold, for whole arrays: each row's maximum over the last `duration` seconds."""
    result = values.copy()
    for lag in range(1, len(times)):
        recent = np.flatnonzero(times[lag:] - times[:-lag] <= duration)
        if not len(recent):
            break
        result[recent + lag] = np.maximum(result[recent + lag], values[recent])
    return result
