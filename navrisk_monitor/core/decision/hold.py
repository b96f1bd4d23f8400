"""Keeps the highest risk for a moment, so that levels do not flicker."""

from collections import deque

from navrisk_monitor.core.verdict import Verdict


class Hold:
    """A running maximum over time."""

    def __init__(self) -> None:
        self._falling: deque[Verdict] = deque()

    def update(self, verdict: Verdict, duration: float) -> Verdict:
        """The verdict with the highest risk of the last `duration` seconds."""
        while self._falling and self._falling[-1].risk <= verdict.risk:
            self._falling.pop()
        self._falling.append(verdict)
        while verdict.time - self._falling[0].time > duration:
            self._falling.popleft()
        return self._falling[0]
