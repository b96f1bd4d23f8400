"""Whether the robot has left the path that it planned."""

import math
from collections import deque

import numpy as np

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.scoring.track import DEVIATION_DISTANCE

_PERIOD = 0.5  # s between checks


class Deviation:
    """Compares the robot's place with the plan of 5 s before."""

    def __init__(self) -> None:
        self._plans: deque[tuple[float, Array]] = deque()
        self._checked = -math.inf
        self._deviating = False

    def update(self, scene: Scene) -> bool:
        """Take the next scene."""
        if scene.time < self._checked:  # the odometry broke, and its frame is a new one
            self._plans.clear()
        elif scene.time - self._checked < _PERIOD:
            return self._deviating
        self._checked, self._deviating = scene.time, False
        if scene.plan is not None and len(scene.plan):
            self._plans.append((scene.time, scene.pose.outward(scene.plan)))
        while self._plans and self._plans[0][0] <= scene.time - HORIZON:
            gaps = np.abs(self._plans.popleft()[1] - scene.pose.position)
            # A local plan ends at the costmap's edge, and driving on past it is no deviation.
            self._deviating = bool(gaps[-1] > gaps.min() > DEVIATION_DISTANCE)
        return self._deviating
