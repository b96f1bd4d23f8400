"""One sonar's readings. An echo may come from anywhere on its cone's arc, so all of it counts."""

import cmath
import math

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.parameters import MAX_RANGERS, Parameters
from navrisk_monitor.core.perception.echoes import Cone
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.range_rate import RangeRate
from navrisk_monitor.core.perception.sensor import Context, Sensor, Zeros
from navrisk_monitor.core.samples import Echo, Pose
from navrisk_monitor.core.verdict import Fault, Reason

_NO_ECHO = 0.985  # of range_max; simulators add noise to it
_FAR = 0.9  # of range_max; an echo from beyond may have left by range
_DROPOUT = 0.23  # s for which a lost echo is kept
_LONGEST_BLANK = 1.0  # s
_LEAST = 1e-3  # m


class Sonar(Sensor):
    """Keeps the last echo that the readings before it bear out."""

    PARAMETER, MOST, SWEEPS = 'range_topics', MAX_RANGERS, False

    def __init__(self, topic: str, parameters: Parameters) -> None:
        super().__init__(topic, parameters)
        self._band = parameters.height_band()
        self._layout: tuple[object, ...] = ()
        self._valid = self._echoed = -math.inf
        self._before = math.nan  # the last reading: a distance, inf for no echo, or 0
        self._waiting: list[tuple[Echo, float, Pose]] = []
        self.forget()

    def forget(self) -> None:
        self._rate = RangeRate()
        self._waiting.clear()

    def take(self, reading: Echo, odometer: Odometer) -> bool:
        if odometer.ready:
            time = odometer.now(reading.time)
            self._waiting = [*self._waiting[-3:], (reading, time, odometer.pose_at(time))]
        return False

    def digest(self, context: Context) -> bool:
        for echo, time, pose in self._waiting:
            if self._is_usable(echo, context.zeros):
                self._add(echo, time, pose, context)
        self._waiting.clear()
        return False

    def _is_usable(self, echo: Echo, zeros: Zeros) -> bool:
        if self._layout != echo[3:]:
            if flaw := _flaw_of(echo):
                self.reject(Fault(Reason.SENSOR_MALFORMED, self.name, flaw))
                return False
            self._layout, mount = echo[3:], echo.mount
            self.view = sectors.span(mount.yaw - echo.field_of_view / 2, echo.field_of_view)
            self.sight = min(echo.range_max, 100.0) + math.hypot(mount.x, mount.y)
        before, is_zero = self._before, abs(echo.range) < _LEAST
        self._before = 0.0 if is_zero else _distance(echo)
        zeros.needless |= echo.range >= echo.range_max
        if is_zero:
            zeros.come_and_go |= _FAR * echo.range_max < before < math.inf
        else:
            zeros.come_and_go |= before == 0 and self._before < math.inf
        # REP 117 keeps NaN for a failed measurement.
        if math.isnan(echo.range) or (is_zero and (zeros.needless or not zeros.come_and_go)):
            if echo.time - self._valid > _LONGEST_BLANK:
                self.reject(Fault(Reason.SENSOR_BLANK, self.name))
            return False
        self._valid = echo.time
        self.accept()
        return True

    def _add(self, echo: Echo, time: float, pose: Pose, context: Context) -> None:
        mount, distance = echo.mount, _distance(echo)
        if distance < math.inf and abs(mount.pitch) > echo.field_of_view / 8:
            lowest = mount.z - distance * math.sin(mount.pitch + echo.field_of_view / 2)
            is_floor = mount.pitch > 0 and not self._band.holds(lowest, distance, mount.z)
            distance = math.inf if is_floor else distance * math.cos(mount.pitch)
        origin, axis = pose.outward(complex(mount.x, mount.y)), cmath.rect(1, pose.yaw + mount.yaw)
        if distance < math.inf:
            if not self._rate.bears_out(time, distance, origin, axis):
                return
            self._echoed = echo.time
        elif echo.time - self._echoed > _DROPOUT:
            self._rate = RangeRate()
        else:
            return
        limits = echo.range_min, min(echo.range_max, 100.0)
        cone = Cone(time, origin, axis, echo.field_of_view, *limits, distance, *self._rate.motion())
        context.map.echoes.add(self, cone, context.map.wear)


def _distance(echo: Echo) -> float:
    if echo.range == -math.inf:
        return max(echo.range_min, 0.01)
    is_echo = max(echo.range_min, _LEAST) <= echo.range < min(_NO_ECHO * echo.range_max, 100.0)
    return echo.range if is_echo else math.inf


def _flaw_of(echo: Echo) -> str:
    if not 0 <= echo.field_of_view <= math.pi:
        return f'field_of_view is {echo.field_of_view:.3g}, where 0 to pi rad is taken'
    if not (echo.range_min <= echo.range_max and echo.range_max > 0 and echo.range_min < 100):
        return f'min_range is {echo.range_min:.3g} and max_range {echo.range_max:.3g}'
    return ''
