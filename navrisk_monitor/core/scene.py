"""One moment as the monitor knows it. The model and the geometric rules start from the same."""

from typing import NamedTuple

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.samples import DRIVING_SPEED, Array, Pose, Velocity

PLAN_SPACING = 0.05  # m
_CREEPING = Velocity(0.012, 0.05)  # slower than driving, and above a parked robot's noise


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
    run: int = 0  # counts the breaks in the odometry
    odom_frame: Pose = Pose()  # where the odometry's own frame stands in the smooth one

    def heading(self) -> complex:
        """The direction of travel; forward for a robot that stands or turns on the spot."""
        for velocity in (self.velocity, self.command):
            if velocity and abs(velocity.linear) > DRIVING_SPEED:
                return velocity.linear / abs(velocity.linear)
        return 1 + 0j

    def is_active(self) -> bool:
        """Whether the robot moves or is told to. A parked one cannot fail."""
        return any(
            abs(x.linear) > _CREEPING.linear.real or abs(x.angular) > _CREEPING.angular
            for x in (self.velocity, self.command)
            if x
        )
