"""Whether a node can do its work, on /diagnostics and in the log. An alarm is no ill health."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rclpy.node import Node

from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.node.status import Status


class State(NamedTuple):
    """A node's health. `cause` tells states apart whose message holds a changing number."""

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
        self._status = Status(node, robot_id, 'health')
        self._cause: object = None

    def report(
        self, state: State, now: float, values: Callable[[], Mapping[str, str]] = dict
    ) -> None:
        """Publish once a second. A change is published at once, and logged."""
        cause = state.cause or state.message
        if cause != self._cause or self._status.is_due():
            self._status.publish(state.level, state.message, now, values())
        if cause == self._cause:
            return
        self._cause = cause
        # rclpy refuses two severities from one line of code.
        if state.level is Level.OK:
            self._logger.info(state.message)
        else:
            self._logger.warning(state.message)
