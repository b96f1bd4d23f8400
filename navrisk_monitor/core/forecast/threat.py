"""The point that the robot touches first, or passes closest."""

import cmath
import math
from typing import NamedTuple

from navrisk_monitor.core.geometry.rollouts import EXPECTED, MEASURED, TIMES, Rollouts
from navrisk_monitor.core.scene import Scene

_NOWHERE = 100.0  # m; a rollout with nothing in reach has one point beyond this
_LATENESS = [0.002 * mark**1.5 for mark in range(len(TIMES))]  # m added to a later clearance


class Threat(NamedTuple):
    """`point` is in the base frame, and None where nothing is in reach."""

    point: complex | None = None
    distance: float = math.nan  # m from the footprint; negative inside it
    mark: int = len(TIMES) - 1  # the first of TIMES by which it is met
    offset: complex = 0j  # from the robot just before then, along and across its travel
    velocity: complex = 0j

    @property
    def side(self) -> float:
        """1 on the left, and -1 on the right."""
        return 1.0 if self.offset.imag >= 0 else -1.0


def find_threat(
    scene: Scene, rolled: Rollouts, measured: list[float], expected: list[float], heading: complex
) -> Threat:
    """Nearer moments count more. The lists are those two paths' clearances for TIMES."""
    path, clearances = EXPECTED, expected
    if min(measured[:8]) < min(0.0, *expected[:8]):
        path, clearances = MEASURED, measured
    floor = min(0.0, clearances[0] - 0.02)
    costs = [max(c, floor) + later for c, later in zip(clearances, _LATENESS, strict=True)]
    mark = costs.index(min(costs[1:]), 1)
    first, times = int(rolled.grid.starts[mark]), rolled.grid.times
    last = int(rolled.grid.marks[mark])
    if mark == len(TIMES) - 1:
        last = len(times) - 1  # weak brakes make the rollouts longer
    gaps = [max(gap, floor) for gap in rolled.clearances[path, first : last + 1].tolist()]
    step = first + gaps.index(min(gaps))
    index = int(rolled.sweep[:, path * len(times) + step].argmin())
    point, mover = complex(rolled.points[index]), index - len(rolled.points)
    if abs(point) > _NOWHERE:
        return Threat()
    velocity = complex(rolled.velocities[mover]) if -mover <= len(rolled.velocities) else 0j
    distance = max(float(rolled.sweep[index, 0]), abs(point) - scene.footprint.radius)
    # Seen from the step before, as the footprint has not yet run over it there.
    turned = heading * cmath.rect(1.0, rolled.yaws[path, step - 1])
    then = point + velocity * float(times[step - 1])
    offset = (then - complex(rolled.positions[path, step - 1])) / turned
    return Threat(point, distance, mark, offset, velocity)
