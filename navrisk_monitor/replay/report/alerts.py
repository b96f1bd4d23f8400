"""A bag's alerts as the node would have published them, to open beside the original."""

from typing import Any

from navrisk_monitor.bags.writer import BagWriter, message_factory
from navrisk_monitor.core.verdict import ALERT_NAME, Level, Verdict


class AlertBag:
    """Writes navrisk/alert, navrisk/risk and navrisk/stop in the robot's namespace."""

    def __init__(self, bag: BagWriter, namespace: str, robot_id: str) -> None:
        self._bag = bag
        self._prefix = f'{namespace}/navrisk'
        self._robot_id = robot_id or namespace.strip('/')
        self._make = message_factory()

    def add(self, verdict: Verdict, nanoseconds: int) -> None:
        """Write one verdict at a time on the original's clock."""
        make = self._make
        for name, message in (
            ('alert', self._alert(verdict, nanoseconds)),
            ('risk', make('std_msgs/msg/Float32', data=verdict.risk)),
            ('stop', make('std_msgs/msg/Bool', data=verdict.level >= Level.ERROR)),
        ):
            self._bag.write(f'{self._prefix}/{name}', message, nanoseconds)

    def _alert(self, verdict: Verdict, nanoseconds: int) -> Any:
        make = self._make
        sec, nanosec = divmod(nanoseconds, 10**9)
        stamp = make('builtin_interfaces/msg/Time', sec=sec, nanosec=nanosec)
        pairs = verdict.values().items()
        status = make(
            'diagnostic_msgs/msg/DiagnosticStatus',
            level=int(verdict.level),
            name=ALERT_NAME,
            message=verdict.message,
            hardware_id=self._robot_id,
            values=[make('diagnostic_msgs/msg/KeyValue', key=k, value=v) for k, v in pairs],
        )
        header = make('std_msgs/msg/Header', stamp=stamp, frame_id='')
        return make('diagnostic_msgs/msg/DiagnosticArray', header=header, status=[status])
