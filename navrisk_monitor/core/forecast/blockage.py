"""Where the plan leads into something that the sensors show, and for how long it has.

A sound stack plans around a thing within a second or two of seeing it. One that does not has
overlooked it, which shows long before the robot's arc does.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.persistence import Persistence
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.scene import PLAN_SPACING, Scene

# A clearance in m; or if negative, how far into the robot's side, as a share of half its width.
DEPTHS = {'grazed': 0.03, 'cut': -0.2, 'blocked': -0.6}
_MARKING = 2.5  # m from the base within which Nav2's costmaps take in what they see
_MARKING_TIME = 2.5  # s; a faster robot's costmap must reach further
_LOOK_AHEAD = 5.0  # s
_EVERY = 2  # points of the plan
_SLOWEST = 0.1  # m/s


class Blockage(NamedTuple):
    """The first two have an entry for each depth."""

    times: Sequence[float]  # s until the robot gets there; inf for never
    durations: Sequence[float]  # s for which the plan has led there, within the marking range
    clearance: float = FAR  # the least in m, for a robot as round as it is wide


class PlanWatch:
    """What moves is left out, as it will be gone when the robot comes."""

    def __init__(self, depths: Sequence[float] = tuple(DEPTHS.values())) -> None:
        self._depths = depths
        self._places = [Persistence() for _ in depths]
        self._clear = Blockage([math.inf] * len(depths), [0.0] * len(depths))

    def update(self, scene: Scene) -> Blockage:
        """Take the next scene."""
        if scene.plan is None:
            return self._clear
        half, wanted = scene.footprint.inner_radius, scene.command or scene.velocity
        speed = max(abs(scene.velocity.linear), abs(wanted.linear), _SLOWEST)
        reach = max(_MARKING, _LOOK_AHEAD * speed)
        plan, points = scene.plan[_EVERY : int(reach / PLAN_SPACING) : _EVERY], scene.standing()
        points = points[np.abs(points) < reach + half]
        if not (len(plan) and len(points)):
            return self._clear
        gaps = (np.abs(plan[:, None] - points).min(1) - half).tolist()
        times, durations, least = list(self._clear.times), list(self._clear.durations), min(gaps)
        for index, depth in enumerate(self._depths):
            if least < (limit := depth if depth >= 0 else depth * half):
                first = next(i for i, gap in enumerate(gaps) if gap < limit)
                times[index] = (first + 1) * _EVERY * PLAN_SPACING / speed
                if abs(place := complex(plan[first])) < max(_MARKING, _MARKING_TIME * speed):
                    durations[index] = self._places[index].update(scene, place)
        return Blockage(times, durations, min(least, FAR))
