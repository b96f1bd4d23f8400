"""For how long the robot has been heading for one place."""

import math

from navrisk_monitor.core.scene import Scene

_LAPSE = 0.35  # s for which a thin thing may go unseen
_SAME_PLACE = 0.6  # m


class Persistence:
    """Tell it only of the scenes that have such a place."""

    def __init__(self) -> None:
        self._place, self._since, self._until = 0j, -math.inf, -math.inf

    def update(self, scene: Scene, point: complex) -> float:
        """The seconds since it was first there. The `point` is in the base frame."""
        place = scene.pose.outward(point)
        if not 0 <= scene.time - self._until < _LAPSE or abs(place - self._place) > _SAME_PLACE:
            self._since = scene.time
        self._place, self._until = place, scene.time
        return scene.time - self._since
