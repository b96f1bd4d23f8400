"""Whether a node can do its work, on /diagnostics and in the log. An alarm is no ill health."""

import math
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.node.clock import stamp_of
from navrisk_monitor.node.inbox import RELIABLE

PERIOD = 1.0  # s


class State(NamedTuple):
    """`cause` tells states apart whose message holds a number that changes."""

    level: Level
    message: str
    cause: object = None

    @classmethod
    def of(cls, verdict: Verdict, warnings: Sequence[str]) -> 'State':
        """The monitor's, from its latest verdict and what else is amiss."""
        cause = verdict.reason, verdict.subject
        if verdict.reason is Reason.SENSOR_OFF_PARKED:
            return cls(Level.OK, verdict.message, cause)
        if verdict.level is Level.STALE or verdict.reason is Reason.HALT_SILENT:
            return cls(Level.STALE, verdict.message, cause)
        if verdict.reason is Reason.PAUSED:
            return cls(Level.WARN, 'Alarms are paused.')
        notes = [*filter(None, (verdict.notes, *warnings))]
        level = Level.WARN if notes else Level.OK
        return cls(level, ' '.join(['Monitoring.', *notes]), (verdict.notes, len(notes)))


class Health:
    """One status, named after the node."""

    def __init__(self, node: Node, robot_id: str) -> None:
        self._logger = node.get_logger()
        self._publisher = node.create_publisher(DiagnosticArray, '/diagnostics', RELIABLE)
        self._status = DiagnosticStatus(
            name=f'{node.get_fully_qualified_name().lstrip("/")}: health',
            hardware_id=hardware_id(node, robot_id),
        )
        self._array = DiagnosticArray(status=[self._status])
        self._due = -math.inf
        self._cause: object = None

    def report(
        self, state: State, now: float, values: Callable[[], Mapping[str, str]] = dict
    ) -> None:
        """Publish once a second. A change is published at once, and logged."""
        cause = state.cause or state.message
        if cause == self._cause and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + PERIOD
        self._array.header.stamp = stamp_of(now)
        self._status.level, self._status.message = bytes([state.level]), state.message
        self._status.values = [KeyValue(key=key, value=text) for key, text in values().items()]
        self._publisher.publish(self._array)
        if cause == self._cause:
            return
        self._cause = cause
        # rclpy refuses two severities from one line of code.
        if state.level is Level.OK:
            self._logger.info(state.message)
        else:
            self._logger.warning(state.message)


def hardware_id(node: Node, robot_id: str) -> str:
    """What names this robot in a diagnostic status."""
    return robot_id or node.get_namespace().strip('/') or socket.gethostname()
