"""The robot's outline, from the footprint that Nav2 publishes at the robot's pose."""

import cmath

import numpy as np

from navrisk_monitor.core.geometry.footprint import is_outline
from navrisk_monitor.core.samples import NO_POINTS, Array, Outline, Pose
from navrisk_monitor.sensing.messages import NONSENSE

_ROUND = 0.9  # least over greatest distance of the corners; Nav2 draws a circle with 16
_OFF_CENTRE = 0.3  # of its radius, which a mistimed pose may explain
_AGREEMENT = 0.015  # m within which two corners are the same
_FARTHEST = 5.0  # m
_PATIENCE = 3  # polygons of a new shape, after which it is taken though they lie apart


class Nav2Footprint:
    """Follows the outline. A mistimed pose displaces a polygon, and cannot change its shape."""

    def __init__(self) -> None:
        self._given = Outline(0.0)
        self._last, self._last_pose = NO_POINTS, Pose()
        self._waited = 0

    def take(self, corners: Array, robot: Pose, now: float) -> Outline | None:
        """`corners` and the `robot` are in one frame. Returns the outline when it has changed."""
        if len(corners) < 3 or not (np.abs(corners).max() < NONSENSE and cmath.isfinite(robot.yaw)):
            return None
        corners = robot.inward(corners)
        spokes = _spokes(corners)
        if not np.abs(corners).max() < _FARTHEST or spokes.max() < 0.01:
            return None
        is_round = len(corners) >= 12 and spokes.min() > _ROUND * spokes.max()
        if is_round and abs(corners.mean()) < _OFF_CENTRE * spokes.max():
            if abs(spokes.max() - self._given.radius) < _AGREEMENT / 3:
                return None
            self._given = Outline(now, radius=float(spokes.max()))
            return self._given
        last, self._last = self._last, corners
        standing, self._last_pose = robot == self._last_pose, robot
        given = self._given.corners
        reshaped = len(given) != len(corners) or not _agree(_spokes(given), spokes)
        self._waited = self._waited + 1 if reshaped else 0
        steady = _agree(last, corners)
        due = (steady or self._waited >= _PATIENCE) if reshaped else (steady and standing)
        if not due or _agree(given, corners) or not is_outline(corners):
            return None
        self._given = Outline(now, corners)
        return self._given


def _spokes(corners: Array) -> Array:
    spokes: Array = np.abs(corners - corners.mean())
    return spokes


def _agree(one: Array, other: Array) -> bool:
    return len(one) == len(other) and bool(np.abs(one - other).max() < _AGREEMENT)
