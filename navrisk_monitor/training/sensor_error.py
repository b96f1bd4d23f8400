"""The same samples, as a slightly different sensor might have sent them."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array, Cloud, Echo, Sample, Scan

Shifts = Callable[[tuple[int, ...]], Array | float]  # in m, for ranges of that shape


def within(error: float | Array, shape: tuple[int, ...], rng: Generator) -> Array:
    """Gaussian noise whose bounds, two standard deviations, are `error`."""
    noise: Array = error * rng.normal(0.0, 0.5, shape).clip(-1, 1)
    return noise


def moved(sample: Sample, shifts: Shifts) -> Sample:
    """Each return moves, but stays a return. What was no return stays none."""
    if isinstance(sample, Scan):
        return sample._replace(ranges=_moved(sample, sample.ranges, shifts))
    if isinstance(sample, Echo):
        return sample._replace(range=float(_moved(sample, np.array(sample.range), shifts)))
    if isinstance(sample, Cloud):
        return sample._replace(points=_moved_points(sample.points, shifts))
    return sample


def _moved_points(points: Array, shifts: Shifts) -> Array:
    """Along their rays. Those that are missing, as NaN, Inf or the origin, stay so."""
    with np.errstate(all='ignore'):
        ranges = np.linalg.norm(points, axis=1)
        scales = 1 + shifts(ranges.shape) / ranges
    scales = np.where(np.isfinite(scales) & (scales > 0), scales, 1.0)
    shifted: Array = (points * scales[:, None]).astype(np.float32)
    return shifted


def _moved(sample: Scan | Echo, ranges: Array, shifts: Shifts) -> Array:
    low, high = max(sample.range_min, 1e-3), 0.98 * sample.range_max
    shifted = ranges + shifts(ranges.shape)
    inside = (ranges > low) & (ranges < high) & (shifted > low) & (shifted < high)
    return np.where(inside, shifted, ranges).astype(np.float32)
