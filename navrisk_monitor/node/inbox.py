"""Waits for messages and hands them out, the scans last.

rclpy's executor builds two wait sets and a task for each message, at a cost that grows with the
number of topics: under it the node takes twice the CPU. This keeps one wait set, through the calls
that `rclpy.wait_for_message` uses, and leaves only the services to the executor.
"""

import atexit
import functools
import time
from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription

from navrisk_monitor.errors import ParameterError


def best_effort(depth: int) -> QoSProfile:
    """A best-effort QoS, which matches reliable publishers too."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


NEWEST, RECENT, SHARED = best_effort(1), best_effort(10), best_effort(100)
RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def deliver(subscription: Subscription, before: Callable[[], None] | None = None) -> None:
    """Call back with what is queued, but not with what keeps coming meanwhile."""
    for _ in range(subscription.qos_profile.depth):
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        if before:
            before()
        subscription.callback(taken[0])


class Inbox:
    """A node's subscriptions. `on_fault(topic, error)` hears of a message that raised."""

    def __init__(self, node: Node, on_fault: Callable[[str, Exception], None]) -> None:
        self._node = node
        self._on_fault = on_fault
        self._subscriptions: dict[int, Subscription] = {}
        self._last: set[Subscription] = set()
        self.polled: list[Subscription] = []  # these end no wait, and are read after each
        self._topics: dict[Subscription, str] = {}
        self.heard: dict[str, float] = {}  # by topic as it was given, on the steady clock
        self._is_tapped: Callable[[type], bool] = lambda _: False
        self._services = [service.handle for service in node.services]
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        # Left to the garbage collector, it may outlive its guard condition and print a traceback.
        atexit.register(self._executor.shutdown)
        self._resize()

    def resolve(self, topic: str) -> str:
        """The topic's full name, after remapping."""
        try:
            return str(self._node.resolve_topic_name(topic))
        except (InvalidTopicNameException, _rclpy.RCLError, ValueError):
            raise ParameterError(
                f"'{topic}' is no topic name. Use letters, digits, underscores and slashes."
            ) from None

    def tap(self, wanted: Callable[[type], bool], keep: Callable[[str, type, bytes], None]) -> None:
        """`keep` gets the bytes of the wanted types, from later subscriptions that are not raw."""
        self._is_tapped, self._keep = wanted, keep

    def subscribe(
        self,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        qos: QoSProfile,
        raw: bool = False,
        last: bool = False,
    ) -> Subscription:
        """Join a topic. A `raw` callback gets bytes, and a `last` one runs after the others."""
        self.resolve(topic)
        if not raw and self._is_tapped(kind):
            callback, raw = functools.partial(self._tapped, kind, topic, callback), True
        subscription = self._node.create_subscription(kind, topic, callback, qos, raw=raw)
        self._subscriptions[subscription.handle.pointer] = subscription
        self._topics[subscription] = topic
        if last:
            self._last.add(subscription)
        self._resize()
        return subscription

    def unsubscribe(self, subscription: Subscription) -> None:
        """Leave a topic. Not to be called from a callback."""
        del self._subscriptions[subscription.handle.pointer], self._topics[subscription]
        self._node.destroy_subscription(subscription)
        self._resize()

    def wait(self, seconds: float) -> list[Subscription]:
        """The subscriptions that have a message, as soon as one has."""
        wait_set = self._wait_set
        wait_set.clear_entities()
        for subscription in self._subscriptions.values():
            if subscription not in self.polled:
                wait_set.add_subscription(subscription.handle)
        for service in self._services:
            wait_set.add_service(service)
        wait_set.wait(round(max(seconds, 0.0) * 1e9))
        if wait_set.get_ready_entities('service'):
            self._executor.spin_once(timeout_sec=0)
        ready = [self._subscriptions[key] for key in wait_set.get_ready_entities('subscription')]
        # So a scan is judged with the odometry that came before it.
        return sorted(ready, key=self._last.__contains__)

    def dispatch(
        self, ready: list[Subscription], before_last: Callable[[], None] | None = None
    ) -> None:
        """Run the callbacks of the polled subscriptions, and then of those that are ready.

        `before_last` runs ahead of each message of a `last` one, and ahead of its tap.
        """
        for subscription in ready:
            self.heard[self._topics[subscription]] = time.monotonic()
        for subscription in self.polled + ready:
            try:
                deliver(subscription, before_last if subscription in self._last else None)
            except Exception as error:  # no message may end the node
                self._on_fault(subscription.topic_name, error)

    def _tapped(self, kind: type, topic: str, callback: Callable[[Any], None], data: bytes) -> None:
        self._keep(topic, kind, data)
        callback(deserialize_message(data, kind))

    def _resize(self) -> None:
        self._wait_set = _rclpy.WaitSet(
            len(self._subscriptions), 0, 0, 0, len(self._services), 0, self._node.context.handle
        )
