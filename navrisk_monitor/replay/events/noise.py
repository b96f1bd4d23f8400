"""How much too near a noisy lidar makes things look, as the nearest of many returns counts."""

import math
from statistics import NormalDist

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.samples import Scan

_PERIOD = 1.0  # s between the scans that are looked at
_NEAR = 2.5  # m; noise grows with the range
_FEWEST = 20  # beams
_MOST = 0.06  # m of bias
_NEIGHBOURS = 0.5  # standard deviations more, for the nearest of several sectors
_MEDIAN_BEND = NormalDist().inv_cdf(0.75) * math.sqrt(6)  # of white noise with a deviation of 1


class NoiseBias:
    """Estimates that bias in `metres`, from the scans that it takes."""

    def __init__(self) -> None:
        self.metres = 0.0
        self._due, self._count = 0.0, 0

    def take(self, scan: Scan) -> None:
        """A surface is smooth from beam to beam, so most of what bends it is noise."""
        if scan.time < self._due or not 0 < abs(scan.angle_increment) < 1:
            return
        self._due = scan.time + _PERIOD
        near = np.where((scan.ranges > 0.01) & (scan.ranges < _NEAR), scan.ranges, np.nan)
        bends = np.abs(np.diff(near, 2))
        bends = bends[np.isfinite(bends)]
        if len(bends) >= _FEWEST:
            beams = max(sectors.WIDTH / abs(scan.angle_increment), 1.0)
            least = NormalDist().inv_cdf((beams - 0.375) / (beams + 0.25))  # Blom's formula
            bias = min((least + _NEIGHBOURS) * float(np.median(bends)) / _MEDIAN_BEND, _MOST)
            self._count = min(self._count + 1, 10)
            self.metres += (bias - self.metres) / self._count
