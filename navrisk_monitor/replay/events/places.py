"""Where the robot was when."""

import bisect
import math
from array import array
from typing import NamedTuple

from navrisk_monitor.core.perception.localisation import Whereabouts

_SPACING = 0.02  # m between the places that are kept


class Place(NamedTuple):
    """A position in the map frame, or else in the odometry's."""

    position: complex = complex(math.nan, math.nan)
    in_map: bool = False


class Places:
    """Keeps a place whenever the robot has moved."""

    def __init__(self) -> None:
        self._times, self._coordinates, self._in_map = array('d'), array('d'), array('b')
        self._last = Place()

    def add(self, time: float, whereabouts: Whereabouts) -> None:
        """Take the robot's latest place."""
        position, last = whereabouts.pose.position, self._last
        if whereabouts.in_map != last.in_map or not abs(position - last.position) < _SPACING:
            self._last = Place(position, whereabouts.in_map)
            self._times.append(time)
            self._coordinates.extend((position.real, position.imag))
            self._in_map.append(whereabouts.in_map)

    def at(self, time: float) -> Place:
        """The place at that time; NaN if there never was odometry."""
        if not self._times:
            return Place()
        index = max(bisect.bisect(self._times, time + 1e-3) - 1, 0)
        position = complex(*self._coordinates[2 * index : 2 * index + 2])
        return Place(position, bool(self._in_map[index]))
