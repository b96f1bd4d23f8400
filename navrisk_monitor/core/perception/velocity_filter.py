"""A Kalman filter for a thing that keeps its velocity, until it plainly does not."""

import math

_UNREST = 0.25  # m^2/s^3 of random acceleration
_FIRST_SPREAD = 1.2  # m/s
_SURPRISE = 2.5  # standard deviations, beyond which it has turned or stopped
_GIVE = 0.3  # s over which a surprise is taken to have built up


class VelocityFilter:
    """Both axes share one covariance."""

    def __init__(self, time: float, position: complex, noise: float) -> None:
        self.time, self.position, self.velocity = time, position, 0j
        self._covariance = noise**2, 0.0, _FIRST_SPREAD**2

    @property
    def spread(self) -> float:
        """The velocity's standard deviation along any one axis, in m/s."""
        return math.sqrt(self._covariance[2])

    def expect(self, time: float) -> tuple[complex, float]:
        """Where it should be, and that place's standard deviation."""
        elapsed = max(time - self.time, 0.0)
        return self.position + self.velocity * elapsed, math.sqrt(self._ahead(elapsed)[0])

    def update(self, time: float, position: complex, noise: float) -> None:
        """Take a sighting whose standard deviation is `noise`."""
        elapsed = max(time - self.time, 0.0)
        place, both, speed = self._ahead(elapsed)
        expected = self.position + self.velocity * elapsed
        error = position - expected
        excess = abs(error) ** 2 - _SURPRISE**2 * (place + noise**2)
        if excess > 0:
            place, both, speed = place + excess, both + excess / _GIVE, speed + excess / _GIVE**2
        total = place + noise**2
        self.time = max(time, self.time)
        self.position = expected + error * (place / total)
        self.velocity += error * (both / total)
        kept = noise**2 / total
        self._covariance = place * kept, both * kept, speed - both**2 / total

    def _ahead(self, t: float) -> tuple[float, float, float]:
        place, both, speed = self._covariance
        return (
            place + t * (2 * both + t * (speed + t * _UNREST / 3)),
            both + t * (speed + t * _UNREST / 2),
            speed + t * _UNREST,
        )
