"""Decides when a verdict is due."""

import math

from navrisk_monitor.core.verdict import Fault

MAX_RATE = 20.0  # verdicts a second
_BURST = 8.0  # verdicts; scans that Wi-Fi held back are all judged, so the newest one is
_TICKED_PERIOD = 0.083  # s, so that a jittery 10 Hz tick never skips one
_STALE_PERIOD = 0.183  # s, likewise for every other tick
_WHOLE = 0.99  # of a verdict's credit, allowing for rounding


class Pacing:
    """`fault` is the one that was last reported, until a verdict follows it."""

    def __init__(self) -> None:
        self.fault: Fault | None = None
        self._spoke = self._credited = -math.inf
        self._credit = 1.0

    def admits_sweep(self, now: float) -> bool:
        """Whether a sweep that comes now is to be judged."""
        earned = max(now - self._credited, 0.0) * MAX_RATE
        self._credit = 1.0 if self.fault else min(self._credit + earned, _BURST)
        self._credited = now
        return self._credit >= _WHOLE

    def admits_tick(self, now: float) -> bool:
        """Whether a robot with no sweeping sensor is due a verdict."""
        return now - self._spoke > _TICKED_PERIOD

    def admits_fault(self, fault: Fault, now: float) -> bool:
        """Whether this fault is new, or due to be repeated. If so, it counts as reported."""
        known = self.fault is not None and self.fault.reason is fault.reason
        if known and now - self._spoke < _STALE_PERIOD:
            return False
        self.fault, self._spoke = fault, now
        return True

    def judged(self, now: float, on_sweep: bool) -> None:
        """Count a verdict."""
        self.fault, self._spoke = None, now
        self._credit -= on_sweep
