"""The ground around the robot: occupied, seen free, or unseen.

Odometry drifts with the way that it measures, so everything ages by that `wear` and not by time.
A robot that stands forgets no obstacle.
"""

from collections.abc import Hashable, Iterable

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.geometry.ground import Ground
from navrisk_monitor.core.geometry.view import View
from navrisk_monitor.core.perception.echoes import Echoes
from navrisk_monitor.core.perception.free_ground import FreeGround
from navrisk_monitor.core.perception.obstacles import Obstacles
from navrisk_monitor.core.samples import Array, Pose

_LIFE = 5.0  # m of wear, and two lengths of the robot
_ECHO_LIFE = 1.0  # m of wear, likewise
_TURN_WEAR = 0.5  # m for each rad
_JITTER = 0.03  # m of wear; a pose that stays within it has not moved
_UNDER_THE_RIM = 0.05  # m by which the least range may pass the footprint and hide nothing
_SONAR_FREE = 0.3  # m about the robot that sonars show free; a nearer echo is remembered
_PASSING = 0.3  # m/s across the line of sight


class LocalMap:
    """Sweeps are in the map frame, and echoes in the odometry's smooth frame."""

    def __init__(self) -> None:
        self.wear = 0.0
        self.echoes = Echoes()
        self._obstacles, self._free = Obstacles(), FreeGround()
        self._views: dict[Hashable, View] = {}
        self._sensors: set[Hashable] = set()
        self._sees_all = False  # one sensor has looked all round, right up to the robot's skin
        self._anchor: Pose | None = None

    def add_sweep(
        self,
        sensor: Hashable,
        view: View,
        points: Array,
        heights: Array | None,
        standing: Array,
        fleeting: Array | None,
        missed: Array,
    ) -> None:
        """Of the points, the `standing` ones count, and those not `fleeting` are remembered.

        `missed` are thin things that this sweep passed by.
        """
        lasting = standing if fleeting is None else standing & ~fleeting
        own = view.height if heights is None else heights[lasting]
        table = self._table(points[lasting], own)
        present = points[standing]
        if len(missed):
            present = np.concatenate([present, missed])
            if heights is None:
                table = np.concatenate([table, self._table(missed, view.height)], axis=1)
        self._views[sensor] = view
        self._sensors.add(sensor)
        if self._sees_all and self._sensors == {sensor} and _is_whole(view):
            self._obstacles.replace(sensor, present, table)
        else:
            self._obstacles.add(sensor, view, present, table)

    def add_lost(self, view: View, movers: Iterable[tuple[Array, complex]]) -> None:
        """A mover that has come under the least range, and is not just passing, is still there."""
        for points, velocity in movers:
            ranges, homes = view.locate(points)
            hidden = points[ranges < view.near.take(homes, mode='wrap')]
            if len(hidden):
                towards = complex(hidden[0]) - view.place.position
                if abs((velocity * towards.conjugate()).imag) < _PASSING * abs(towards):
                    self._obstacles.keep(self._table(hidden, view.height))

    def retire(self, sensor: Hashable) -> None:
        """A sensor has failed. What it saw last is remembered."""
        self._views.pop(sensor, None)
        self._obstacles.retire(sensor)
        self.echoes.retire(sensor, self.wear)

    def move(self, pose: Pose, footprint: Footprint) -> None:
        """Follow the robot, whose pose is in the smooth frame."""
        anchor = self._anchor or pose
        step = abs(pose.position - anchor.position) + _TURN_WEAR * abs(pose.yaw - anchor.yaw)
        if step > _JITTER or self._anchor is None:
            self.wear, self._anchor = self.wear + step, pose
            self._obstacles.expire(self._oldest(_LIFE, footprint))
            under = max(footprint.inner_radius - _JITTER, 0.0)
            self.echoes.expire(self._oldest(_ECHO_LIFE, footprint), pose, under)

    def points(
        self, pose: Pose, placed: Pose, footprint: Footprint, reach: float
    ) -> tuple[Array, int]:
        """What stands, in the base frame, and how many of the last points no sensor shows now.

        The base is at `pose` in the smooth frame, and `placed` in the map.
        """
        points, remembered = self._obstacles.around(placed, footprint, reach)
        if echoes := self.echoes.standing():
            points = np.concatenate([pose.inward(np.array(echoes)), points])
        return points, remembered

    def ground(self, time: float, placed: Pose, footprint: Footprint, cones: int) -> Ground:
        """`cones` are the sectors about the base that sonars cover."""
        views = list(self._views.values())
        if cones or not views:
            free = sectors.to_flags(cones) * (footprint.radius + _SONAR_FREE)
            views.append(View(time, placed, free, cones, np.zeros(sectors.COUNT), np.inf))
        for view in views:
            rim = footprint.inner_radius - abs(view.place.position - placed.position)
            if view.covered == sectors.ALL and view.near[0] < max(rim, 0.0) + _UNDER_THE_RIM:
                self._sees_all = view.near[0] + _UNDER_THE_RIM < rim
                if self._free.seen:
                    self._free = FreeGround()
                return Ground()
        self._sees_all = False
        self._free.update(views, placed, footprint, self.wear, self._oldest(_LIFE, footprint))
        return Ground(placed, tuple(views), self._free.seen)

    def _oldest(self, life: float, footprint: Footprint) -> float:
        return self.wear - life - 4 * footprint.radius

    def _table(self, points: Array, heights: Array | float) -> Array:
        table = np.empty((2, len(points)), complex)
        table[0], table[1] = points, heights + 1j * self.wear
        return table


def _is_whole(view: View) -> bool:
    return view.slopes is None and np.count_nonzero(view.free) == sectors.COUNT
