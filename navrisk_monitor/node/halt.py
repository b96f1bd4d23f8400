"""Halts the robot when the monitor cannot: a process of its own, so that it outlives that one.

twist_mux sends nothing when it locks, and many bases keep their last command.
"""

import math
import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Bool, Empty

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Velocity
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.node import ros_parameters
from navrisk_monitor.node.clock import Clock
from navrisk_monitor.node.commands import CommandOutput
from navrisk_monitor.node.health import Health, State
from navrisk_monitor.node.inbox import RELIABLE, Inbox
from navrisk_monitor.sensing.transforms import frame_name

NODE_NAME = 'navrisk_halt'
TOPIC = 'navrisk/halt'
HEARTBEAT = 'navrisk/halt_alive'
PERIOD = 0.05  # s between zeros
TIMEOUT = 0.5  # s of the monitor's silence, after which the robot is halted
_BEATS = 4  # periods between heartbeats
_WATCHING = State(Level.OK, 'Watching the monitor.')
_HALTING = State(Level.STALE, 'The monitor is silent, so the robot is halted. Start the monitor.')


class HaltNode:
    """Sends zeros while `navrisk/stop` is silent; to a mux, also while it is true."""

    def __init__(self, node: Node, files: list[str]) -> None:
        given = ros_parameters.overrides(node)
        names = ('guarded_cmd_vel_topic', 'base_frame', 'robot_id')
        own = {name: given[name] for name in names if name in given}
        parameters = Parameters(upstream_cmd_vel_topic='not/needed').updated(own)
        self._filtered = bool(parameters.guarded_cmd_vel_topic)
        self._clock = Clock(node, TIMEOUT)
        self._inbox = inbox = Inbox(node, lambda x, error: node.get_logger().error(f'{x}: {error}'))
        inbox.subscribe(Bool, 'navrisk/stop', self._on_stop, RELIABLE)
        topic = parameters.guarded_cmd_vel_topic or TOPIC
        inbox.resolve(topic)
        self._output = CommandOutput(node, self._clock, topic, frame_name(parameters.base_frame))
        self._heartbeat = node.create_publisher(Empty, HEARTBEAT, 1)
        self._health = Health(node, parameters.robot_id)
        self._heard, self._stop, self._ticks = -math.inf, True, 0
        self._tick_due = -math.inf

    def spin_once(self) -> None:
        """Wait for a stop signal, and send a zero if one is due."""
        self._inbox.dispatch(self._inbox.wait(self._tick_due - time.monotonic()))
        if time.monotonic() >= self._tick_due:
            self._tick_due = time.monotonic() + PERIOD
            self._clock.update()
            self._tick()

    def close(self) -> None:
        """When the whole launch ends, the lock closes after us, so the last word is a zero."""
        self._output.close()

    def _tick(self) -> None:
        silent = time.monotonic() - self._heard > TIMEOUT
        self._output.follow_graph()
        if silent or (self._stop and not self._filtered):
            self._output.send(Velocity())
        self._ticks += 1
        if self._ticks % _BEATS == 0:
            self._heartbeat.publish(Empty())
            self._health.report(_HALTING if silent else _WATCHING, self._clock.now)

    def _on_stop(self, message: Any) -> None:
        self._heard, self._stop = time.monotonic(), message.data
