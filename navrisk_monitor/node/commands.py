"""cmd_vel, which is a Twist on some robots and a TwistStamped on others."""

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.subscription import Subscription

from navrisk_monitor.core.samples import Velocity
from navrisk_monitor.node.clock import Clock, stamp_of
from navrisk_monitor.node.inbox import RECENT, RELIABLE, Inbox

KINDS = {'geometry_msgs/msg/Twist': Twist, 'geometry_msgs/msg/TwistStamped': TwistStamped}
_DISCOVERY = 4.0  # s from the start; Fast DDS announces itself anew after 3
_ACKNOWLEDGED = Duration(seconds=1)
_REPEAT = 0.03  # s between the last zeros
_LAST_ZEROS = 6


def twist_of(velocity: Velocity) -> Twist:
    """A velocity as a message."""
    twist = Twist()
    twist.linear.x, twist.linear.y = float(velocity.linear.real), float(velocity.linear.imag)
    twist.angular.z = float(velocity.angular)
    return twist


class CommandInput:
    """Subscribes with the type that is published. A node can hold only one type on a topic."""

    def __init__(
        self, node: Node, inbox: Inbox, topic: str, callback: Callable[[Any], None]
    ) -> None:
        inbox.resolve(topic)
        self._node = node
        self._inbox = inbox
        self._topic = topic
        self._callback = callback
        self._subscription: Subscription | None = None
        self._heard = False

    @property
    def kind(self) -> type | None:
        """The type that it listens to."""
        return self._subscription.msg_type if self._subscription else None

    def follow_graph(self) -> None:
        """If nothing has come since the last call, try another type that has a publisher."""
        heard, self._heard = self._heard, False
        if heard:
            return
        publishers = self._node.get_publishers_info_by_topic(self._inbox.resolve(self._topic))
        kinds = {KINDS[info.topic_type] for info in publishers if info.topic_type in KINDS}
        if self._subscription:
            kinds.discard(self._subscription.msg_type)
        if not kinds:
            return
        if self._subscription:
            self._inbox.unsubscribe(self._subscription)
        self._subscription = self._inbox.subscribe(kinds.pop(), self._topic, self._receive, RECENT)

    def _receive(self, message: Any) -> None:
        self._heard = True
        self._callback(message)


class CommandOutput:
    """Publishes the type that is subscribed to."""

    def __init__(self, node: Node, clock: Clock, topic: str, frame: str) -> None:
        self.topic = topic
        self._node, self._clock, self._frame = node, clock, frame
        self._publisher: Any = None
        self._started = time.monotonic()

    @property
    def is_heard(self) -> bool:
        """Whether a message would reach anyone."""
        return self._publisher is not None and self._publisher.get_subscription_count() > 0

    def follow_graph(self, otherwise: type | None = None) -> None:
        """While nobody listens, take up a subscriber's type, or `otherwise` that one."""
        if self.is_heard:
            return
        subscribers = self._node.get_subscriptions_info_by_topic(
            self._node.resolve_topic_name(self.topic)
        )
        kind = next((KINDS[x.topic_type] for x in subscribers if x.topic_type in KINDS), None)
        if self._publisher and kind and kind is not self._publisher.msg_type:
            self._node.destroy_publisher(self._publisher)
            self._publisher = None
        if self._publisher is None and (kind := kind or otherwise):
            self._publisher = self._node.create_publisher(kind, self.topic, RELIABLE)

    def send(self, velocity: Velocity) -> None:
        """Publish, if the type is known by now."""
        if self._publisher is None:
            return
        message = twist_of(velocity)
        if self._publisher.msg_type is TwistStamped:
            message = TwistStamped(twist=message)
            message.header.stamp, message.header.frame_id = stamp_of(self._clock.now), self._frame
        self._publisher.publish(message)

    def close(self) -> None:
        """The last word is a zero, even if the node ends before DDS has found the subscriber."""
        self.follow_graph()
        while not self.is_heard and time.monotonic() < self._started + _DISCOVERY:
            self.follow_graph()
            time.sleep(_REPEAT)
        # The subscriber may match later than we do, and drops what comes before that.
        for _ in range(_LAST_ZEROS):
            self._clock.update()
            self.send(Velocity())
            time.sleep(_REPEAT)
        if self._publisher:
            self._publisher.wait_for_all_acked(_ACKNOWLEDGED)
