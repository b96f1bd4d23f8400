"""One status on /diagnostics, where an aggregator finds it."""

import math
import socket
import time
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from navrisk_monitor.core.verdict import Level
from navrisk_monitor.node.clock import stamp_of
from navrisk_monitor.node.inbox import RELIABLE

PERIOD = 1.0  # s


class Status:
    """Publishes one status, named after the node and its `subject`."""

    def __init__(self, node: Node, robot_id: str, subject: str) -> None:
        self._publisher = node.create_publisher(DiagnosticArray, '/diagnostics', RELIABLE)
        self._status = DiagnosticStatus(
            name=f'{node.get_fully_qualified_name().lstrip("/")}: {subject}',
            hardware_id=hardware_id(node, robot_id),
        )
        self._array = DiagnosticArray(status=[self._status])
        self._due = -math.inf

    def is_due(self) -> bool:
        """Whether a second has passed since the last one."""
        return time.monotonic() >= self._due

    def publish(self, level: Level, message: str, now: float, values: Mapping[str, str]) -> None:
        """Send it."""
        self._due = time.monotonic() + PERIOD
        self._array.header.stamp = stamp_of(now)
        self._status.level, self._status.message = bytes([level]), message
        self._status.values = [KeyValue(key=key, value=text) for key, text in values.items()]
        self._publisher.publish(self._array)


def hardware_id(node: Node, robot_id: str) -> str:
    """What names this robot in a diagnostic status."""
    return robot_id or node.get_namespace().strip('/') or socket.gethostname()
