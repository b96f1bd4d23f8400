"""The point that the robot touches first, or passes closest."""

import cmath
import math
from typing import NamedTuple

from navrisk_monitor.core.geometry.rollouts import EXPECTED, MEASURED, TIMES, Rollouts
from navrisk_monitor.core.scene import Scene

_NOWHERE = 100.0  # m; a rollout with nothing in reach has one point beyond this


class Threat(NamedTuple):
    """`point` is in the base frame, and None where nothing is in reach."""

    point: complex | None = None
    distance: float = math.nan  # m from the footprint; negative inside it
    step: int = len(TIMES) - 1  # when it is met
    offset: complex = 0j  # from the robot just before then, along and across its travel

    @property
    def side(self) -> float:
        """1 on the left, and -1 on the right."""
        return 1.0 if self.offset.imag >= 0 else -1.0


def find_threat(
    scene: Scene, rolled: Rollouts, measured: list[float], expected: list[float], heading: complex
) -> Threat:
    """Nearer moments count more. The lists are those two paths' clearances."""
    path, clearances = EXPECTED, expected
    if min(measured[:8]) < min(0.0, *expected[:8]):
        path, clearances = MEASURED, measured
    floor = min(0.0, clearances[0] - 0.02)
    costs = [max(c, floor) + 0.002 * step**1.5 for step, c in enumerate(clearances)]
    step = costs.index(min(costs[1:]), 1)
    index = rolled.sweep[:, path * len(TIMES) + step].argmin()
    point = complex(rolled.points[index])
    if abs(point) > _NOWHERE:
        return Threat()
    distance = max(float(rolled.sweep[index, 0]), abs(point) - scene.footprint.radius)
    # Seen from the step before, as the footprint has not yet run over it there.
    turned = heading * cmath.rect(1.0, rolled.yaws[path, step - 1])
    offset = (point - complex(rolled.positions[path, step - 1])) / turned
    return Threat(point, distance, step, offset)
