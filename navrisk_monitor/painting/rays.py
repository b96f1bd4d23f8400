"""Casts a reading's rays at upright cylinders, as if they had stood there."""

import functools
import math

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.perception.beams import Beams, flaw_of
from navrisk_monitor.core.samples import Array, Cloud, Echo, Reading, Scan

_NOISE = 0.008  # m, the standard deviation of a painted range
_HEIGHT = 1.0  # m, of a cylinder


def painted(reading: Reading, centres: Array, radius: float, rng: Generator) -> Reading:
    """The reading with cylinders at `centres`, in the base frame; itself if it shows none."""
    offsets = centres - complex(reading.mount.x, reading.mount.y)
    if isinstance(reading, Scan):
        return reading if flaw_of(reading) else _scan(reading, offsets, radius, rng)
    if isinstance(reading, Echo):
        return _echo(reading, offsets, radius, rng)
    return _cloud(reading, offsets, radius, rng)


def _hits(directions: Array, offsets: Array, radius: float, rng: Generator) -> Array:
    """How far along the floor each ray goes; inf for a miss."""
    seen = offsets[:, None] * directions.conj()
    depths = radius**2 - seen.imag**2
    ranges = seen.real - np.sqrt(np.abs(depths)) + rng.normal(0, _NOISE, len(directions))
    nearest: Array = np.where((depths > 0) & (ranges > 0), ranges, np.inf).min(0)
    return nearest


def _scan(scan: Scan, offsets: Array, radius: float, rng: Generator) -> Scan:
    beams = _beams(len(scan.ranges), scan._replace(time=0.0, stamp=0.0, ranges=()))  # type: ignore[arg-type]
    ranges = _hits(beams.directions[:-1], offsets, radius, rng)
    if beams.tilt:
        level, rise = (x[:-1] for x in beams.tilt)
        ranges = ranges / level
        with np.errstate(invalid='ignore'):
            heights = beams.height + ranges * rise
        ranges[~((heights > 0) & (heights < _HEIGHT))] = np.inf
    nearer = ranges < np.minimum(beams.returns(scan.ranges)[:-1], beams.longest)
    if not nearer.any():
        return scan
    ranges[ranges < scan.range_min] = 0.0
    return scan._replace(ranges=np.where(nearer, ranges, scan.ranges).astype(np.float32))


@functools.lru_cache(32)
def _beams(count: int, layout: Scan) -> Beams:
    return Beams(layout._replace(ranges=np.zeros(count)))


def _echo(echo: Echo, offsets: Array, radius: float, rng: Generator) -> Echo:
    distances = np.abs(offsets)
    aside = np.abs(np.angle(offsets * np.exp(-1j * echo.mount.yaw)))
    within = aside < echo.field_of_view / 2 + np.arctan2(radius, distances)
    distance = float(distances[within].min(initial=math.inf)) - radius + rng.normal(0, _NOISE)
    before = echo.range if echo.range_min < echo.range < echo.range_max else echo.range_max
    return echo._replace(range=max(distance, echo.range_min)) if distance < before else echo


def _cloud(cloud: Cloud, offsets: Array, radius: float, rng: Generator) -> Cloud:
    """A cloud holds only the rays that returned, so one that met nothing cannot meet these."""
    with np.errstate(all='ignore'):
        x, y, z = cloud.mount.rotation() @ cloud.points.T
        lengths = np.hypot(x, y)
        shares = _hits((x + 1j * y) / lengths, offsets, radius, rng) / lengths
        nearer = (shares < 1) & (cloud.mount.z + shares * z < _HEIGHT)
    if not nearer.any():
        return cloud
    scales = np.where(nearer, shares, 1.0).astype(np.float32)
    return cloud._replace(points=cloud.points * scales[:, None])
