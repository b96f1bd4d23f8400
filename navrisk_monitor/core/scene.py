"""One moment as the monitor knows it. The model and the geometric rules start from the same."""

from typing import NamedTuple

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.samples import Array, Pose, Velocity


class Scene(NamedTuple):
    """Points are in the base frame."""

    time: float  # on the motion clock
    pose: Pose  # in the smooth frame, which starts anew after a break in the odometry
    footprint: Footprint
    points: Array  # cleaned obstacle points
    velocity: Velocity
    command: Velocity | None = None
    plan: Array | None = None
    view: int = sectors.ALL  # the sectors that working sensors cover
    has_lidar: bool = True
    lone_share: float = 0.0
    command_overdue: float = 0.0  # s for which the next command has been expected
