"""A planar lidar, level or tilted."""

import numpy as np

from navrisk_monitor.core.parameters import MAX_LIDARS, Parameters
from navrisk_monitor.core.perception.assembler import Assembler
from navrisk_monitor.core.perception.beams import NOTHING, Beams, flaw_of
from navrisk_monitor.core.perception.masked_sectors import MaskedSectors
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.sensor import Context
from navrisk_monitor.core.perception.sweeper import Returns, Sweeper
from navrisk_monitor.core.samples import Array, Pose, Scan

_ODD_RANGE_MIN = 0.7  # m; few lidars have more, so readings below it are believed
_ERROR_CODES = 0.1  # m; some drivers write these as tiny ranges


class Lidar(Sweeper[Scan]):
    """One frame's LaserScans."""

    PARAMETER, MOST = 'scan_topics', MAX_LIDARS

    def __init__(self, topic: str, parameters: Parameters) -> None:
        super().__init__(topic, parameters)
        self._declared_hits = parameters.self_hits_of(topic)
        self._band = parameters.height_band()
        self._assembler = Assembler()
        self._beams: Beams | None = None
        self._masked = MaskedSectors()

    def take(self, reading: Scan, odometer: Odometer) -> bool:
        whole = self._assembler.take(reading)
        self.pending = whole or self.pending
        return whole is not None

    def flatten(self, sweep: Scan, context: Context, pose: Pose) -> Returns | str:
        if self._beams is None or self._beams.key != Beams.key_of(sweep):
            if flaw := flaw_of(sweep):
                return flaw
            self._beams = Beams(sweep, self._declared_hits)
        if sweep.range_min > _ODD_RANGE_MIN and _ignores_its_range_min(sweep):
            return f'range_min is {sweep.range_min:.3g} m, and many of the ranges lie below it'
        beams = self._beams
        ranges = _returns(sweep, beams)
        self._masked.update(sweep, beams, ranges, pose)
        returns = Returns(sweep, beams, ranges, beams.view & ~self._masked.mask, beams.near)
        return returns if beams.tilt is None else self._along_the_floor(returns, *beams.tilt)

    def _along_the_floor(self, returns: Returns, level: Array, rise: Array) -> Returns:
        """`level` and `rise` are each beam's advance along the floor and upwards, per metre."""
        beams, hit = returns.beams, returns.ranges < NOTHING
        ranges, heights = returns.ranges * level, beams.height + returns.ranges * rise
        obstacle = self._band.holds(heights, ranges, beams.height)
        floor = np.where(hit & ~obstacle, ranges, NOTHING).take(beams.by_sector).min(1)
        ranges = np.where(hit & obstacle, ranges, NOTHING)
        return returns._replace(ranges=ranges, floor=floor, heights=heights, slopes=beams.slopes)


def _returns(scan: Scan, beams: Beams) -> Array:
    ranges = beams.returns(scan.ranges)
    if np.fmin.reduce(scan.ranges) == -np.inf:
        too_close = (scan.ranges == -np.inf) & (beams.shortest <= scan.range_min + 2e-3)
        ranges[:-1][too_close] = max(scan.range_min, 0.01)
    elif np.fmax.reduce(scan.ranges) <= scan.range_min * (1 + 1e-5):
        ranges[:] = NOTHING
    return ranges


def _ignores_its_range_min(scan: Scan) -> bool:
    below = np.count_nonzero((scan.ranges > _ERROR_CODES) & (scan.ranges < 0.9 * scan.range_min))
    return bool(below > 2 + 0.01 * len(scan.ranges))
