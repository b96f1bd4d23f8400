"""What one walk over a bag learns of a topic, in memory that does not grow with the bag."""

from functools import cached_property
from typing import Any

import numpy as np

from navrisk_monitor.bags.decoding import RANGE, SCAN, TF, decoder_of
from navrisk_monitor.bags.storage.compression import ZSTD_MAGIC, inflate
from navrisk_monitor.bags.storage.records import Channel
from navrisk_monitor.sensing.transforms import frame_name

RESET = 10**9  # ns; a sensor's messages going back further than this mean a clock reset
_SPREAD = 64  # messages kept from all over the bag, at least; and at most twice that
_HEAD = 8  # first messages that are kept
_HEADS = {TF: 400, RANGE: 200, SCAN: 24}  # many publishers may share these, and each may be slow
_ROOM = 1 << 23  # bytes for the first messages, and again for the others; large ones fill it
_FEWEST = 2  # kept from all over the bag, however large


class Topic:
    """A topic's counts, gaps and example messages. Times are in ns on the recorder's clock."""

    def __init__(self, channel: Channel, time: int, sampled: bool) -> None:
        self.channel = channel
        self.name = channel.topic
        self.type = channel.type
        self.sampled = sampled  # whether it has `examples`
        self.count = 0
        self.first = self.last = time
        self.longest_gap = self.longest_step_back = 0
        self._head: list[tuple[int, bytes]] = []
        self._head_size = _HEADS.get(channel.type, _HEAD)
        self._spread: list[tuple[int, bytes]] = []
        self._spread_stride = 1
        self._gaps: list[int] = []
        self._gap_stride = 1

    def add(self, time: int, data: bytes) -> None:
        """Take the next message in the file. Its data matters only if `keeps_next`."""
        gap, self.last = time - self.last, time
        if gap > self.longest_gap:
            self.longest_gap = gap
        elif -gap > self.longest_step_back:
            self.longest_step_back = -gap
        if self.keeps_next:
            self._keep(time, unpacked(data))
        self.count += 1
        if self.count % self._gap_stride == 0 and self.count > 1:
            self._gaps.append(gap)
            if len(self._gaps) == 2 * _SPREAD:
                del self._gaps[::2]
                self._gap_stride *= 2

    @property
    def keeps_next(self) -> bool:
        """Whether the next message becomes an example."""
        due = self.count < self._head_size or (self.count + 1) % self._spread_stride == 0
        return self.sampled and due

    @property
    def rate(self) -> float:
        """Messages a second."""
        span = self.last - self.first
        if self.longest_step_back > RESET:
            span = self._span_at_its_pace()
        return (self.count - 1) / span * 1e9 if span > 0 else 0.0

    @property
    def seconds(self) -> float:
        """About how long it was recorded. Outages and jumps of the clock do not count."""
        return min(self._span_at_its_pace(), self.last - self.first) / 1e9

    @property
    def usual_gap(self) -> float:
        """Seconds that few gaps exceed. Outages are too rare to move it, and bursts do not."""
        return sorted(self._gaps)[len(self._gaps) * 4 // 5] / 1e9 if len(self._gaps) > 5 else 0.0

    @cached_property
    def examples(self) -> list[tuple[int, Any]]:
        """The first messages and others from all over the bag, decoded, with their times."""
        decode = decoder_of(self.channel)
        kept = dict.fromkeys(self._head + self._spread)
        decoded = ((time, decode(data)) for time, data in kept)
        return [(time, message) for time, message in decoded if message is not None]

    @property
    def frame(self) -> str:
        """The frame of a stamped topic that has examples."""
        return frame_name(self.examples[-1][1].header.frame_id)

    @property
    def frames(self) -> list[str]:
        """All its frames, as far as the examples show them."""
        return list(dict.fromkeys(frame_name(x.header.frame_id) for _, x in self.examples))

    def _span_at_its_pace(self) -> int:
        """The ns that its messages would take at their median gap."""
        return int(np.median(self._gaps or [0])) * (self.count - 1)

    def _keep(self, time: int, data: bytes) -> None:
        if self.count < self._head_size:
            self._head.append((time, data))
            if _size(self._head) >= _ROOM:
                self._head_size = self.count
        if self.count and (self.count + 1) % self._spread_stride == 0:
            self._spread.append((time, data))
            kept = len(self._spread)
            full = kept == 2 * _SPREAD or (kept >= 2 * _FEWEST and _size(self._spread) > _ROOM)
            if full and kept % 2 == 0:  # halving an odd number would drop the newest
                del self._spread[::2]
                self._spread_stride *= 2


def _size(examples: list[tuple[int, bytes]]) -> int:
    return sum(len(data) for _, data in examples)


def unpacked(data: bytes) -> bytes:
    """A message of a bag that may be compressed by message. No CDR starts as zstd does."""
    return inflate('zstd', data) if data[:4] == ZSTD_MAGIC else data
