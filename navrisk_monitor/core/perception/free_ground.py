"""Remembers which ground was seen free, as some views from along the way."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.geometry.ground import SeenFree
from navrisk_monitor.core.geometry.view import View
from navrisk_monitor.core.samples import Pose

LIFETIME = 30.0  # s; after that, anything may stand there
_SHIFT = 0.5  # of the footprint's thickness between two views that are kept, or
_TURN = 0.3  # rad
_MOST_VIEWS = 96
_LOST = 6  # sectors
_NARROW = 66  # sectors
_SHOULDER = 0.45  # of its radius, from a round robot to the corner of the square around it


class FreeGround:
    """`seen` is None while there is nothing."""

    def __init__(self) -> None:
        self.seen: SeenFree | None = None
        self._ages: list[tuple[float, float]] = []  # each view's time and wear
        self._pose: Pose | None = None
        self._covered = 0

    def update(
        self, views: Sequence[View], pose: Pose, footprint: Footprint, wear: float, oldest: float
    ) -> None:
        """Take the present views. Those from before the wear `oldest` go."""
        time, covered = max(view.time for view in views), 0
        for view in views:
            covered |= view.covered
        if (self._covered & ~covered).bit_count() >= _LOST:
            # What a sensor said just before it failed is not to be trusted.
            self.seen, self._ages = None, []
        self._covered, last = covered, self._pose
        rows = [] if self.seen is None else [self.seen]
        if last is None:
            views = [*views, *_setting_off(views, pose, footprint)]
        elif (
            abs(pose.position - last.position) < _SHIFT * footprint.thickness
            and abs(pose.yaw - last.yaw) < _TURN
            and self._ages
            and self._ages[0][0] > time - LIFETIME
        ):
            return
        self._pose = pose
        rows += map(SeenFree.of, views)
        self._ages += [(time, wear)] * len(views)
        fresh = sum(then > time - LIFETIME + 1 and worn > oldest for then, worn in self._ages)
        count = max(min(fresh, _MOST_VIEWS), 1)
        self.seen = SeenFree(*(np.concatenate(x)[-count:] for x in zip(*rows, strict=True)))
        self._ages = self._ages[-count:]


def _setting_off(views: Sequence[View], pose: Pose, footprint: Footprint) -> Iterator[View]:
    """The ground that is free at the start: under the robot, and before its shoulders.

    A narrow view cannot show the second, and the robot has to set off somehow.
    """
    blank = views[0]._replace(place=pose, near=np.zeros(sectors.COUNT))
    body = footprint.reach_from(0j, sectors.DIRECTIONS)
    yield blank._replace(free=body)
    for view in views:
        if 0 < view.covered.bit_count() < _NARROW:
            flags = sectors.to_flags(view.covered)
            bearing = float(np.angle(sectors.DIRECTIONS[flags].sum()))
            half = sectors.to_flags(sectors.span(bearing - math.pi / 2, math.pi))
            yield blank._replace(free=half * (body + _SHOULDER * footprint.inner_radius))
            beside = (half & ~flags) * 3 * footprint.inner_radius
            yield blank._replace(place=view.place, free=beside)
