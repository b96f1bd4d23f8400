"""Samples sent at the pace at which they were made."""

import math
import time
from collections.abc import Callable, Iterable

from navrisk_monitor.core.samples import Sample
from navrisk_monitor.demo.robot import Robot
from navrisk_monitor.sim.episode import delayed


class Playback:
    """Sends samples whose time 0 is `start`, on the system clock. `send` may be replaced."""

    def __init__(self, robot: Robot, samples: Iterable[Sample]) -> None:
        self.start = time.time()
        self.send: Callable[[Sample], None] = robot.send
        self._robot = robot
        self._samples = iter(samples)

    def play(self, seconds: float = math.inf, until: Callable[[], object] = lambda: False) -> bool:
        """Go on for `seconds`, to the end, or `until` that holds. Returns whether it does."""
        deadline = time.monotonic() + seconds
        for sample in self._samples:
            self._robot.wait(self.start + sample.time - time.time())
            self.send(delayed(sample, self.start))
            if until():
                return True
            if time.monotonic() > deadline:
                break
        return False
