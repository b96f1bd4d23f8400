"""A verdict as messages."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.serialization import serialize_message
from std_msgs.msg import Float32

from navrisk_monitor.core.verdict import ALERT_NAME, Level, Reason, Verdict
from navrisk_monitor.node.inbox import RELIABLE
from navrisk_monitor.node.status import hardware_id


class Alerts:
    """navrisk/alert and navrisk/risk. Making a message is slow, so each is reused."""

    def __init__(self, node: Node, robot_id: str) -> None:
        self._alerts = node.create_publisher(DiagnosticArray, 'navrisk/alert', RELIABLE)
        self._risks = node.create_publisher(Float32, 'navrisk/risk', RELIABLE)
        keys = Verdict(0.0, Level.OK, Reason.CLEAR).values()
        self._status = DiagnosticStatus(
            name=ALERT_NAME,
            hardware_id=hardware_id(node, robot_id),
            values=[KeyValue(key=key) for key in keys],
        )
        self._alert = DiagnosticArray(status=[self._status])
        self._risk = Float32()

    def publish(self, verdict: Verdict, stamp: Any) -> bytes:
        """Send one verdict, the alert first. Returns that message, serialized."""
        self._alert.header.stamp = stamp
        self._status.level = bytes([verdict.level])
        self._status.message = verdict.message
        for pair, value in zip(self._status.values, verdict.values().values(), strict=True):
            pair.value = value
        data: bytes = serialize_message(self._alert)
        self._alerts.publish(data)
        self._risk.data = float(verdict.risk)
        self._risks.publish(self._risk)
        return data
