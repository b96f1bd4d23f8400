"""Turns the risk into a share of the robot's top speed.

Slowing lowers the risk, so a limit that followed the risk both ways would oscillate. This one
falls at once, stays while the risk is middling, and rises slowly only once the risk is low.
"""

import math

from navrisk_monitor.core.verdict import ERROR_RISK, Level, Verdict

SLOWING_RISK = 0.3  # above which the limit falls
LIFTING_RISK = 0.2  # under which it may rise
_DWELL = 0.5  # s of low risk before the limit rises
_RISE = 0.5  # of the top speed a second
_LONGEST_STEP = 0.25  # s that a gap between verdicts counts for


class Governor:
    """Keeps the speed limit as a `share` of the top speed, which is 1 while there is none."""

    def __init__(self) -> None:
        self.share = 1.0
        self._time = -math.inf
        self._calm = 0.0

    def update(self, verdict: Verdict, slowest: float, safe: float = math.inf) -> float:
        """Take a verdict, and the share that is `safe`. The share never falls under `slowest`."""
        elapsed, self._time = min(max(verdict.time - self._time, 0.0), _LONGEST_STEP), verdict.time
        risk = 1.0 if verdict.level is Level.STALE else verdict.risk
        self._calm = self._calm + elapsed if risk < LIFTING_RISK else 0.0
        if self._calm > _DWELL:
            self.share += _RISE * elapsed
        urgency = min(max((risk - SLOWING_RISK) / (ERROR_RISK - SLOWING_RISK), 0.0), 1.0)
        self.share = max(min(self.share, slowest**urgency, safe), slowest)
        return self.share
