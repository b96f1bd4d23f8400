"""95% intervals: for counts, and by a bootstrap over episodes."""

import math
from collections.abc import Callable

import numpy as np

from navrisk_monitor.core.samples import Array

_DRAWS = 1000  # of the bootstrap
_Z = 1.96  # standard deviations that hold 95%
_DOUBT = 6.0  # widens a scatter that few parts show, as Student's t does for skewed counts


def count_limits(count: float) -> tuple[float, float]:
    """The interval of a Poisson count's mean, by Byar's formula."""

    def limit(events: float, side: float) -> float:
        return events * (1 - 1 / (9 * events) + side * _Z / (3 * math.sqrt(events))) ** 3

    return max(limit(count, -1.0), 0.0) if count else 0.0, limit(count + 1, 1.0)


def rate(count: int, amount: float) -> list[float | None]:
    """Events for each unit of `amount`, as [value, low, high]."""
    return [x / amount if amount else None for x in (count, *count_limits(count))]


def bunched_rate(counts: Array, amounts: Array) -> list[float | None]:
    """As `rate` for the sums, and wider where the parts differ by more than chance makes them."""
    count, amount = float(counts.sum()), float(amounts.sum())
    if not amount:
        return [None] * 3
    bunching, shares = 1.0, amounts / amount
    if count and shares.max() < 1 - 1e-6:
        scatter = ((counts - count * shares) ** 2).sum() / (1 - (shares**2).sum())
        doubt = 1 + _DOUBT / (np.count_nonzero(amounts) - 1)
        bunching = max(float(doubt * scatter) / count, 1.0)
    return [count / amount, *(x * bunching / amount for x in count_limits(count / bunching))]


def share(count: int, total: int) -> list[float | None]:
    """A proportion as [value, low, high], by Wilson's formula."""
    if not total:
        return [None] * 3
    middle, weight = count + _Z**2 / 2, total + _Z**2
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return [count / total, max(middle - half, 0.0) / weight, (middle + half) / weight]


def estimate(counts: Array, figure: Callable[..., Array]) -> list[float | None]:
    """A figure and its 95% interval, as [value, low, high]; None where it is undefined.

    `counts` is [quantity, episode]. `figure` takes each quantity's total.
    """
    episodes = counts.shape[1]
    draws = np.random.default_rng(0).multinomial(episodes, np.full(episodes, 1 / episodes), _DRAWS)
    with np.errstate(divide='ignore', invalid='ignore'):
        value, values = figure(*counts.sum(1)), figure(*(counts @ draws.T))
    values = np.sort(values[~np.isnan(values)])
    limits = values[[len(values) // 40, -1 - len(values) // 40]] if len(values) else [np.nan] * 2
    return [float(f'{x:.4g}') if np.isfinite(x) else None for x in (value, *limits)]


def ratio(top: Array, bottom: Array, factor: float = 1.0) -> list[float | None]:
    """The estimate of one total over another."""
    return estimate(np.array([top, bottom], float), lambda a, b: factor * a / b)
