"""Compares each input's stamps with the recorder's clock, and finds its pauses."""

import math
from collections.abc import Iterator, Mapping

from navrisk_monitor.bags.bag import Bag
from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.sensing.messages import stamp_of

_OFFSET = 1.0  # s; less may be the network
_JUMP_BACK = 0.5  # s; less may be messages out of order
_DRIFT = 0.1  # of the rate


def clock_faults(bag: Bag, timeouts: Mapping[Topic, float]) -> Iterator[str]:
    """A sentence for each stamped topic that has any. Topics with the same faults share one."""
    watches = {topic: _Watch(timeout) for topic, timeout in timeouts.items()}
    decoders = {topic: decoder_of(topic.channel) for topic in watches}
    for topic, now, recorded, data in bag.messages(watches):
        if message := decoders[topic](data):
            watches[topic].add(now, recorded / 1e9, stamp_of(message))
    names: dict[str, list[str]] = {}
    for topic, watch in watches.items():
        names.setdefault('; '.join(watch.faults()), []).append(topic.name)
    return (f'{", ".join(topics)}: {faults}.' for faults, topics in names.items() if faults)


class _Watch:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._count = self._zeros = self._repeats = self._jumps_back = self._pauses = 0
        self._longest_pause = (0.0, 0.0)  # its length and its start
        self._first = self._last = (math.nan, math.nan)  # the time and the stamp
        self._offset = math.inf

    def add(self, now: float, recorded: float, stamp: float) -> None:
        then, earlier = self._last
        self._count += 1
        self._zeros += not stamp
        self._repeats += stamp == earlier != 0
        self._jumps_back += 0 < stamp < earlier - _JUMP_BACK
        if now - then > self._timeout:
            self._pauses += 1
            self._longest_pause = max(self._longest_pause, (now - then, then))
        if stamp:
            self._offset = min(self._offset, recorded - stamp, key=abs)
        self._last = now, stamp
        if self._count == 1:
            self._first = self._last

    def faults(self) -> Iterator[str]:
        if _OFFSET < abs(self._offset) < math.inf:
            side = 'behind' if self._offset > 0 else 'ahead of'
            yield f"stamps are {_span(abs(self._offset))} {side} the recorder's clock"
        elapsed, stamped = (
            last - first for first, last in zip(self._first, self._last, strict=True)
        )
        steady = not (self._zeros or self._jumps_back) and elapsed > 5
        if steady and abs(stamped / elapsed - 1) > _DRIFT:
            yield f'stamps run at {stamped / elapsed:.2f} times its speed'
        for count, what in ((self._zeros, 'are zero'), (self._repeats, 'repeat')):
            if count:
                yield f'{math.ceil(100 * count / self._count)}% of stamps {what}'
        if self._jumps_back:
            yield f'stamps jump back {_times(self._jumps_back)}, which restarts the window'
        if self._pauses:
            length, start = self._longest_pause
            yield (
                f'silent past its timeout {_times(self._pauses)}, '
                f'at worst for {length:.1f} s from {start:.1f} s'
            )


def _span(seconds: float) -> str:
    for unit, size in (('years', 31_557_600), ('days', 86_400), ('h', 3600)):
        if seconds > 2 * size:
            return f'{seconds / size:.1f} {unit}'
    return f'{seconds:.1f} s'


def _times(count: int) -> str:
    return 'once' if count == 1 else f'{count} times'
