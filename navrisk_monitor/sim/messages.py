"""Samples as the ROS messages that a robot would send, for rclpy and for rosbags alike."""

import array
import importlib
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from navrisk_monitor.core.samples import (
    Array,
    Cloud,
    Command,
    Echo,
    MapFix,
    Mount,
    Odom,
    Plan,
    Pose,
    Sample,
    Scan,
    Velocity,
)

# make('sensor_msgs/msg/Range', header=..., ...). Every field is given, numeric arrays as numpy's.
# A factory leaves out the fields that its ROS release does not have.
Factory = Callable[..., Any]

ODOM_TOPIC = 'odom'
COMMAND_TOPIC = 'cmd_vel'
PLAN_TOPIC = 'transformed_global_plan'
_NO_COVARIANCE = np.zeros(36)


def installed_message(type_name: str, /, **fields: Any) -> Any:
    """The factory for the message packages of a ROS 2 install, which rclpy publishes."""
    module, _, name = type_name.replace('/', '.').rpartition('.')
    cls = getattr(importlib.import_module(module), name)
    known = cls.get_fields_and_field_types()
    return cls(**{key: _for_rosidl(value) for key, value in fields.items() if key in known})


def frame_of(source: str) -> str:
    """The frame of the sensor that publishes on `source`."""
    return f'{source.strip("/")}_link'


