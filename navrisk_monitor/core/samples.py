"""What the monitor is fed. SI units and REP 103 axes throughout.

`time` is when the sample arrived, in seconds on the receiver's clock. `stamp` is the sender's
own time, on any clock; 0 means none. A point in the plane is the complex number x + yj.
"""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from navrisk_monitor.core.verdict import Fault

Array = npt.NDArray[Any]

NO_POINTS = np.empty(0, np.complex128)
DRIVING_SPEED = 0.03  # m/s
DRIVING_TURN = 0.1  # rad/s


class Pose(NamedTuple):
    """Where a frame stands in its parent."""

    position: complex = 0j
    yaw: float = 0.0

    def outward(self, points: Any) -> Any:
        """Points of this frame, in the parent."""
        return points * cmath.rect(1.0, self.yaw) + self.position

    def inward(self, points: Any) -> Any:
        """Points of the parent, in this frame."""
        return (points - self.position) * cmath.rect(1.0, -self.yaw)

    def then(self, child: 'Pose') -> 'Pose':
        """A pose given in this frame, in the parent."""
        return Pose(self.outward(child.position), self.yaw + child.yaw)

    def inverse(self) -> 'Pose':
        """The parent's pose in this frame."""
        return Pose(self.inward(0j), -self.yaw)


class Velocity(NamedTuple):
    """A twist in the base frame: forward + left·j in m/s, and rad/s."""

    linear: complex = 0j
    angular: float = 0.0

    def scaled(self, share: float) -> 'Velocity':
        """Along the same arc, at a share of the speed."""
        return Velocity(self.linear * share, self.angular * share)


def is_driving(velocity: Velocity) -> bool:
    """Whether this counts as motion."""
    return abs(velocity.linear) > DRIVING_SPEED or abs(velocity.angular) > DRIVING_TURN


class Mount(NamedTuple):
    """Where a sensor sits in the base frame. It turns by yaw, pitch and roll, in that order."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    upside_down: bool = False  # half a turn of roll more
    z: float = 0.0
    pitch: float = 0.0  # positive looks down
    roll: float = 0.0

    def rotation(self) -> Array:
        """The matrix that turns the sensor's axes to the base's."""
        angles = self.yaw, self.pitch, self.roll + math.pi * self.upside_down
        (cy, cp, cr), (sy, sp, sr) = map(math.cos, angles), map(math.sin, angles)
        return np.array(
            [
                [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
                [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
                [-sp, cp * sr, cp * cr],
            ]
        )

    @classmethod
    def at(cls, x: float, y: float, z: float, roll: float, pitch: float, yaw: float) -> 'Mount':
        """From a pose as URDF writes it."""
        roll = math.remainder(roll, math.tau)
        flipped = abs(roll) > 0.75 * math.pi
        return cls(x, y, yaw, flipped, z, pitch, roll - math.copysign(math.pi, roll) * flipped)


class Scan(NamedTuple):
    """One lidar sweep, with the ranges as its driver wrote them."""

    time: float
    source: str
    ranges: Array
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    mount: Mount = Mount()
    stamp: float = 0.0
    frame: str = ''  # tells the sensors on one topic apart


class Cloud(NamedTuple):
    """One sweep of a 3D lidar, or one image of a depth camera."""

    time: float
    source: str
    points: Array  # rows of x, y and z in the sensor's frame, as float32
    mount: Mount = Mount()
    stamp: float = 0.0
    frame: str = ''


class Echo(NamedTuple):
    """One reading of a sonar or another single-cone ranger."""

    time: float
    source: str
    range: float
    field_of_view: float
    range_min: float
    range_max: float
    mount: Mount = Mount()
    frame: str = ''


class Odom(NamedTuple):
    """The base frame's pose in the odometry frame, and its velocity where that is reported."""

    time: float
    pose: Pose
    velocity: Velocity = Velocity()
    stamp: float = 0.0


class Command(NamedTuple):
    """The velocity that the base was told to take."""

    time: float
    velocity: Velocity


class Plan(NamedTuple):
    """The path being followed, as points in the odometry frame."""

    time: float
    points: Array


class MapFix(NamedTuple):
    """Where the localisation has the odometry's frame, in the map."""

    time: float
    odom_frame: Pose
    stamp: float = 0.0
    static: bool = False  # it holds for good


class Outline(NamedTuple):
    """The robot's size as its stack has it: corners in the base frame, or a radius."""

    time: float
    corners: Array = NO_POINTS
    radius: float = 0.0


class Unusable(NamedTuple):
    """A sensor's message that could not be made into a reading."""

    time: float
    source: str
    fault: Fault
    frame: str = ''


Reading = Scan | Echo | Cloud
Sample = Reading | Odom | Command | Plan | MapFix | Outline | Unusable
