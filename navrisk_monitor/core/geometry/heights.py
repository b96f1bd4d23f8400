"""Which heights hold obstacles."""

from typing import Any, NamedTuple

_PITCHING = 0.01  # m a metre by which the floor seems to rise, as no robot rides quite level


class HeightBand(NamedTuple):
    """In m above the base frame."""

    low: float
    high: float

    def holds(self, heights: Any, ranges: Any, mounted_at: float) -> Any:
        """Whether returns of these heights, this far along the floor, are obstacles.

        A planar sensor that is mounted low or high still counts what lies about level with it. One
        that is no higher than the base frame cannot tell where the floor is.
        """
        low: Any = self.low + _PITCHING * ranges
        if mounted_at < 2 * self.low:
            low = mounted_at / 2 if mounted_at > _PITCHING else -float('inf')
        high = self.high if mounted_at == float('inf') else max(self.high, mounted_at + self.low)
        return (heights > low) & (heights < high)
