"""How fast the thing in a sonar's cone comes or goes, with the robot's own motion taken out."""

import math
from collections import deque
from itertools import pairwise

from navrisk_monitor.core.perception.changes import FASTEST

_SUDDEN = 0.15  # m nearer than expected
_SPAN = 0.55  # s of readings
_SLOWEST = 0.3  # m/s
_SLANT = 0.7  # of the robot's own speed, at which a slanted wall can seem to come on
_SWEPT = 0.1  # rad; a cone that has turned by more shows other things
_NOISE = 0.02  # m


class RangeRate:
    """Ranges are kept as if the sonar had stood still."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, float, complex]] = deque()  # time, range and axis
        self._origin = 0j
        self._advance = 0.0  # m along the axis
        self._born = self._own_speed = 0.0

    def bears_out(self, time: float, distance: float, origin: complex, axis: complex) -> bool:
        """Take an echo. One that comes out of nowhere waits for the next."""
        readings, move, self._origin = self._readings, origin - self._origin, origin
        self._advance += (move * axis.conjugate()).real if readings else 0.0
        distance += self._advance
        borne_out = False
        if readings:
            then, before, _ = readings[-1]
            self._own_speed = abs(move) / max(time - then, 1e-3)
            slack = _SUDDEN + abs(move) / 2
            expected = before + self._rates(2)[0] * (time - then) if len(readings) > 1 else before
            borne_out = distance > before - slack or abs(distance - expected) < slack
            if abs(distance - before) > FASTEST * (time - then) + _NOISE or time - then < 1e-3:
                readings.clear()
        if not readings:
            self._born = time
        readings.append((time, distance, axis))
        while len(readings) > 3 and readings[0][0] < time - _SPAN:
            readings.popleft()
        return borne_out

    def motion(self) -> tuple[float, float, float]:
        """The speed away from the sonar, or 0 unless it is steady; its spread; and its age."""
        readings = self._readings
        if len(readings) < 3 or abs(readings[-1][2] - readings[0][2]) > _SWEPT:
            return 0.0, 0.0, 0.0
        span = readings[-1][0] - readings[0][0]
        speed = (readings[-1][1] - readings[0][1]) / span
        if -_SLOWEST - _SLANT * self._own_speed < speed < _SLOWEST or span < _SPAN / 2:
            return 0.0, 0.0, 0.0
        scatter = max(abs(rate - speed) for rate in self._rates(len(readings)))
        if scatter > 0.35 * abs(speed) + _NOISE * len(readings) / span:
            return 0.0, 0.0, 0.0
        return speed, math.hypot(scatter / 2, 0.25 * speed), readings[-1][0] - self._born

    def _rates(self, count: int) -> list[float]:
        steps = pairwise(list(self._readings)[-count:])
        return [(after[1] - before[1]) / (after[0] - before[0]) for before, after in steps]
