"""Sends zero velocity to twist_mux while `navrisk/stop` is true or silent.

twist_mux sends nothing when it locks, and many bases keep their last command. This runs as a
process of its own, so that it outlives the monitor.
"""

import math
import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Bool

from navrisk_monitor.node.clock import Clock
from navrisk_monitor.node.commands import KINDS
from navrisk_monitor.node.inbox import RELIABLE, Inbox
from navrisk_monitor.node.outputs import stamp_of

NODE_NAME = 'navrisk_halt'
TOPIC = 'navrisk/halt'
PERIOD = 0.05  # s
TIMEOUT = 1.0  # s, as the lock in config/twist_mux.yaml has


class HaltNode:
    """It publishes the type that the mux subscribes with."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._clock = Clock(node, TIMEOUT)
        self._inbox = Inbox(node, lambda topic, error: node.get_logger().error(f'{topic}: {error}'))
        self._inbox.subscribe(Bool, 'navrisk/stop', self._on_stop, RELIABLE)
        self._free_until = -math.inf
        self._publisher: Any = None

    def spin_once(self) -> None:
        """Wait for a stop signal, and send a zero if one is due."""
        self._inbox.dispatch(self._inbox.wait(PERIOD))
        if self._publisher is None:
            self._advertise()
        elif time.monotonic() > self._free_until:
            self._send_zero()

    def close(self) -> None:
        """When the whole launch ends, the lock closes after us, so the last word is a zero."""
        if self._publisher is not None:
            self._send_zero()

    def _send_zero(self) -> None:
        zero = self._publisher.msg_type()
        if hasattr(zero, 'header'):
            self._clock.update()
            zero.header.stamp = stamp_of(self._clock.now)
        self._publisher.publish(zero)

    def _advertise(self) -> None:
        for info in self._node.get_subscriptions_info_by_topic(TOPIC):
            if info.topic_type in KINDS:
                self._publisher = self._node.create_publisher(KINDS[info.topic_type], TOPIC, 1)
                return

    def _on_stop(self, message: Any) -> None:
        self._free_until = -math.inf if message.data else time.monotonic() + TIMEOUT
