"""The robot's outline, from the footprint that Nav2 publishes at the robot's pose."""

import cmath

import numpy as np

from navrisk_monitor.core.geometry.footprint import is_outline
from navrisk_monitor.core.samples import Array, Outline, Pose

_ROUND = 0.9  # least over greatest distance of the corners; Nav2 draws a circle with 16
_AGREEMENT = 0.015  # m
_FARTHEST = 5.0  # m


class Nav2Footprint:
    """A polygon is believed once two in a row agree, as a mistimed pose would displace one."""

    def __init__(self) -> None:
        self._last = np.empty(0, np.complex128)

    def take(self, corners: Array, robot: Pose, now: float) -> Outline | None:
        """`corners` and the `robot` are in one frame. Returns the footprint once it is sure."""
        if len(corners) < 3 or not (np.abs(corners).max() < 1e9 and cmath.isfinite(robot.yaw)):
            return None
        corners = robot.inward(corners)
        centre = corners.mean()
        spokes = np.abs(corners - centre)
        if not np.abs(corners).max() < _FARTHEST or spokes.max() < 0.01:
            return None
        is_round = len(corners) >= 12 and spokes.min() > _ROUND * spokes.max()
        if is_round and abs(centre) < 0.3 * spokes.max():
            return Outline(now, radius=float(spokes.max()))
        last, self._last = self._last, corners
        if len(last) == len(corners) and np.abs(last - corners).max() < _AGREEMENT:
            return Outline(now, corners) if is_outline(corners) else None
        return None
