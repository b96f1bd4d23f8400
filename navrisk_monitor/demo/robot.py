"""A simulated robot's side of the topics: samples out, alerts in."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

from navrisk_monitor.core.samples import Sample
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sensing.messages import stamp_of
from navrisk_monitor.sim.messages import Messages, installed_message

POLL_PERIOD = 0.02  # s
RELIABLE = QoSProfile(depth=100)


class Alert(NamedTuple):
    """One DiagnosticArray of one status."""

    stamp: float
    level: Level
    message: str
    values: dict[str, str]
    name: str
    hardware_id: str

    @classmethod
    def of(cls, array: Any) -> 'Alert':
        """Read a message."""
        (status,) = array.status
        values = {pair.key: pair.value for pair in status.values}
        level = Level(ord(status.level))
        return cls(stamp_of(array), level, status.message, values, status.name, status.hardware_id)


class Robot:
    """A node that sends samples and keeps the alerts. Callbacks run only within `wait`."""

    def __init__(self, namespace: str = '') -> None:
        self.node = Node('simulated_robot', namespace=namespace, start_parameter_services=False)
        self.messages = Messages(installed_message)
        self.alerts: list[Alert] = []
        self._publishers: dict[str, Publisher] = {}
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.node.create_subscription(DiagnosticArray, 'navrisk/alert', self.on_alert, RELIABLE)

    def on_alert(self, array: Any) -> None:
        """Keep an alert."""
        self.alerts.append(Alert.of(array))

    def advertise(self, topic: str, kind: type, qos: QoSProfile = RELIABLE) -> Publisher:
        """The topic's publisher. Only the first call decides its type and its QoS."""
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def withdraw(self, topic: str) -> None:
        """End a publisher."""
        self.node.destroy_publisher(self._publishers.pop(topic))

    def publish(self, topic: str, message: Any) -> None:
        """Send a message."""
        self.advertise(topic, type(message)).publish(message)

    def send(self, sample: Sample) -> None:
        """Send a sample as its message."""
        self.publish(*self.messages.convert(sample))

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Receive for `seconds`, or `until` that holds. Returns whether it does."""
        deadline = time.monotonic() + seconds
        while not until():
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            self._executor.spin_once(timeout_sec=min(left, POLL_PERIOD))
        return True

    def close(self) -> None:
        """Leave the graph."""
        self._executor.shutdown()
        self.node.destroy_node()
