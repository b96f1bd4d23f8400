"""What the node publishes: a verdict's three topics, its own health, and the log."""

import math
import socket
import time
from typing import Any

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Bool, Float32

from navrisk_monitor.core.verdict import ALERT_NAME, Level, Reason, Verdict

QUEUE_DEPTH = 10
HEALTH_PERIOD = 1.0  # s


def stamp_of(seconds: float) -> Time:
    """A time on the node's clock as a message."""
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


class Alerts:
    """navrisk/alert, navrisk/risk and navrisk/stop. Making a message is slow, so each is reused."""

    def __init__(self, node: Node, robot_id: str) -> None:
        self._alerts = node.create_publisher(DiagnosticArray, 'navrisk/alert', QUEUE_DEPTH)
        self._risks = node.create_publisher(Float32, 'navrisk/risk', QUEUE_DEPTH)
        self._stops = node.create_publisher(Bool, 'navrisk/stop', QUEUE_DEPTH)
        keys = Verdict(0.0, Level.OK, Reason.CLEAR).values()
        self._status = DiagnosticStatus(
            name=ALERT_NAME,
            hardware_id=_hardware_id(node, robot_id),
            values=[KeyValue(key=key) for key in keys],
        )
        self._alert = DiagnosticArray(status=[self._status])
        self._risk = Float32()
        self._stop = Bool()

    def publish(self, verdict: Verdict, stop: bool, stamp: Any) -> None:
        """Send one verdict, the alert first."""
        self._alert.header.stamp = stamp
        self._status.level = bytes([verdict.level])
        self._status.message = verdict.message
        for pair, value in zip(self._status.values, verdict.values().values(), strict=True):
            pair.value = value
        self._alerts.publish(self._alert)
        self.publish_stop(stop)
        self._risk.data = float(verdict.risk)
        self._risks.publish(self._risk)

    def publish_stop(self, stop: bool) -> None:
        """Send the stop signal alone."""
        self._stop.data = stop
        self._stops.publish(self._stop)


class Health:
    """Whether the monitor can judge, on /diagnostics and in the log. An alarm is no ill health."""

    def __init__(self, node: Node, robot_id: str) -> None:
        self._logger = node.get_logger()
        self._publisher = node.create_publisher(DiagnosticArray, '/diagnostics', QUEUE_DEPTH)
        self._status = DiagnosticStatus(
            name=f'{node.get_fully_qualified_name().lstrip("/")}: health',
            hardware_id=_hardware_id(node, robot_id),
        )
        self._array = DiagnosticArray(status=[self._status])
        self._due = -math.inf
        self._logged: tuple[object, ...] = ()

    def report(self, latest: Verdict, now: float) -> None:
        """Publish, if it is time to. Log when the state has changed."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + HEALTH_PERIOD
        level, message = _health_of(latest)
        self._array.header.stamp = stamp_of(now)
        self._status.level, self._status.message = bytes([level]), message
        self._publisher.publish(self._array)
        state = (latest.reason, latest.subject) if latest.level == Level.STALE else (message,)
        if state == self._logged:
            return
        self._logged = state
        # rclpy refuses two severities from one line of code.
        if level == Level.OK:
            self._logger.info(message)
        else:
            self._logger.warning(message)


def _health_of(verdict: Verdict) -> tuple[Level, str]:
    if verdict.reason is Reason.SENSOR_OFF_PARKED:
        return Level.OK, verdict.message
    if verdict.level == Level.STALE:
        return Level.STALE, verdict.message
    if verdict.reason is Reason.PAUSED:
        return Level.WARN, 'Alarms are paused.'
    if verdict.notes:
        return Level.WARN, f'Monitoring. {verdict.notes}'
    return Level.OK, 'Monitoring.'


def _hardware_id(node: Node, robot_id: str) -> str:
    return robot_id or node.get_namespace().strip('/') or socket.gethostname()
