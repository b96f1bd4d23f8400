"""ROS messages as samples. rclpy's and rosbags' messages have the same fields."""

import math
from typing import Any

import numpy as np

from navrisk_monitor.core.samples import Array, Echo, Mount, Odom, Pose, Scan, Velocity

_LONGEST_SWEEP = 1.0  # s
NONSENSE = 1e9  # m; a coordinate this large is a fault


class UnusableMessageError(Exception):
    """Its text says what is wrong with a sensor's message."""


def stamp_of(message: Any) -> float:
    """A header's stamp in seconds."""
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec * 1e-9)


def scan_of(message: Any, source: str, mount: Mount, now: float, frame: str = '') -> Scan:
    """A sensor_msgs/LaserScan. Its stamp is the first beam's, and the sample's the middle one's."""
    ranges = np.asarray(message.ranges, np.float32)
    stamp, sweep = stamp_of(message), message.time_increment * len(ranges)
    return Scan(
        now,
        source,
        ranges,
        message.angle_min,
        message.angle_increment,
        message.range_min,
        message.range_max,
        mount,
        stamp + sweep / 2 if stamp and 0 < sweep < _LONGEST_SWEEP else stamp,
        frame,
    )


def echo_of(message: Any, source: str, mount: Mount, now: float, frame: str = '') -> Echo:
    """A sensor_msgs/Range."""
    limits = message.min_range, message.max_range
    return Echo(now, source, message.range, message.field_of_view, *limits, mount, frame)


def odom_of(message: Any, now: float) -> Odom:
    """A nav_msgs/Odometry, for its own child frame."""
    pose = message.pose.pose
    return Odom(
        now,
        pose_of(pose.position, pose.orientation),
        velocity_of(message.twist),
        stamp_of(message),
    )


def pose_of(position: Any, rotation: Any) -> Pose:
    """A point and a quaternion of any length, in the plane. Nonsense gives a NaN pose."""
    x, y, z, w = rotation.x, rotation.y, rotation.z, rotation.w
    yaw = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    sound = abs(position.x) + abs(position.y) < NONSENSE
    return Pose(complex(position.x, position.y), yaw if sound else math.nan)


def velocity_of(message: Any) -> Velocity:
    """A Twist, or any message with one in `twist`."""
    twist = getattr(message, 'twist', message)
    return Velocity(complex(twist.linear.x, twist.linear.y), twist.angular.z)


def path_of(message: Any) -> Array:
    """The points of a nav_msgs/Path, in its own frame."""
    return _points([pose.pose.position for pose in message.poses])


def polygon_of(message: Any) -> Array:
    """The corners of a geometry_msgs/PolygonStamped, in its own frame."""
    return _points(message.polygon.points)


def _points(points: Any) -> Array:
    return np.array([complex(point.x, point.y) for point in points], np.complex128)
