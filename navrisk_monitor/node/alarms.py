"""Each alarm's start and end in the log, and the alarm and its counters on /diagnostics."""

from rclpy.node import Node

from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.node.status import Status

_ALARMS = (Level.WARN, Level.ERROR)
_LONGEST_STEP = 1.0  # s between two verdicts; more is a jump of the clock


class Alarms:
    """Logs and counts the alarms since the start. One is an unbroken run of WARN or ERROR."""

    def __init__(self, node: Node, robot_id: str) -> None:
        self.incidents = 0
        self._logger, self._status = node.get_logger(), Status(node, robot_id, 'alarm')
        self._last = Verdict(0.0, Level.OK, Reason.CLEAR)
        self._since, self._highest = 0.0, Level.OK
        self._alarms = self._errors = 0
        self._driving = self._blind = 0.0

    def see(self, verdict: Verdict, driving: bool) -> None:
        """Take each verdict as it is published."""
        last, self._last = self._last, verdict
        if driving and 0 < (step := verdict.time - last.time) < _LONGEST_STEP:
            self._driving += step
            self._blind += step * (last.level is Level.STALE)
        if verdict.level is not last.level:
            self._follow(verdict)
        elif not self._status.is_due():
            return
        values = {
            'reason': verdict.reason.name.lower(),
            'risk': f'{verdict.risk:.3f}',
            'alarms': str(self._alarms),
            'errors': str(self._errors),
            'incidents': str(self.incidents),
            'driving_seconds': f'{self._driving:.1f}',
            'blind_seconds': f'{self._blind:.1f}',
        }
        level = Level.OK if verdict.reason is Reason.SENSOR_OFF_PARKED else verdict.level
        self._status.publish(level, verdict.message, verdict.time, values)

    def _follow(self, verdict: Verdict) -> None:
        level, highest = verdict.level, self._highest
        if level not in _ALARMS:
            if highest:
                lasted = verdict.time - self._since
                self._logger.info(
                    f'The alarm ends after {lasted:.1f} s. It reached {highest.name}.'
                )
            self._highest = Level.OK
        elif level > highest:
            self._highest, self._since = level, self._since if highest else verdict.time
            self._alarms += not highest
            text = f'{"The alarm rises to" if highest else "An alarm starts at"} {level.name} '
            text += f'({verdict.reason.name.lower()}). {verdict.message}'
            # rclpy refuses two severities from one line of code.
            if level is Level.ERROR:
                self._errors += 1
                self._logger.error(text)
            else:
                self._logger.warning(text)
