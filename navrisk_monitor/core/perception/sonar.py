"""One sonar's readings. An echo may come from anywhere on its cone's arc, so all of it counts."""

import math

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.sensor import Sensor
from navrisk_monitor.core.samples import NO_POINTS, Echo, Pose
from navrisk_monitor.core.verdict import Fault, Reason

_ARC = np.linspace(-0.5, 0.5, 5)
_NO_ECHO = 0.985  # of range_max; simulators add noise to it
_LEAST_VIEW = 0.63  # rad; the gaps in an ordinary ring do not count as blind
_SUDDEN = 0.15  # m nearer than the reading before, plus what the robot drove
_DROPOUT = 0.23  # s for which a lost echo is kept
_LONGEST_BLANK = 1.0  # s


class Sonar(Sensor):
    """Keeps the last echo that the reading before it bears out."""

    PARAMETER, SWEEPS = 'range_topics', False

    def __init__(self, name: str, parameters: Parameters) -> None:
        super().__init__(name, parameters)
        self._layout: tuple[object, ...] = ()
        self._arc = NO_POINTS
        self._last_range = math.inf
        self._last_pose = Pose()
        self._echoed = self._valid = -math.inf

    def forget(self) -> None:
        """Drop all that is tied to earlier poses."""
        self.points, self._last_range = NO_POINTS, math.inf

    def take(self, reading: Echo, odometer: Odometer) -> None:
        if odometer.ready:
            self._take(reading, odometer.pose_at(odometer.now(reading.time)))

    def _take(self, echo: Echo, pose: Pose) -> None:
        """Take a reading made with the robot at `pose`."""
        if self._layout != echo[3:]:
            if flaw := _flaw_of(echo):
                self.reject(Fault(Reason.SENSOR_MALFORMED, self.name, flaw))
                return
            self._layout = echo[3:]
            self._arc = np.exp(1j * (echo.mount.yaw + echo.field_of_view * _ARC))
            width = max(echo.field_of_view, _LEAST_VIEW)
            self.view = sectors.span(echo.mount.yaw - width / 2, width)
        # Drivers write 0 for no echo too, but REP 117 keeps NaN for a failed measurement.
        if not math.isnan(echo.range):
            self._valid = echo.time
        elif echo.time - self._valid > _LONGEST_BLANK:
            self.reject(Fault(Reason.SENSOR_BLANK, self.name))
            return
        self.accept()
        distance = _distance(echo)
        driven = abs(pose.position - self._last_pose.position)
        sudden = distance < self._last_range - _SUDDEN - driven
        if distance < math.inf and not sudden:
            origin = pose.outward(complex(echo.mount.x, echo.mount.y))
            self.points = self._arc * complex(math.cos(pose.yaw), math.sin(pose.yaw)) * distance
            self.points += origin
            self._echoed = echo.time
        elif echo.time - self._echoed > _DROPOUT:
            self.points = NO_POINTS
        if distance < math.inf or echo.time - self._echoed > _DROPOUT:
            self._last_range, self._last_pose = distance, pose


def _distance(echo: Echo) -> float:
    if echo.range == -math.inf:
        return max(echo.range_min, 0.01)
    is_echo = max(echo.range_min, 1e-3) <= echo.range < min(_NO_ECHO * echo.range_max, 100.0)
    return echo.range if is_echo else math.inf


def _flaw_of(echo: Echo) -> str:
    if not 0 <= echo.field_of_view <= math.pi:
        return f'field_of_view is {echo.field_of_view:.3g}, where 0 to pi rad is taken'
    if not (echo.range_min <= echo.range_max and echo.range_max > 0 and echo.range_min < 100):
        return f'min_range is {echo.range_min:.3g} and max_range {echo.range_max:.3g}'
    return ''
