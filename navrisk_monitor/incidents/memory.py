"""Keeps the last messages, and gathers those around a trigger into an incident."""

import math
import time
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

BEFORE, AFTER = 15.0, 5.0  # s that are kept about a trigger
LONGEST = 60.0  # s from an incident's first trigger, within which later ones join it
MOST_BYTES = 200_000_000
_OVERHEAD = 150  # bytes of memory that a message takes beside its data
_JUMP_BACK = 0.5  # s; a clock that goes back further has been reset


class Message(NamedTuple):
    """One message, serialized as CDR. `time` is its arrival on the node's clock."""

    time: float
    topic: str
    type: str
    data: bytes


class Trigger(NamedTuple):
    """Why an incident is saved."""

    time: float
    reason: str
    message: str


@dataclass
class Incident:
    """The messages about some triggers. `began` is wall time, as the node's may be simulated."""

    messages: list[Message]
    triggers: list[Trigger]
    size: int
    began: float = field(default_factory=time.time)
    files: dict[str, bytes] = field(default_factory=dict)  # that go beside its bag

    @property
    def name(self) -> str:
        """Its folder's name, from its time and its first reason."""
        moment = time.strftime('%Y-%m-%d_%H-%M-%SZ', time.gmtime(self.began))
        return f'{moment}_{self.triggers[0].reason}'


class Memory:
    """The last 15 s of messages, or less where an incident would outgrow `most_bytes`."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self.open: Incident | None = None
        self._most_bytes, self._size = most_bytes, 0
        self._recent: deque[Message] = deque()
        self._latched: dict[Hashable, Message] = {}
        self._now = -math.inf

    def keep(self, message: Message) -> None:
        """Take the next message."""
        recent, size = self._recent, len(message.data) + _OVERHEAD
        if message.time < self._now - _JUMP_BACK:
            recent.clear()
            self._size = 0
        self._now = message.time
        recent.append(message)
        self._size += size
        most = self._most_bytes * BEFORE / (BEFORE + AFTER)
        while recent and (recent[0].time < message.time - BEFORE or self._size > most):
            self._size -= len(recent.popleft().data) + _OVERHEAD
        if self.open and not self.is_over(message.time):
            self.open.messages.append(message)
            self.open.size += size

    def latch(self, key: Hashable, message: Message) -> None:
        """Take one that opens every incident, in place of the last with that key."""
        self._latched.pop(key, None)
        self._latched[key] = message
        if self.open:
            self.open.messages.append(message)

    def trigger(self, trigger: Trigger) -> bool:
        """Returns whether it opens an incident, and does not join the open one."""
        if self.open:
            self.open.triggers.append(trigger)
            return False
        recent = [x for x in self._recent if 0 <= trigger.time - x.time <= BEFORE]
        start = recent[0].time if recent else trigger.time
        latched = [x._replace(time=start) for x in self._latched.values()]
        self.open = Incident(latched + recent, [trigger], self._size)
        return True

    def is_over(self, now: float) -> bool:
        """Whether the open incident takes no more."""
        if not self.open:
            return False
        first, last = self.open.triggers[0].time, self.open.triggers[-1].time
        ended = not last - _JUMP_BACK <= now <= min(last, first + LONGEST) + AFTER
        return ended or self.open.size > self._most_bytes
