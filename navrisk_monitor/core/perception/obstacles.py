"""The sweeping sensors' part of the map: each obstacle stays until its place is seen again."""

from collections.abc import Hashable

import numpy as np

from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.geometry.view import View
from navrisk_monitor.core.samples import NO_POINTS, Array, Pose

_SAME = 0.08  # m behind a new point, within which that stands for an old one
_SAME_PER_METRE = 0.12
_NOISE = 0.05  # m; a point this near the least range may have slipped under it
_SHADOWED = 2.0  # m from the sensor, beyond which a point behind another is let go
_RUN_OVER = 0.05  # m inside the footprint
_CELL = 0.04  # m
_CROWD = 150  # points, from which they are thinned
_MOST_POINTS = 600
_NONE = np.zeros((2, 0), complex)


class Obstacles:
    """Tables have a column a point: its place in the map, and its height + j * wear when seen."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, tuple[Array, Array]] = {}  # the points, and those to keep
        self._kept = _NONE
        self._crowd = _CROWD

    def add(self, sensor: Hashable, view: View, points: Array, lasting: Array) -> None:
        """Take a sweep's points, and the table of those that are to be remembered."""
        self.retire(sensor)
        self._latest[sensor] = points, lasting
        ranges, homes = view.locate(self._kept[0])
        free = view.free.take(homes, mode='wrap')
        behind = ranges - free
        shown = view.passes(ranges, homes, self._kept[1].real) & (free > 0)
        measurable = ranges > view.near.take(homes, mode='wrap') + _NOISE
        replaced = (behind < _SAME + _SAME_PER_METRE * free) | (ranges > _SHADOWED)
        again = np.abs(behind) < _NOISE / 2
        self._kept = self._kept[:, ~(shown & replaced & (measurable | again))]
        if self._kept.shape[1] > self._crowd:
            self._thin(view.place.position)

    def replace(self, sensor: Hashable, points: Array, lasting: Array) -> None:
        """As `add`, for the only sensor, whose sweep shows all that the robot can come to."""
        self._latest[sensor], self._kept = (points, lasting), _NONE

    def retire(self, sensor: Hashable) -> None:
        """Its last sweep is no longer the present."""
        if sensor in self._latest:
            self.keep(self._latest.pop(sensor)[1])

    def keep(self, table: Array) -> None:
        """Remember these."""
        self._kept = np.concatenate([self._kept, table], axis=1)

    def expire(self, oldest_wear: float) -> None:
        """Drop what the odometry's drift may have moved too far."""
        if self._kept.shape[1] and self._kept[1].imag.min() <= oldest_wear:
            self._kept = self._kept[:, self._kept[1].imag > oldest_wear]

    def around(self, pose: Pose, footprint: Footprint, reach: float) -> tuple[Array, int]:
        """The points in the base frame, and how many of them, the last ones, are remembered."""
        kept = NO_POINTS
        if self._kept.shape[1]:
            kept = pose.inward(self._kept[0])
            distances = np.abs(kept)
            near = distances < reach
            if distances.min() < footprint.radius:
                # The robot is there now, so nothing else is.
                real = footprint.clearance(kept) > -min(_RUN_OVER, footprint.thickness / 2)
                self._kept, near = self._kept[:, real], near & real
            kept = kept[near]
        latest = [pose.inward(points) for points, _ in self._latest.values()]
        return np.concatenate([*latest, kept]), len(kept)

    def _thin(self, centre: complex) -> None:
        """The newest point of each cell stays, and of too many cells the nearest."""
        newest_first = self._kept[:, ::-1]
        _, firsts = np.unique((newest_first[0] / _CELL).round(), return_index=True)
        if len(firsts) > _MOST_POINTS:
            firsts = firsts[np.abs(newest_first[0, firsts] - centre).argsort()[:_MOST_POINTS]]
        self._kept = newest_first[:, np.sort(firsts)[::-1]]
        self._crowd = max(_CROWD, len(firsts) + _CROWD // 2)
