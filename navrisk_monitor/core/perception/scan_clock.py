"""How old a sensor's sweeps are, from their stamps beside the odometry's.

Stamps that trail by seconds mean late sweeps or another clock. The first is the dangerous one, so
it is assumed until the sweeps show the motion of the present.
"""

import math

_LONGEST_LAG = 5.0  # s; stamps that trail by more are on another clock
_AHEAD = 0.05  # s by which a stamp may lead on the same clock
_CREEP = 0.002  # s a sweep by which another clock is followed as it falls behind
_STEADILY = 0.5  # s for which sweeps must be late before that is a fault
_PROOFS = 3


class ScanClock:
    """`lag` is the latest sweep's age on arrival."""

    def __init__(self, tolerated: float) -> None:
        self.lag = 0.0
        self._tolerated = tolerated
        self._offset: float | None = None  # of another clock; 0 for the odometry's own
        self._transit = 0.0  # from stamp to arrival, of the last sweep that had no lag
        self._last_stamp = 0.0
        self._punctual = -math.inf
        self._proofs = 0

    def is_late(self, now: float, stamp: float, odometry_stamp: float | None) -> bool:
        """Take a sweep's stamp, and what the odometry would have stamped as it came."""
        advanced, self._last_stamp = stamp > self._last_stamp, stamp
        if odometry_stamp is None or not stamp:
            self.lag = 0.0
        elif advanced:
            self.lag = self._lag_of(odometry_stamp - stamp, now - stamp)
        elif self.lag <= self._tolerated:
            self.lag = 0.0
        if self.lag <= self._tolerated:
            self._punctual, self._proofs = now, 0
        return now - self._punctual > _STEADILY

    def weigh(self, fits_the_present: bool) -> None:
        """Take a late sweep that fits only the present motion, or only that of its stamp."""
        self._proofs = self._proofs + 1 if fits_the_present else 0
        if self._proofs >= _PROOFS:
            self._offset = (self._offset or 0.0) + self.lag

    def _lag_of(self, skew: float, transit: float) -> float:
        if self._offset is None:
            self._offset = 0.0 if -_AHEAD < skew < _LONGEST_LAG else skew
        lag = skew - self._offset
        if self._has_odometry_caught_up(skew, lag, transit):
            self._offset, lag = 0.0, skew
        elif not -1.0 < lag < _LONGEST_LAG:  # a clock was set
            self._offset, lag = (0.0, skew) if abs(skew) < self._tolerated else (skew, 0.0)
        elif self._offset:
            self._offset += min(max(lag, -_AHEAD), _CREEP)
        if lag <= 0:
            self._transit = transit
        return max(lag, 0.0)

    def _has_odometry_caught_up(self, skew: float, lag: float, transit: float) -> bool:
        """Odometry that is held up passes for a sensor's leading clock, and its recovery for lag.

        Then the stamps agree again, though the sweeps take no longer to come than they did.
        """
        return abs(skew) < self._tolerated < lag and transit < self._transit + self._tolerated / 2
