"""What every range sensor has, and what it is given to do its work."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.alignment import Alignment
from navrisk_monitor.core.perception.local_map import LocalMap
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.tracker import Tracker
from navrisk_monitor.core.verdict import Fault, Reason


class Zeros:
    """Whether a robot's sonars write 0 for no echo. If not, one that does is stuck."""

    def __init__(self) -> None:
        self.come_and_go = False  # one has gone from 0 to an echo, or from a far echo to 0
        self.needless = False  # one has had another way to say it


class Context(NamedTuple):
    """The robot at one moment, and the picture that all its sensors add to."""

    arrival: float  # on the receiver's clock
    time: float  # the same moment on the motion clock
    footprint: Footprint
    reach: float  # m from the base within which obstacles matter
    odometer: Odometer
    alignment: Alignment
    map: LocalMap
    tracker: Tracker
    zeros: Zeros


class Sensor(ABC):
    """One frame of one topic."""

    PARAMETER: ClassVar[str]  # that names its topics
    MOST: ClassVar[int]  # of its kind on one robot
    SWEEPS: ClassVar[bool]  # whether a reading shows enough to be worth a verdict

    def __init__(self, topic: str, parameters: Parameters) -> None:
        self.topic = self.name = topic
        self.heard = -math.inf
        self.view = 0  # the sectors that it covers
        self.sight = 0.0  # m from the base up to which it sees
        self.lone_share = 0.0  # of its points, those with no neighbour: a measure of noise
        self.fault: Fault | None = Fault(Reason.NO_SENSOR, topic, self.PARAMETER)
        self._last_was_bad = True

    @abstractmethod
    def take(self, reading: Any, odometer: Odometer) -> bool:
        """Take one of its samples. Returns whether that completes a sweep."""

    @abstractmethod
    def digest(self, context: Context) -> bool:
        """Add what it has taken to the picture. Returns whether that was a usable sweep."""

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
