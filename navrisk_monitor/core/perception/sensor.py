"""What every range sensor has: a last sign of life, a fault, a view and points."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.samples import NO_POINTS, Array, Pose
from navrisk_monitor.core.verdict import Fault, Reason


class Sensor(ABC):
    """One lidar or sonar."""

    PARAMETER: ClassVar[str]  # that names its topics
    SWEEPS: ClassVar[bool]  # whether a reading shows enough to be worth a verdict

    def __init__(self, name: str, parameters: Parameters) -> None:
        self.name = name
        self.lone_share = 0.0  # of its points, those with no neighbour: a measure of noise
        self.heard = -math.inf
        self.view = 0  # the sectors that it covers
        self.points = NO_POINTS  # its obstacles, in the smooth frame
        self.fault: Fault | None = Fault(Reason.NO_SENSOR, name, self.PARAMETER)
        self._last_was_bad = True

    @abstractmethod
    def take(self, reading: Any, odometer: Odometer) -> None:
        """Take one of its samples."""

    def digest(self, odometer: Odometer, now: float, arrival: float, footprint: Footprint) -> bool:
        """Do the work that `take` has put off. Returns whether that gave a usable sweep."""
        return False

    def remembered(self, now: float, pose: Pose, unseen: Array) -> Array:
        """Points of the last seconds that lie in the `unseen` sectors now."""
        return NO_POINTS

    @abstractmethod
    def forget(self) -> None:
        """Drop all that is tied to earlier poses."""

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
