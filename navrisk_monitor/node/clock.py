"""The node's time in seconds, and whether a simulated clock still runs."""

import math
import time

from builtin_interfaces.msg import Time
from rclpy.node import Node

from navrisk_monitor.node.inbox import deliver


def stamp_of(seconds: float) -> Time:
    """A time on the node's clock as a message."""
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


class Clock:
    """The node's time, which moves only in `update`. Make it before anything subscribes."""

    def __init__(self, node: Node, timeout: float) -> None:
        self._clock = node.get_clock()
        self._timeout = timeout
        # rclpy subscribes to /clock under use_sim_time. A simulator may send it a thousand times
        # a second, so it is read when the time is needed and never wakes the node.
        self._subscription = next(iter(node.subscriptions), None)
        self._moved_at = -math.inf
        self.topic = self._subscription.topic_name if self._subscription else ''
        self.now = 0.0
        self.stopped = False
        self.update()

    def update(self) -> None:
        """Read the clock."""
        if self._subscription is None:
            self.now = time.time()
            return
        deliver(self._subscription)
        now, steady = self._clock.now().nanoseconds / 1e9, time.monotonic()
        if now != self.now:
            self.now, self._moved_at = now, steady
        self.stopped = steady - self._moved_at > self._timeout
