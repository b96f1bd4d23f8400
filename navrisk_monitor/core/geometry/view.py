"""What one sweep of a sensor saw, as a range in each sector about it."""

import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.samples import Array, Pose

_SAME_HEIGHT = 0.05  # m
_ROUNDING = 1e-4  # m


class Slopes(NamedTuple):
    """The rise per metre of each sector's lowest and highest ray."""

    low: Array
    high: Array


class View(NamedTuple):
    """Ranges are along the floor. The sectors lie as those of the base frame did."""

    time: float
    place: Pose  # the sensor's position with the base's yaw, in the map
    free: Array  # m to each sector's first obstacle or the sensor's reach; 0 where it cannot look
    covered: int  # the sectors that it looks into; a post's narrow shadow counts as looked into
    near: Array  # m in each sector within which it measures nothing
    far: float  # m up to which it measures
    height: float = 0.0  # m above the base frame
    slopes: Slopes | None = None  # None for a level lidar

    def locate(self, points: Array) -> tuple[Array, Array]:
        """Each map point's range, and its sector as an index for `take(mode='wrap')`."""
        offsets = points - self.place.position
        return np.abs(offsets), sectors.wrapping(offsets, self.place.yaw % math.tau)

    def passes(self, ranges: Array, homes: Array, heights: Array) -> Array:
        """Whether its rays reach down and up to points of these heights."""
        rise = heights - self.height
        if self.slopes is None:
            level: Array = np.abs(rise) < _SAME_HEIGHT
            return level
        low, high = (x.take(homes, mode='wrap') * ranges for x in self.slopes)
        # A ray that clears a thing's top by a hair has missed it, so there is no slack below.
        within: Array = (rise > low - _ROUNDING) & (rise < high + _SAME_HEIGHT)
        return within
