"""Finds the robot's bumper among the topics, whatever its type."""

import importlib
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from navrisk_monitor.node.inbox import RECENT, Inbox
from navrisk_monitor.sensing.bumpers import is_bumper, is_pressed

_PERIOD = 2.0  # s between looks, as a large graph is slow to list
_OF_A_ROBOT = ('odom', 'scan', 'tf')


class Bumpers:
    """Subscribes to the `named` bumper, or to any. `hear(topic, pressed)` gets each message."""

    def __init__(
        self, node: Node, inbox: Inbox, named: str, hear: Callable[[str, bool], None]
    ) -> None:
        self.topics: list[str] = []
        self._node, self._inbox, self._hear = node, inbox, hear
        self._named = named and inbox.resolve(named)
        self._prefix = f'{node.get_namespace().rstrip("/")}/'
        self._tried: set[str] = set()
        self._due = -math.inf

    def follow_graph(self) -> None:
        """Subscribe to those that have appeared."""
        if time.monotonic() < self._due or (self._named and self._tried):
            return
        self._due = time.monotonic() + _PERIOD
        topics = dict(self._node.get_topic_names_and_types())
        for topic, (type_name, *_) in topics.items():
            if topic not in self._tried and self._is_ours(topic, type_name, topics):
                self._tried.add(topic)
                self._subscribe(topic, type_name)

    def _is_ours(self, topic: str, type_name: str, topics: dict[str, Any]) -> bool:
        if self._named or not topic.startswith(self._prefix):
            return topic == self._named
        relative = topic.removeprefix(self._prefix)
        branch = self._prefix + relative.partition('/')[0]
        another_robots = sum(f'{branch}/{name}' in topics for name in _OF_A_ROBOT) > 1
        return is_bumper(relative, type_name) and not another_robots

    def _subscribe(self, topic: str, type_name: str) -> None:
        module, _, name = type_name.replace('/', '.').rpartition('.')
        try:
            kind = getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError):
            self._node.get_logger().warning(
                f'The bumper {topic} is not heard, as {type_name} is not installed. Source it.'
            )
            return
        self._inbox.subscribe(kind, topic, partial(self._on_message, topic, type_name), RECENT)
        self.topics.append(topic)

    def _on_message(self, topic: str, type_name: str, message: Any) -> None:
        fields = {name: getattr(message, name) for name in message.get_fields_and_field_types()}
        self._hear(topic, bool(is_pressed(type_name, fields)))
