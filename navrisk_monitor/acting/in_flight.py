"""The commands that a late base has been sent, and has not yet obeyed."""

import math
from collections import deque

from navrisk_monitor.core.samples import DRIVING_SPEED, Command, Velocity

_SLICE = 0.1  # s for which one command is taken to hold
_LATE = 0.31  # s of reaction time; a quicker base has too little on its way to matter
_OURS = 0.08  # s of the reaction time that pass before a command is sent
_LONGEST = 5.0  # s, as `reaction_time` is at most
_SETTING_OFF = 0.1  # m/s, which any base answers
_SWITCHED_OFF = 2.0  # s without an answer
_MEASURING = 1.0  # s of motion, after which the monitor knows the latency


class InFlight:
    """A log of the commands sent, with their times on the receiver's clock."""

    def __init__(self) -> None:
        self._sent: deque[Command] = deque()
        self._asked = self._answered = math.inf  # when it was first told to drive, and first did

    def add(self, command: Command) -> None:
        """Note what the base is told from now on."""
        sent = self._sent
        if sent and command.time < sent[-1].time:
            sent.clear()
        sent.append(command)
        if abs(command.velocity.linear) > _SETTING_OFF:
            self._asked = min(self._asked, command.time)
        while len(sent) > 1 and sent[1].time < command.time - _LONGEST:
            sent.popleft()

    def reaction_time(self, now: float, measured: Velocity) -> float:
        """A lower bound on it, for the first set-off, before the monitor has measured any."""
        if abs(measured.linear) > DRIVING_SPEED:
            self._answered = min(self._answered, now)
        waited = min(now, self._answered) - self._asked
        return waited if waited < _SWITCHED_OFF and now < self._answered + _MEASURING else 0.0

    def slices(
        self, now: float, reaction_time: float, before: Velocity
    ) -> list[tuple[float, Velocity]]:
        """The commands yet to be obeyed, with durations, oldest first. `before` preceded all."""
        latency = reaction_time - _OURS
        count = round(latency / _SLICE) if reaction_time > _LATE else 0
        slices, earlier = [], reversed(self._sent)
        command = next(earlier, None)
        for index in range(count):
            while command and command.time > now - latency * (index + 0.5) / count:
                command = next(earlier, None)
            slices.append((latency / count, command.velocity if command else before))
        return slices[::-1]