class Messages:
    """Converts samples. `epoch`, in s, is added to every stamp."""

    def __init__(
        self,
        make: Factory,
        epoch: float = 0.0,
        base_frame: str = 'base_link',
        odom_frame: str = 'odom',
    ) -> None:
        self._make = make
        self._epoch_ns = round(epoch * 1e9)
        self._base_frame = base_frame
        self._odom_frame = odom_frame

    def convert(self, sample: Sample) -> tuple[str, Any]:
        """The sample's relative topic, and its message."""
        if isinstance(sample, Scan):
            return sample.source, self.scan(sample)
        if isinstance(sample, Echo):
            return sample.source, self.echo(sample)
        if isinstance(sample, Cloud):
            return sample.source, self.cloud(sample)
        if isinstance(sample, Odom):
            return ODOM_TOPIC, self.odometry(sample)
        if isinstance(sample, Command):
            return COMMAND_TOPIC, self.twist(sample.velocity)
        if isinstance(sample, Plan):
            return PLAN_TOPIC, self.path(sample)
        if isinstance(sample, MapFix):
            return 'tf', self.map_transform(sample)
        raise TypeError(f'No robot sends a {type(sample).__name__}.')

    def scan(self, scan: Scan) -> Any:
        """A LaserScan."""
        return self._make(
            'sensor_msgs/msg/LaserScan',
            header=self.header(scan.stamp or scan.time, scan.frame or frame_of(scan.source)),
            angle_min=float(scan.angle_min),
            angle_max=float(scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)),
            angle_increment=float(scan.angle_increment),
            time_increment=0.0,
            scan_time=0.0,
            range_min=float(scan.range_min),
            range_max=float(scan.range_max),
            ranges=np.ascontiguousarray(scan.ranges, np.float32),
            intensities=np.empty(0, np.float32),
        )

    def echo(self, echo: Echo) -> Any:
        """An ultrasound Range."""
        return self._make(
            'sensor_msgs/msg/Range',
            header=self.header(echo.time, echo.frame or frame_of(echo.source)),
            radiation_type=0,
            field_of_view=float(echo.field_of_view),
            min_range=float(echo.range_min),
            max_range=float(echo.range_max),
            range=float(echo.range),
            variance=0.0,
        )

    def cloud(self, cloud: Cloud) -> Any:
        """A PointCloud2 of x, y and z alone."""
        fields = [
            self._make('sensor_msgs/msg/PointField', name=x, offset=4 * i, datatype=7, count=1)
            for i, x in enumerate('xyz')
        ]
        return self._make(
            'sensor_msgs/msg/PointCloud2',
            header=self.header(cloud.stamp or cloud.time, cloud.frame or frame_of(cloud.source)),
            height=1,
            width=len(cloud.points),
            fields=fields,
            is_bigendian=False,
            point_step=12,
            row_step=12 * len(cloud.points),
            data=np.ascontiguousarray(cloud.points, '<f4').view(np.uint8).ravel(),
            is_dense=False,
        )

    def odometry(self, odom: Odom) -> Any:
        """An Odometry."""
        return self._make(
            'nav_msgs/msg/Odometry',
            header=self.header(odom.stamp or odom.time, self._odom_frame),
            child_frame_id=self._base_frame,
            pose=self._make(
                'geometry_msgs/msg/PoseWithCovariance',
                pose=self._pose(odom.pose),
                covariance=_NO_COVARIANCE,
            ),
            twist=self._make(
                'geometry_msgs/msg/TwistWithCovariance',
                twist=self.twist(odom.velocity),
                covariance=_NO_COVARIANCE,
            ),
        )

    def twist(self, velocity: Velocity) -> Any:
        """A Twist."""
        return self._make(
            'geometry_msgs/msg/Twist',
            linear=self._vector('Vector3', velocity.linear),
            angular=self._vector('Vector3', 0j, velocity.angular),
        )

    def path(self, plan: Plan) -> Any:
        """A Path in the odometry frame."""
        header = self.header(plan.time, self._odom_frame)
        poses = [
            self._make('geometry_msgs/msg/PoseStamped', header=header, pose=self._pose(Pose(point)))
            for point in plan.points
        ]
        return self._make('nav_msgs/msg/Path', header=header, poses=poses)

    def footprint(self, time: float, corners: Array) -> Any:
        """A PolygonStamped of corners in the odometry frame, as Nav2's costmap publishes it."""
        points = [self._vector('Point32', corner) for corner in corners]
        return self._make(
            'geometry_msgs/msg/PolygonStamped',
            header=self.header(time, self._odom_frame),
            polygon=self._make('geometry_msgs/msg/Polygon', points=points),
        )

    def mounts(self, time: float, mounts: Mapping[str, Mount]) -> Any:
        """The TFMessage for tf_static, from each sensor's source and mount."""
        transforms = [
            self._transform(self.header(time, self._base_frame), frame_of(source), mount)
            for source, mount in mounts.items()
        ]
        return self._make('tf2_msgs/msg/TFMessage', transforms=transforms)

    def odometry_transform(self, odom: Odom) -> Any:
        """The TFMessage that places the base in the odometry frame."""
        transform = self._transform(
            self.header(odom.stamp or odom.time, self._odom_frame),
            self._base_frame,
            Mount(odom.pose.position.real, odom.pose.position.imag, odom.pose.yaw),
        )
        return self._make('tf2_msgs/msg/TFMessage', transforms=[transform])

    def map_transform(self, fix: MapFix) -> Any:
        """The TFMessage that places the odometry frame in the map."""
        (position, yaw), header = fix.odom_frame, self.header(fix.stamp or fix.time, 'map')
        link = self._transform(header, self._odom_frame, Mount(position.real, position.imag, yaw))
        return self._make('tf2_msgs/msg/TFMessage', transforms=[link])

    def header(self, time: float, frame: str) -> Any:
        """A Header. Only ROS 1 has `seq`."""
        sec, nanosec = divmod(self.nanoseconds(time), 10**9)
        stamp = self._make('builtin_interfaces/msg/Time', sec=sec, nanosec=nanosec)
        return self._make('std_msgs/msg/Header', seq=0, stamp=stamp, frame_id=frame)

    def nanoseconds(self, time: float) -> int:
        """A sample's time on the messages' clock."""
        return self._epoch_ns + round(time * 1e9)

    def _transform(self, header: Any, child: str, mount: Mount) -> Any:
        return self._make(
            'geometry_msgs/msg/TransformStamped',
            header=header,
            child_frame_id=child,
            transform=self._make(
                'geometry_msgs/msg/Transform',
                translation=self._vector('Vector3', complex(mount.x, mount.y), mount.z),
                rotation=self._rotation(mount),
            ),
        )

    def _pose(self, pose: Pose) -> Any:
        return self._make(
            'geometry_msgs/msg/Pose',
            position=self._vector('Point', pose.position),
            orientation=self._rotation(Mount(yaw=pose.yaw)),
        )

    def _vector(self, kind: str, point: complex, z: float = 0.0) -> Any:
        return self._make(
            f'geometry_msgs/msg/{kind}', x=float(point.real), y=float(point.imag), z=float(z)
        )

    def _rotation(self, mount: Mount) -> Any:
        halves = mount.yaw / 2, mount.pitch / 2, (mount.roll + math.pi * mount.upside_down) / 2
        (cy, cp, cr), (sy, sp, sr) = map(math.cos, halves), map(math.sin, halves)
        x, y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
        z, w = cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy
        return self._make('geometry_msgs/msg/Quaternion', x=x, y=y, z=z, w=w)


def _for_rosidl(value: Any) -> Any:
    # Generated setters refuse numpy arrays for sequences, and check a list element by element.
    if isinstance(value, np.ndarray) and value.dtype.char in 'fB':
        return array.array(value.dtype.char, value.tobytes())
    return value
