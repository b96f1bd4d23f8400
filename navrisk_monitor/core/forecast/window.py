"""The last ten steps of 0.1 s, whatever the sensors' rates."""

from collections import deque
from typing import NamedTuple

from navrisk_monitor.core.forecast.blockage import PlanWatch
from navrisk_monitor.core.forecast.persistence import Persistence
from navrisk_monitor.core.samples import Velocity

STEPS = 10
STEP = 0.1  # s
_SLACK = 0.0337  # s of jitter; no common sensor period ends on it


class Step(NamedTuple):
    """What is kept of a scene."""

    time: float
    wanted: Velocity
    gaps: list[float]  # the clearances that the measured arc led to expect, for rollouts' TIMES
    turns: dict[str, float]  # features that are mirrored with the threat's side
    summary: dict[str, float]  # and those that are not


class Window:
    """Until it has filled, its oldest step stands for those before."""

    def __init__(self) -> None:
        self._start(0)

    def _start(self, run: int) -> None:
        self._run = run
        self._steps: deque[Step] = deque()
        self.plan, self.course = PlanWatch(), Persistence()

    def push(self, step: Step) -> None:
        """Keep a step, unless it follows the last too closely."""
        if not self._steps or step.time - self._steps[-1].time > STEP - _SLACK:
            self._steps.append(step)

    def expire(self, now: float, run: int) -> None:
        """Drop the steps that have left the window; or all, after a break in the odometry."""
        if run != self._run:
            self._start(run)
        while self._steps and not 0 <= now - self._steps[0].time < STEPS * STEP + _SLACK:
            self._steps.popleft()

    def unrest(self, wanted: Velocity) -> tuple[float, float]:
        """By how much the wish for speed and for turn has gone to and fro. A held one has not."""
        speed = turn = 0.0
        for step in reversed(self._steps):
            speed += abs(wanted.linear - step.wanted.linear)
            turn += abs(wanted.angular - step.wanted.angular)
            wanted = step.wanted
        return speed, turn

    def before(self, now: float, steps: int) -> Step | None:
        """The scene that many steps ago."""
        for step in reversed(self._steps):
            if now - step.time > steps * STEP - _SLACK:
                return step
        return self._steps[0] if self._steps else None
