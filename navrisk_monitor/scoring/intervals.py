"""Bootstrap intervals, by episode."""

from collections.abc import Callable

import numpy as np

from navrisk_monitor.core.samples import Array

_DRAWS = 1000


def estimate(counts: Array, figure: Callable[..., Array], seed: int = 0) -> list[float | None]:
    """A figure and its 95% interval, as [value, low, high]; None where it is undefined.

    `counts` is [quantity, episode]. `figure` takes each quantity's total.
    """
    episodes = counts.shape[1]
    draws = np.random.default_rng(seed).multinomial(
        episodes, np.full(episodes, 1 / episodes), _DRAWS
    )
    with np.errstate(divide='ignore', invalid='ignore'):
        value, values = figure(*counts.sum(1)), figure(*(counts @ draws.T))
    values = np.sort(values[~np.isnan(values)])
    limits = values[[len(values) // 40, -1 - len(values) // 40]] if len(values) else [np.nan] * 2
    return [float(f'{x:.4g}') if np.isfinite(x) else None for x in (value, *limits)]


def ratio(top: Array, bottom: Array, factor: float = 1.0) -> list[float | None]:
    """The estimate of one total over another."""
    return estimate(np.array([top, bottom], float), lambda a, b: factor * a / b)
