"""Feeds a bag to the node's own MessageAdapter, on the recorder's clock."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from navrisk_monitor.bags.bag import Bag
from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Sample
from navrisk_monitor.core.verdict import Verdict
from navrisk_monitor.replay.setup.selection import Inputs
from navrisk_monitor.sensing.adapter import MessageAdapter
from navrisk_monitor.sensing.kinds import BY_TYPE

TICK_RATE = 10  # Hz

Listener = Callable[[bytes, float], Assessment | None]  # takes a message's data and its time
Take = Callable[[Sample], Assessment | None]


class Player:
    """One run through a bag. Its samples go to `take`."""

    def __init__(self, bag: Bag, inputs: Inputs, parameters: Parameters, take: Take) -> None:
        self.adapter = MessageAdapter(parameters, take)
        self.adapter.localises = True
        self.seconds = 0.0  # the bag's length, once it has been played
        self.undecodable: Counter[str] = Counter()
        self._bag, self._inputs = bag, inputs
        self._clock = bag.start, 0.0
        self._follows_size = not parameters.gives_size()
        # These are latched, so a live node has them however late the recorder subscribed.
        for topic in inputs.tf_static:
            for _, message in reversed(topic.examples):
                self.adapter.on_tf(message, 0.0, True)

    def assessments(
        self,
        tick: Callable[[float], Assessment | None],
        others: Mapping[Topic, Listener] | None = None,
    ) -> Iterator[Assessment]:
        """One for every alert that the node would have published. `others` hear further topics."""
        adapter, inputs = self.adapter, self._inputs
        takers: dict[Topic | None, Callable[[Any, float], Assessment | None]] = {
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
                if assessment := tick(ticks / TICK_RATE):
                    yield assessment
                ticks += 1
            self._clock = recorded, now
            if assessment := listeners[topic](data, now):
                yield assessment
        self.seconds = now + self._bag.seconds_after(recorded)
        for count in range(ticks, int(self.seconds * TICK_RATE) + 1):
            if assessment := tick(count / TICK_RATE):
                yield assessment

    def along_the_drive(self, topics: Collection[Topic]) -> Iterator[tuple[Topic, float, bytes]]:
        """The messages of `topics`, while only the robot's motion is made into samples."""
        listeners = self._motion_listeners()
        for topic, now, _, data in self._bag.messages([*listeners, *topics]):
            if topic in listeners:
                listeners[topic](data, now)
            else:
                yield topic, now, data

    def recorded_time(self, verdict: Verdict) -> int:
        """The recorder's clock in ns at the latest verdict."""
        recorded, now = self._clock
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

    def _decoding(self, topic: Topic, take: Callable[[Any, float], Assessment | None]) -> Listener:
        decode = decoder_of(topic.channel)

        def listen(data: bytes, now: float) -> Assessment | None:
            message = decode(data)
            if message is None:
                self.undecodable[topic.name] += 1
                return None
            return take(message, now)

        return listen
