"""Messages in, samples out. The node and replay differ only in where the messages come from."""

import cmath
import math
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.intent import PLAN_TIMEOUT
from navrisk_monitor.core.samples import (
    Command,
    MapFix,
    Mount,
    Odom,
    Plan,
    Pose,
    Sample,
    Unusable,
    Velocity,
)
from navrisk_monitor.core.verdict import Fault, Reason
from navrisk_monitor.sensing import messages
from navrisk_monitor.sensing.kinds import SensorKind
from navrisk_monitor.sensing.mounting import FARTHEST_MOUNT, Mountings
from navrisk_monitor.sensing.nav2_footprint import Nav2Footprint
from navrisk_monitor.sensing.transforms import Transforms, frame_name

Result = TypeVar('Result')

_TOPIC_PREFERRED = 2.0  # s after its last message, before odometry is taken from tf
_JOINT_SETTLES = 6.0  # s after its last move, as a scan may be that late
_PLAN_PERIOD = 0.19  # s; a controller sends its path far more often than it changes
_MOST_FRAMES = 1000
_SAME_CLOCK = 1.0  # s within which a stamp must match a pose to be trusted


class MessageAdapter(Generic[Result]):
    """Passes each sample to `take`, such as a monitor's `update`.

    `now` is the receiver's clock in seconds, and `topic` is spelt as in the parameters. The
    localisation is followed only while `localises` is set.
    """

    def __init__(self, parameters: Parameters, take: Callable[[Sample], Result]) -> None:
        self._take = take
        self.localises = bool(parameters.zones)
        self._map_frame = frame_name(parameters.map_frame)
        self._transforms = Transforms()
        self._frames = Mountings(parameters, self._transforms)
        self._mounts: dict[str, Mount] = {}
        self._sensors: dict[tuple[str, str], tuple[str, Mount]] = {}  # by topic and frame
        self._unplaced: set[tuple[str, str]] = set()
        self._joint_moved = -math.inf
        self._base_in_child: Pose | None = None
        self._poses: deque[Odom] = deque(maxlen=100)
        self._nav2_footprint = Nav2Footprint()
        self._plan_times: dict[str, float] = {}
        self._now = 0.0
        self._odometry_heard = self._local_plan_heard = self._map_frame_wanted = -math.inf

    def needs_tf(self, now: float) -> bool:
        """Whether anything is wanted from /tf, which is costly to listen to."""
        return self.localises or bool(self._transforms.joints) or self._needs_all_of_tf(now)

    def wants_tf(self, data: bytes, now: float) -> bool:
        """Whether a serialized message on /tf is worth decoding."""
        joints = self._transforms.joints
        frames = (*joints, self._map_frame) if self.localises else joints
        return self._needs_all_of_tf(now) or any(frame.encode() in data for frame in frames)

    def wants_plan(self, topic: str, now: float) -> bool:
        """Whether the topic's next path is worth decoding. If so, it counts as taken."""
        if abs(now - self._plan_times.get(topic, -math.inf)) < _PLAN_PERIOD:
            return False
        self._plan_times[topic] = now
        return True

    def on_reading(self, kind: SensorKind, topic: str, message: Any, now: float) -> Result:
        """Take a range sensor's message."""
        self._now, frame = now, frame_name(message.header.frame_id)
        mount = self._mounts.get(frame)
        if mount is None or self._recent(self._joint_moved, _JOINT_SETTLES):
            found = self._frames.place(frame, kind, messages.stamp_of(message))
            if found.mount is None:
                self._sensors.pop((topic, frame), None)
                if len(self._unplaced) < _MOST_FRAMES:
                    self._unplaced.add((topic, frame))
                fault = Fault(Reason.NO_MOUNTING, topic, found.text)
                return self._take(Unusable(now, topic, fault, frame))
            if len(self._mounts) > _MOST_FRAMES:
                self._mounts, self._sensors = {}, {}
            mount = self._mounts[frame] = found.mount
        sensor = self._sensor_of(topic, frame, mount)
        try:
            reading = kind.reading_of(message, topic, mount, now, sensor)
        except messages.UnusableMessageError as error:
            fault = Fault(Reason.SENSOR_MALFORMED, topic, str(error))
            return self._take(Unusable(now, topic, fault, sensor))
        return self._take(reading)

    def on_odometry(self, message: Any, now: float) -> None:
        """Take a nav_msgs/Odometry."""
        self._now = self._odometry_heard = now
        self._frames.odom_frame = frame_name(message.header.frame_id) or self._frames.odom_frame
        child = frame_name(message.child_frame_id) or self._frames.base
        if child != self._frames.odom_child:
            self._frames.odom_child = child
            self._tree_changed()
        odom = messages.odom_of(message, now)
        if self._base_in_child and cmath.isfinite(odom.pose.yaw):
            position, yaw = self._base_in_child
            linear, angular = odom.velocity
            velocity = Velocity((linear + 1j * angular * position) * cmath.rect(1, -yaw), angular)
            odom = Odom(now, odom.pose.then(self._base_in_child), velocity, odom.stamp)
        self._take_odom(odom)
        if self.localises and self._frames.odom_frame == self._map_frame:
            self._take(MapFix(now, Pose()))

    def on_command(self, message: Any, now: float) -> None:
        """Take a geometry_msgs/Twist or TwistStamped."""
        self._take(Command(now, messages.velocity_of(message)))

    def on_plan(self, message: Any, now: float) -> bool:
        """Take a nav_msgs/Path, and say if it is used. A local one is preferred to the map's."""
        frame = frame_name(message.header.frame_id)
        if not self._poses:
            return False
        if frame in (self._frames.odom_frame, self._frames.base, self._frames.odom_child):
            self._local_plan_heard = now
            origin = Pose() if frame == self._frames.odom_frame else self._pose_at(message)
        elif self._recent(self._local_plan_heard, PLAN_TIMEOUT):
            return False
        else:
            self._map_frame_wanted = now
            found = self._transforms.pose(self._frames.odom_frame, frame)
            if found is None:
                return False
            origin = found
        points = messages.path_of(message)
        if len(points) and not abs(points).max() < messages.NONSENSE:
            return False
        self._take(Plan(now, origin.outward(points)))
        return True

    def on_tf(self, message: Any, now: float, static: bool) -> None:
        """Take a tf2_msgs/TFMessage."""
        self._now = now
        for transform in message.transforms:
            changed = self._transforms.add(transform, static)
            if changed and static:
                self._tree_changed()
            elif changed and frame_name(transform.child_frame_id) in self._transforms.joints:
                self._joint_moved = now
            from_odom = frame_name(transform.header.frame_id) == self._frames.odom_frame
            if from_odom and not self._recent(self._odometry_heard, _TOPIC_PREFERRED):
                self._take_tf_odom(transform, now)
            if frame_name(transform.header.frame_id) == self._map_frame:
                self._take_fix(transform, now, static)

    def on_footprint(self, message: Any, now: float) -> None:
        """Take Nav2's published footprint, a geometry_msgs/PolygonStamped."""
        frame = frame_name(message.header.frame_id)
        robot: Pose | None = Pose()
        if frame not in (self._frames.base, self._frames.odom_child):
            if not self._poses:
                return
            robot = self._pose_at(message)
            if frame != self._frames.odom_frame:
                self._map_frame_wanted = now
                odom_frame = self._transforms.pose(frame, self._frames.odom_frame)
                robot = odom_frame.then(robot) if odom_frame else None
        if robot is not None:
            outline = self._nav2_footprint.take(messages.polygon_of(message), robot, now)
            if outline:
                self._take(outline)

    def _needs_all_of_tf(self, now: float) -> bool:
        self._now = now
        return bool(
            self._unplaced
            or not self._recent(self._odometry_heard, _TOPIC_PREFERRED)
            or self._recent(self._map_frame_wanted, 2 * PLAN_TIMEOUT)
        )

    def _sensor_of(self, topic: str, frame: str, mount: Mount) -> str:
        """The frame that stands for this one. A lidar's echoes may have a frame each."""
        if (topic, frame) not in self._sensors:
            self._unplaced.discard((topic, frame))
            twins = (x for key, x in self._sensors.items() if key[0] == topic and x[1] == mount)
            self._sensors[topic, frame] = next(twins, (frame, mount))
        return self._sensors[topic, frame][0]

    def _recent(self, time: float, duration: float) -> bool:
        return abs(self._now - time) < duration

    def _take_odom(self, odom: Odom) -> None:
        if math.isfinite(odom.pose.yaw):
            self._poses.append(odom)
        self._take(odom)

    def _take_tf_odom(self, transform: Any, now: float) -> None:
        child = frame_name(transform.child_frame_id)
        pose = messages.pose_of(transform.transform.translation, transform.transform.rotation)
        # Some robots hang several frames from odom. The base's own branch is the one to follow.
        if child in self._transforms.parents(self._frames.base) and math.isfinite(pose.yaw):
            base = self._transforms.pose(child, self._frames.base) or Pose()
            self._take_odom(Odom(now, pose.then(base), stamp=messages.stamp_of(transform)))

    def _take_fix(self, transform: Any, now: float, static: bool) -> None:
        """A link from the map leads to the odometry's frame, or straight to the base."""
        child, frames = frame_name(transform.child_frame_id), self._frames
        link = messages.pose_of(transform.transform.translation, transform.transform.rotation)
        if child == frames.odom_frame:
            rest: Pose | None = Pose()
        elif child in self._transforms.parents(frames.odom_frame):
            rest = self._transforms.pose(child, frames.odom_frame)
        elif child in (frames.base, frames.odom_child) and self._poses and not static:
            rest = self._pose_at(transform).inverse()
        else:
            return
        if rest is not None and math.isfinite(link.yaw):
            self._take(MapFix(now, link.then(rest), messages.stamp_of(transform), static))

    def _pose_at(self, message: Any) -> Pose:
        """The base's pose in the odometry frame when the message was stamped."""
        stamp = messages.stamp_of(message)
        nearest = min(reversed(self._poses), key=lambda odom: abs(odom.stamp - stamp))
        return (nearest if abs(nearest.stamp - stamp) < _SAME_CLOCK else self._poses[-1]).pose

    def _tree_changed(self) -> None:
        self._mounts.clear()
        child, base = self._frames.odom_child, self._frames.base
        offset = self._transforms.pose(child, base)
        rigid = offset and 1e-3 < abs(offset.position) + abs(offset.yaw) < FARTHEST_MOUNT
        chained = child in self._transforms.parents(base) or base in self._transforms.parents(child)
        self._base_in_child = offset if rigid and chained else None
