"""The commands that a late base has been sent, and has not yet obeyed."""

from collections import deque

from navrisk_monitor.core.samples import Command, Velocity

_SLICE = 0.1  # s
_LATE = 0.31  # s of reaction time; a quicker base has too little on its way to matter
_OURS = 0.08  # s of the reaction time that pass before a command is sent
_LONGEST = 5.0  # s, as `reaction_time` is at most


class InFlight:
    """Times are on the receiver's clock."""

    def __init__(self) -> None:
        self._sent: deque[Command] = deque()

    def add(self, command: Command) -> None:
        """Note what the base is told from now on."""
        sent = self._sent
        if sent and command.time < sent[-1].time:
            sent.clear()
        sent.append(command)
        while len(sent) > 1 and sent[1].time < command.time - _LONGEST:
            sent.popleft()

    def slices(
        self, now: float, reaction_time: float, before: Velocity
    ) -> list[tuple[float, Velocity]]:
        """As durations and commands, the oldest first. `before` precedes all that was sent."""
        latency = reaction_time - _OURS
        count = round(latency / _SLICE) if reaction_time > _LATE else 0
        slices, earlier = [], reversed(self._sent)
        command = next(earlier, None)
        for index in range(count):
            while command and command.time > now - latency * (index + 0.5) / count:
                command = next(earlier, None)
            slices.append((latency / count, command.velocity if command else before))
        return slices[::-1]
