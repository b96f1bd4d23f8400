"""How soon and how hard a robot stops."""

import math
from typing import NamedTuple


class Brakes(NamedTuple):
    """In s from an alert until it starts to brake, and in m/s^2."""

    reaction_time: float = 0.3
    deceleration: float = 1.5

    def way(self, speed: float) -> float:
        """The m from an alert to a standstill."""
        return speed * self.time(speed)

    def time(self, speed: float) -> float:
        """The s in which that way is covered at full speed."""
        return self.reaction_time + speed / (2 * self.deceleration)

    def speed_for(self, way: float) -> float:
        """The highest speed from which it stops within that many m."""
        lag = self.deceleration * self.reaction_time
        return math.sqrt(lag**2 + 2 * self.deceleration * max(way, 0.0)) - lag
