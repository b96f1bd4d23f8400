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
from navrisk_monitor.sensing.mounting import FARTHEST_MOUNT, place
from navrisk_monitor.sensing.nav2_footprint import Nav2Footprint
from navrisk_monitor.sensing.transforms import Transforms, frame_name

Result = TypeVar('Result')

_TOPIC_PREFERRED = 2.0  # s after its last message, before odometry is taken from tf
_SAME_CLOCK = 1.0  # s


class MessageAdapter(Generic[Result]):
    """Passes each sample to `take`, such as a monitor's `update`.

    `now` is the receiver's clock in seconds, and `topic` is spelt as in the parameters.
    """

    def __init__(self, parameters: Parameters, take: Callable[[Sample], Result]) -> None:
        self.needs_footprint = not (parameters.robot_radius or parameters.footprint.strip('[] '))
        self._take = take
        self._transforms = Transforms()
        self._given_mounts = parameters.mounts()
        self._base = frame_name(parameters.base_frame)
        self._odom_frame = frame_name(parameters.odom_frame)
        self._odom_child = self._base
        self._mounts: dict[str, Mount] = {}
        self._unplaced: set[str] = set()
        self._base_in_child: Pose | None = None
        self._poses: deque[Odom] = deque(maxlen=100)
        self._nav2_footprint = Nav2Footprint()
        self._now = 0.0
        self._odometry_heard = self._local_plan_heard = self._map_frame_wanted = -math.inf

    def needs_tf(self, now: float) -> bool:
        """Whether anything is wanted from /tf, which is costly to listen to."""
        self._now = now
        return bool(
            self._unplaced
            or not self._recent(self._odometry_heard, _TOPIC_PREFERRED)
            or self._recent(self._map_frame_wanted, 2 * PLAN_TIMEOUT)
        )

    def on_reading(self, kind: SensorKind, topic: str, message: Any, now: float) -> Result:
        """Take a range sensor's message."""
        self._now, frame_id = now, message.header.frame_id
        mount = self._mounts.get(frame_id)
        if mount is None:
            bases, frame = (self._base, self._odom_child), frame_name(frame_id)
            found = place(
                frame, kind, self._given_mounts, self._transforms, bases, self._odom_frame
            )
            if found.mount is None:
                self._unplaced.add(topic)
                return self._take(
                    Unusable(now, topic, Fault(Reason.NO_MOUNTING, topic, found.text))
                )
            if len(self._mounts) > 1000:
                self._mounts.clear()
            mount = self._mounts[frame_id] = found.mount
        self._unplaced.discard(topic)
        return self._take(kind.reading_of(message, topic, mount, now))

    def on_odometry(self, message: Any, now: float) -> None:
        """Take a nav_msgs/Odometry."""
        self._now = self._odometry_heard = now
        self._odom_frame = frame_name(message.header.frame_id) or self._odom_frame
        child = frame_name(message.child_frame_id) or self._base
        if child != self._odom_child:
            self._odom_child = child
            self._tree_changed()
        odom = messages.odom_of(message, now)
        if self._base_in_child and cmath.isfinite(odom.pose.yaw):
            position, yaw = self._base_in_child
            linear, angular = odom.velocity
            velocity = Velocity((linear + 1j * angular * position) * cmath.rect(1, -yaw), angular)
            odom = Odom(now, odom.pose.then(self._base_in_child), velocity, odom.stamp)
        self._take_odom(odom)

    def on_command(self, message: Any, now: float) -> None:
        """Take a geometry_msgs/Twist or TwistStamped."""
        self._take(Command(now, messages.velocity_of(message)))

    def on_plan(self, message: Any, now: float) -> None:
        """Take a nav_msgs/Path. A local plan is preferred to one in the map frame."""
        frame = frame_name(message.header.frame_id)
        if not self._poses:
            return
        if frame in (self._odom_frame, self._base, self._odom_child):
            self._local_plan_heard = now
            origin = Pose() if frame == self._odom_frame else self._pose_at(message)
        elif self._recent(self._local_plan_heard, PLAN_TIMEOUT):
            return
        else:
            self._map_frame_wanted = now
            found = self._transforms.pose(self._odom_frame, frame)
            if found is None:
                return
            origin = found
        points = messages.path_of(message)
        if len(points) == 0 or abs(points).max() < 1e9:
            self._take(Plan(now, origin.outward(points)))

    def on_tf(self, message: Any, now: float, static: bool) -> None:
        """Take a tf2_msgs/TFMessage."""
        self._now = now
        for transform in message.transforms:
            changed = self._transforms.add(transform)
            if changed and static:
                self._tree_changed()
            from_odom = frame_name(transform.header.frame_id) == self._odom_frame
            if from_odom and not self._recent(self._odometry_heard, _TOPIC_PREFERRED):
                self._take_tf_odom(transform, now)

    def on_footprint(self, message: Any, now: float) -> None:
        """Take Nav2's published footprint, a geometry_msgs/PolygonStamped."""
        frame = frame_name(message.header.frame_id)
        if not self.needs_footprint:
            return
        robot: Pose | None = Pose()
        if frame not in (self._base, self._odom_child):
            if not self._poses:
                return
            robot = self._pose_at(message)
            if frame != self._odom_frame:
                self._map_frame_wanted = now
                odom_frame = self._transforms.pose(frame, self._odom_frame)
                robot = odom_frame.then(robot) if odom_frame else None
        if robot is not None:
            outline = self._nav2_footprint.take(messages.polygon_of(message), robot, now)
            if outline:
                self.needs_footprint = False
                self._take(outline)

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
        if child in self._transforms.parents(self._base) and math.isfinite(pose.yaw):
            base = self._transforms.pose(child, self._base) or Pose()
            self._take_odom(Odom(now, pose.then(base), stamp=messages.stamp_of(transform)))

    def _pose_at(self, message: Any) -> Pose:
        """The base's pose in the odometry frame when the message was stamped."""
        stamp = messages.stamp_of(message)
        nearest = min(reversed(self._poses), key=lambda odom: abs(odom.stamp - stamp))
        return (nearest if abs(nearest.stamp - stamp) < _SAME_CLOCK else self._poses[-1]).pose

    def _tree_changed(self) -> None:
        self._mounts.clear()
        offset = self._transforms.pose(self._odom_child, self._base)
        rigid = offset and 1e-3 < abs(offset.position) + abs(offset.yaw) < FARTHEST_MOUNT
        chained = self._odom_child in self._transforms.parents(self._base) or (
            self._base in self._transforms.parents(self._odom_child)
        )
        self._base_in_child = offset if rigid and chained else None
