"""Publishes nav2_msgs/SpeedLimit, and listens for the limits of others."""

import time
from typing import Any

from rclpy.node import Node

from navrisk_monitor.acting.speed_limits import Limit, SpeedLimits
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.node.inbox import RELIABLE, Inbox

SIGNATURE = 'navrisk'  # as frame_id, which Nav2 ignores; it tells our messages from others'
NO_MAX_SPEED = (
    'A speed limit came in m/s and max_speed is unset, so it is scaled down and passed on in m/s. '
    "Set max_speed to the controller's top speed."
)


class SpeedLimitOutput:
    """Publishes on `speed_limit_topic` the lesser of our limit and another node's."""

    def __init__(self, node: Node, inbox: Inbox, parameters: Parameters) -> None:
        try:
            from nav2_msgs.msg import SpeedLimit
        except ImportError:
            raise ParameterError(
                'speed_limit_topic needs nav2_msgs. Install it, or leave the parameter empty.'
            ) from None
        self._node, self._max_speed = node, parameters.max_speed
        self._share, self._limits = 1.0, SpeedLimits(parameters.max_speed)
        self._message = SpeedLimit()
        self._message.header.frame_id = SIGNATURE
        # A zone that still publishes straight to Nav2 is heard too, so that we never lift it.
        topics = [parameters.speed_limit_topic]
        if other := parameters.other_speed_limit_topic:
            # Before Kilted, a filter's relative topic lands in its costmap's namespace.
            costmaps = () if other.startswith(('/', '~')) else ('global_costmap', 'local_costmap')
            topics += [other, *(f'{costmap}/{other}' for costmap in costmaps)]
        for topic in {inbox.resolve(x): x for x in topics}.values():
            inbox.subscribe(SpeedLimit, topic, self._hear, RELIABLE)
        self._publisher = node.create_publisher(SpeedLimit, parameters.speed_limit_topic, RELIABLE)

    def update(self, share: float) -> None:
        """Keep the robot to that share of its top speed."""
        self._share = share
        self._send(self._limits.due(share, time.monotonic()))

    def close(self) -> None:
        """Leave Nav2 with the limit that it would have without us."""
        self._send(self._limits.parting())

    def _hear(self, message: Any) -> None:
        if message.header.frame_id == SIGNATURE:
            return
        if message.speed_limit and not (message.percentage or self._max_speed):
            self._node.get_logger().warning(NO_MAX_SPEED, once=True)
        self._limits.take(Limit(message.speed_limit, message.percentage))
        self._send(self._limits.due(self._share, time.monotonic()))

    def _send(self, limit: Limit | None) -> None:
        if limit is not None:
            self._message.header.stamp = self._node.get_clock().now().to_msg()
            self._message.speed_limit, self._message.percentage = limit
            self._publisher.publish(self._message)
