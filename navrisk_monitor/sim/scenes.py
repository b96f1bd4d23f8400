"""Small scripted scenarios. The robot starts at the origin and drives along +x, heeding nothing."""

from collections.abc import Iterable
from typing import Any

from navrisk_monitor.sim.specs import Driver, Scenario
from navrisk_monitor.sim.worlds import Piece, box, obstacles_of


def scripted(pieces: Iterable[Piece], speed: float = 0.5, **changes: Any) -> Scenario:
    """A round robot of radius 0.22 m with a clean 10 Hz lidar. `changes` are Scenario's fields."""
    return Scenario(obstacles_of(pieces), driver=Driver(speed=speed))._replace(**changes)


def wall_ahead(distance: float = 4.0, speed: float = 0.5, **changes: Any) -> Scenario:
    """A room whose far wall is `distance` metres from the robot's centre."""
    return scripted(box(complex(distance / 2 - 1), complex(distance + 2, 5)), speed, **changes)


def corridor(width: float = 1.2, speed: float = 0.5, **changes: Any) -> Scenario:
    """Ten seconds down the middle of a long corridor."""
    return scripted(box(18 + 0j, complex(40, width)), speed, **{'duration': 10.0, **changes})


def parked(gap: float = 0.05, **changes: Any) -> Scenario:
    """Five seconds at rest, facing a wall `gap` metres from the robot's edge."""
    return wall_ahead(0.22 + gap, 0.0, **{'duration': 5.0, **changes})
