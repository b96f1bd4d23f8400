"""Which ground the sensors look at now, or have lately seen free."""

from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.geometry.view import View
from navrisk_monitor.core.samples import Array, Pose

BRUSHING = 0.06  # m beyond the footprint
_NOISE = 0.05  # m


class SeenFree(NamedTuple):
    """Earlier views, a row each."""

    positions: Array
    yaws: Array
    nearest: Array  # [view, sector]; m from which, and
    farthest: Array  # up to which, the ground was free

    def holds(self, points: Array) -> Array:
        """Whether any of them saw each map point free."""
        offsets = points - self.positions[:, None]
        ranges = np.abs(offsets)
        homes = sectors.wrapping(offsets, self.yaws[:, None]) % sectors.COUNT
        homes += sectors.COUNT * np.arange(len(homes))[:, None]
        within = (ranges >= self.nearest.take(homes)) & (ranges < self.farthest.take(homes))
        seen: Array = within.any(0)
        return seen

    @classmethod
    def of(cls, view: View) -> 'SeenFree':
        """A single view."""
        farthest = np.where(view.free > 0, view.free + _NOISE, 0.0)
        position, yaw = view.place
        return cls(
            np.array([position]),
            np.array([yaw % (2 * np.pi)]),
            dead_zone(view)[None],
            farthest[None],
        )


class Ground(NamedTuple):
    """With no `views`, one sensor looks all round and nothing is unseen."""

    pose: Pose = Pose()  # the base's, in the map
    views: tuple[View, ...] = ()
    earlier: SeenFree | None = None

    def unseen(self, footprint: Footprint, points: Array) -> Array:
        """Which points of the base frame no sensor looks at, and none saw free.

        Ground behind an obstacle counts as looked at, as it shows before the robot gets there.
        So does that under the robot, and that which jitter alone can reach.
        """
        flags = np.zeros(len(points), bool)
        if not self.views:
            return flags
        beyond = footprint.sweep(np.zeros(1), np.zeros(1), points[:, None])[:, 0]
        (left,) = (beyond > min(BRUSHING, footprint.thickness)).nonzero()
        placed = self.pose.outward(points)
        for view in self.views:
            ranges, homes = view.locate(placed[left])
            nearest = np.where(sectors.to_flags(view.covered), dead_zone(view), np.inf)
            left = left[ranges < nearest.take(homes, mode='wrap')]
        if len(left) and self.earlier:
            left = left[~self.earlier.holds(placed[left])]
        flags[left] = True
        return flags


def dead_zone(view: View) -> Array:
    """A beam that came back from afar has passed through the sensor's least range too."""
    return np.where((view.free > view.near) & (view.free < view.far), 0.0, view.near)
