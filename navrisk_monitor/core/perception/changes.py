"""What has changed between two sweeps, with the robot's own motion taken out.

Only ground that was seen free counts. So a wall that is uncovered, or seen from a new side, has
not changed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.view import View
from navrisk_monitor.core.perception.background import Background
from navrisk_monitor.core.samples import Array

FASTEST = 3.0  # m/s
_SLACK = 0.06  # m between two sightings of a surface that stands still
_SLACK_PER_METRE = 0.015


@dataclass
class Sighting:
    """A sweep's nearest points, in the map and in the order of their sectors."""

    view: View
    points: Array
    ranges: Array
    homes: Array  # their sectors

    @cached_property
    def surely_free(self) -> Array:
        """Each sector's free range. Its neighbours agree, which allows for an error in bearing."""
        return sectors.spread(self.view.free, np.minimum) * (1 - _SLACK_PER_METRE) - _SLACK

    def sees_through(self, points: Array) -> tuple[Array, Array, Array]:
        """Whether each map point lies on ground that it saw free; and their ranges and sectors."""
        ranges, homes = self.view.locate(points)
        through = ranges < self.surely_free.take(homes, mode='wrap')
        return through & (ranges > self.view.near.take(homes, mode='wrap')), ranges, homes


class Changes(NamedTuple):
    """The sets are indices into the later sweep's points."""

    since: float
    novel: set[int]  # nothing has lately stood there, and of those:
    appeared: set[int]  # the earlier sweep saw something behind that place
    possible: set[int]  # the same, or it had no return there, or a place just nearer is vacated
    vacated: list[complex]  # the earlier points whose places are now free


def changes_since(before: Sighting, now: Sighting, background: Background) -> Changes:
    """Both are of one sensor."""
    appeared, _, places = before.sees_through(now.points)
    gone, ranges, homes = now.sees_through(before.points)
    vacated, possible = before.points[gone].tolist(), appeared
    if vacated:
        farthest = np.zeros(sectors.COUNT)
        step = FASTEST * (now.view.time - before.view.time)
        farthest.put(homes[gone], ranges[gone] + step, mode='wrap')
        possible = appeared | (now.ranges < farthest.take(now.homes))
    elif not np.count_nonzero(appeared):
        return Changes(before.view.time, set(), set(), set(), [])
    novel = background.lacks(now.view.time, now.points)
    # A dark or slanted surface gives no return either, so that alone proves nothing.
    proved = appeared & (before.view.free.take(places, mode='wrap') < before.view.far)
    flagged = (set(x.nonzero()[0].tolist()) for x in (novel, novel & proved, novel & possible))
    return Changes(before.view.time, next(flagged), next(flagged), next(flagged), vacated)
