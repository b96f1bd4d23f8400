"""One sensor's last sweeps, which a new one is laid on and compared with."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.perception.background import Background
from navrisk_monitor.core.perception.changes import Changes, Sighting, changes_since
from navrisk_monitor.core.perception.scan_matching import Surfaces
from navrisk_monitor.core.samples import Array, Pose

_SPACING = 0.183  # s between two that are kept
_MATCHED = 0.37  # s back to the one that a new sweep is laid on
_COMPARED = 0.77  # s back to the one in which changes are looked for


class _Kept(NamedTuple):
    time: float
    pose: Pose  # the base's, in the map
    surfaces: Surfaces
    sighting: Sighting
    standing: Array  # its points that are not known to move


class History:
    """All is in the map frame."""

    def __init__(self) -> None:
        self._kept: deque[_Kept] = deque()
        self._background = Background()

    def is_due(self, time: float) -> bool:
        """Whether a sweep of this time is one to keep."""
        return not self._kept or time - self._kept[-1].time > _SPACING

    def keep(self, pose: Pose, surfaces: Surfaces, sighting: Sighting, moving: list[int]) -> None:
        """Keep a sweep, of whose points some are `moving`."""
        kept, time = self._kept, sighting.view.time
        standing = np.delete(sighting.points, moving) if moving else sighting.points
        kept.append(_Kept(time, pose, surfaces, sighting, standing))
        oldest = kept[0]
        while len(kept) > 1 and kept[1].time < time + _SPACING / 2 - _COMPARED:
            kept.popleft()
        if kept[0] is not oldest or len(kept) == 1:
            self._background.add(kept[0].time, kept[0].standing)

    def changes(self, sighting: Sighting) -> Changes | None:
        """What is new in a sweep, if there is an earlier one."""
        if not self._kept:
            return None
        return changes_since(self._kept[0].sighting, sighting, self._background)

    def correction(self, time: float, pose: Pose, local: Array, least: float) -> Pose | None:
        """The move that lays the points of a base at `pose` on the earlier surfaces."""
        if not self._kept:
            return None
        return self._reference(time).surfaces.correction(pose.outward(local), pose.position, least)

    def overlap(self, time: float, local: Array, pose_at: Callable[[float], Pose]) -> float:
        """The m of earlier surface that the points lie on, if the base moved as `pose_at` says."""
        if not self._kept:
            return 0.0
        then, pose, surfaces, _, _ = self._reference(time)
        return surfaces.overlap(
            pose.then(pose_at(then).inverse().then(pose_at(time))).outward(local)
        )

    def _reference(self, time: float) -> _Kept:
        return next((x for x in reversed(self._kept) if x.time < time - _MATCHED), self._kept[0])
