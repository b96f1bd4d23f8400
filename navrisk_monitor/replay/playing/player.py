"""Feeds a bag to the node's own MessageAdapter, on the recorder's clock."""

import bisect
import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from navrisk_monitor.bags.bag import Bag
from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Sample
from navrisk_monitor.core.verdict import Verdict
from navrisk_monitor.replay.setup.selection import Inputs
from navrisk_monitor.sensing.adapter import MessageAdapter
from navrisk_monitor.sensing.kinds import BY_TYPE

TICK_RATE = 10  # Hz
_JUMP = 1e-3  # s by which the recorder's clock must leave the timeline to have jumped

Result = TypeVar('Result')
Listener = Callable[[bytes, float], Any]  # takes a message's data and its time


class Player(Generic[Result]):
    """One run through a bag. Its samples go to `take`, which may answer with a result."""

    def __init__(
        self,
        bag: Bag,
        inputs: Inputs,
        parameters: Parameters,
        take: Callable[[Sample], Result | None],
    ) -> None:
        self.adapter = MessageAdapter(parameters, take)
        self.adapter.localises = True
        self.seconds = 0.0  # the bag's length, once it has been played
        self.undecodable: Counter[str] = Counter()
        self._bag, self._inputs = bag, inputs
        self._clock = [(0.0, bag.start)]  # the recorder's in ns, at the start and after each jump
        self._follows_size = not parameters.gives_size()
        # These are latched, so a live node has them however late the recorder subscribed.
        for topic in inputs.tf_static:
            for _, message in reversed(topic.examples):
                self.adapter.on_tf(message, 0.0, True)

    def results(
        self,
        tick: Callable[[float], Result | None],
        others: Mapping[Topic, Listener] | None = None,
    ) -> Iterator[Result]:
        """One for every alert that the node would have published. `others` hear further topics."""
        adapter, inputs = self.adapter, self._inputs
        takers: dict[Topic | None, Callable[[Any, float], Result | None]] = {
            **{
                topic: functools.partial(adapter.on_reading, BY_TYPE[topic.type], name)
                for name, topic in inputs.sensors.items()
            },
            inputs.command: adapter.on_command,
            inputs.footprint if self._follows_size else None: adapter.on_footprint,
        }
        listeners = {x: self._decoding(x, take) for x, take in takers.items() if x}
        listeners |= {topic: self._plan_listener(topic) for topic in inputs.plans}
        listeners |= {**self._motion_listeners(), **(others or {})}
        ticks, now, recorded = 0, 0.0, self._bag.start
        for topic, now, recorded, data in self._bag.messages(listeners):
            while ticks / TICK_RATE < now:
                if result := tick(ticks / TICK_RATE):
                    yield result
                ticks += 1
            since, then = self._clock[-1]
            if abs((recorded - then) * 1e-9 - (now - since)) > _JUMP:
                self._clock.append((now, recorded))
            if result := listeners[topic](data, now):
                yield result
        self.seconds = now + self._bag.seconds_after(recorded)
        for count in range(ticks, int(self.seconds * TICK_RATE) + 1):
            if result := tick(count / TICK_RATE):
                yield result

    def along_the_drive(self, topic: Topic) -> Iterator[tuple[float, bytes]]:
        """The times and data of one topic, while only the robot's motion is made into samples."""
        listeners = self._motion_listeners()
        for source, now, _, data in self._bag.messages([*listeners, topic]):
            if source in listeners:
                listeners[source](data, now)
            else:
                yield now, data

    def recorded_time(self, verdict: Verdict) -> int:
        """The recorder's clock in ns at a verdict."""
        now, recorded = self._clock[bisect.bisect(self._clock, (verdict.time, math.inf)) - 1]
        return recorded + round((verdict.time - now) * 1e9)

    def _plan_listener(self, topic: Topic) -> Listener:
        def take(message: Any, now: float) -> None:
            self.adapter.on_plan(message, now)

        listen, wanted = self._decoding(topic, take), self.adapter.wants_plan
        return lambda data, now: listen(data, now) if wanted(topic.name, now) else None

    def _motion_listeners(self) -> dict[Topic, Listener]:
        adapter, inputs = self.adapter, self._inputs
        on_static = functools.partial(adapter.on_tf, static=True)
        listeners = {topic: self._decoding(topic, on_static) for topic in inputs.tf_static}
        listeners |= {topic: self._tf_listener(topic) for topic in inputs.tf}
        if inputs.odometry:
            listeners[inputs.odometry] = self._decoding(inputs.odometry, adapter.on_odometry)
        return listeners

    def _tf_listener(self, topic: Topic) -> Listener:
        listen = self._decoding(topic, functools.partial(self.adapter.on_tf, static=False))
        return lambda data, now: listen(data, now) if self.adapter.wants_tf(data, now) else None

    def _decoding(self, topic: Topic, take: Callable[[Any, float], Result | None]) -> Listener:
        decode = decoder_of(topic.channel)

        def listen(data: bytes, now: float) -> Result | None:
            message = decode(data)
            if message is None:
                self.undecodable[topic.name] += 1
                return None
            return take(message, now)

        return listen
