"""What every range sensor has: a last sign of life, a fault, a view and points."""

import math

from navrisk_monitor.core.samples import NO_POINTS
from navrisk_monitor.core.verdict import Fault, Reason


class Sensor:
    """One lidar or sonar."""

    def __init__(self, name: str, parameter: str) -> None:
        self.name = name
        self.heard = -math.inf
        self.view = 0  # the sectors that it covers
        self.points = NO_POINTS  # its obstacles, in the smooth frame
        self.fault: Fault | None = Fault(Reason.NO_SENSOR, name, parameter)
        self._last_was_bad = True

    def reject(self, fault: Fault) -> None:
        """Count an unusable message. One alone is as good as lost; two in a row are a fault."""
        if self._last_was_bad:
            self.fault = fault
        self._last_was_bad = True

    def accept(self) -> None:
        """Count a usable message."""
        self.fault, self._last_was_bad = None, False

    def trouble(self, now: float, timeout: float) -> Fault | None:
        """Why the sensor cannot be used now, if it cannot."""
        silence = now - self.heard
        if timeout < silence < math.inf:
            return Fault(Reason.SENSOR_SILENT, self.name, f'{silence:.1f}')
        return self.fault
