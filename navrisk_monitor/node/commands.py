"""cmd_vel, which is a Twist on some robots and a TwistStamped on others."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rclpy.subscription import Subscription

from navrisk_monitor.node.inbox import RECENT, Inbox

KINDS = {'geometry_msgs/msg/Twist': Twist, 'geometry_msgs/msg/TwistStamped': TwistStamped}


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

    def follow_graph(self) -> None:
        """If nothing has come since the last call, try another type that has a publisher."""
        heard, self._heard = self._heard, False
        if heard:
            return
        publishers = self._node.get_publishers_info_by_topic(self._topic)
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
