"""The same samples, as a slightly different sensor might have sent them."""

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array, Echo, Sample, Scan

USUAL_ERROR = 0.01  # m


def within(error: float | Array, shape: tuple[int, ...], rng: Generator) -> Array:
    """Gaussian noise whose bounds, two standard deviations, are `error`."""
    noise: Array = error * rng.normal(0.0, 0.5, shape).clip(-1, 1)
    return noise


def perturbed(sample: Sample, error: float, rng: Generator) -> Sample:
    """Each return moves by at most `error` metres. What was no return stays none."""
    if isinstance(sample, Scan):
        return sample._replace(ranges=_moved(sample, sample.ranges, error, rng))
    if isinstance(sample, Echo):
        return sample._replace(range=float(_moved(sample, np.array(sample.range), error, rng)))
    return sample


def _moved(sample: Scan | Echo, ranges: Array, error: float, rng: Generator) -> Array:
    inside = (ranges > max(sample.range_min, 0) + error) & (ranges < sample.range_max - error)
    return np.where(inside, ranges + within(error, ranges.shape, rng), ranges).astype(np.float32)
