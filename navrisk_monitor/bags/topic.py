"""What one walk over a bag learns of a topic, in memory that does not grow with the bag."""

from functools import cached_property
from typing import Any

import numpy as np

from navrisk_monitor.bags.decoding import TF, decoder_of
from navrisk_monitor.bags.storage.compression import ZSTD_MAGIC, inflate
from navrisk_monitor.bags.storage.records import Channel
from navrisk_monitor.sensing.transforms import frame_name

_SPREAD = 64  # messages kept from all over the bag, at least; and at most twice that
_HEAD = 8
_TF_HEAD = 400  # many publishers share tf, and each may be slow


class Topic:
    """Times are in ns on the recorder's clock, except where named otherwise."""

    def __init__(self, channel: Channel, time: int, sampled: bool) -> None:
        self.channel = channel
        self.name = channel.topic
        self.type = channel.type
        self.sampled = sampled  # whether it has `examples`
        self.count = 0
        self.first = self.last = time
        self.longest_gap = self.longest_step_back = 0
        self._head: list[tuple[int, bytes]] = []
        self._head_size = _TF_HEAD if channel.type == TF else _HEAD
        self._spread: list[tuple[int, bytes]] = []
        self._gaps: list[int] = []
        self._stride = 1

    def add(self, time: int, data: bytes) -> None:
        """Take the next message in the file."""
        gap, self.last = time - self.last, time
        if gap > self.longest_gap:
            self.longest_gap = gap
        elif -gap > self.longest_step_back:
            self.longest_step_back = -gap
        self.count += 1
        if self.sampled and self.count <= self._head_size:
            self._head.append((time, data))
        if self.count % self._stride == 0 and self.count > 1:
            self._gaps.append(gap)
            self._spread.append((time, data if self.sampled else b''))
            if len(self._gaps) == 2 * _SPREAD:
                del self._gaps[::2], self._spread[::2]
                self._stride *= 2

    @property
    def rate(self) -> float:
        """Messages a second."""
        span = self.last - self.first
        if self.longest_step_back > 10**9:
            span = int(np.median(self._gaps)) * (self.count - 1)
        return (self.count - 1) / span * 1e9 if span > 0 else 0.0

    @property
    def usual_gap(self) -> float:
        """Seconds that few gaps exceed. Outages are too rare to move it, and bursts do not."""
        return sorted(self._gaps)[len(self._gaps) * 4 // 5] / 1e9 if len(self._gaps) > 5 else 0.0

    @cached_property
    def examples(self) -> list[tuple[int, Any]]:
        """The first messages and others from all over the bag, decoded, with their times."""
        decode = decoder_of(self.channel)
        kept = dict.fromkeys(self._head + self._spread)
        decoded = ((time, decode(unpacked(data))) for time, data in kept)
        return [(time, message) for time, message in decoded if message is not None]

    @property
    def frame(self) -> str:
        """The frame of a stamped topic that has examples."""
        return frame_name(self.examples[-1][1].header.frame_id)


def unpacked(data: bytes) -> bytes:
    """A message of a bag that may be compressed by message. No CDR starts as zstd does."""
    return inflate('zstd', data) if data[:4] == ZSTD_MAGIC else data
