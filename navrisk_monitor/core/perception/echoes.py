"""The sonars' part of the map. A lidar sees through glass, so only sonars clear what sonars saw."""

import cmath
import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Pose
from navrisk_monitor.core.scene import Track

_ARC = (-0.5, -0.25, 0.0, 0.25, 0.5)
_SHARP = 0.25  # m; a longer arc is too vague to be remembered
_SAME = 0.05  # m
_MOST_POINTS = 60


class Cone(NamedTuple):
    """One reading, in the odometry's smooth frame."""

    time: float
    origin: complex
    axis: complex
    width: float
    near: float
    far: float
    distance: float  # inf for no echo
    speed: float  # m/s away from the sonar; 0 unless the thing surely moves
    spread: float
    age: float

    def arc(self) -> list[complex]:
        """Where the echo may have come from."""
        if self.distance == math.inf:
            return []
        return [self.origin + self.axis * cmath.rect(self.distance, x * self.width) for x in _ARC]

    def replaces(self, point: complex) -> bool:
        """Whether it shows the place free, or has an echo of its own from there."""
        offset = (point - self.origin) / self.axis
        if offset.real <= 0 or abs(cmath.phase(offset)) > 0.55 * self.width:
            return False
        distance = abs(offset)
        if abs(distance - self.distance) < _SAME:
            return True
        return self.near + _SAME < distance < min(self.distance, self.far)


class Echoes:
    """Each sonar's latest cone, and the near echoes that no cone has covered since."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, tuple[Cone, list[complex]]] = {}
        self._kept: list[tuple[complex, float]] = []  # with the wear at which each was seen

    def add(self, sonar: Hashable, cone: Cone, wear: float) -> None:
        """Take a sonar's reading."""
        self.retire(sonar, wear)
        self._latest[sonar] = cone, cone.arc()
        self._kept = [x for x in self._kept[-_MOST_POINTS:] if not cone.replaces(x[0])]

    def retire(self, sonar: Hashable, wear: float) -> None:
        """Its last echo is no longer the present."""
        if sonar in self._latest:
            cone, arc = self._latest.pop(sonar)
            vague = cone.distance * cone.width > _SHARP and cone.distance > cone.near + _SHARP
            if not (vague or cone.speed):
                self._kept += [(point, wear) for point in arc]

    def expire(self, oldest_wear: float, pose: Pose, radius: float) -> None:
        """Drop what is too worn, or lies under a robot of that inner radius."""
        self._kept = [
            x for x in self._kept if x[1] > oldest_wear and abs(x[0] - pose.position) > radius
        ]

    def standing(self) -> list[complex]:
        """All that does not move."""
        latest = (x for cone, arc in self._latest.values() if not cone.speed for x in arc)
        return [*latest, *(point for point, _ in self._kept)]

    def tracks(self, time: float, pose: Pose) -> Iterator[Track]:
        """All that does, as seen from a base at `pose`."""
        for cone, arc in self._latest.values():
            if cone.speed and arc:
                velocity = cone.speed * cone.axis
                points = pose.inward(np.array(arc) + velocity * (time - cone.time))
                turned = Pose(0j, pose.yaw).inward(velocity)
                yield Track(points, complex(points[len(arc) // 2]), turned, cone.spread, cone.age)
