"""The places where events gather."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.replay.events.occurrences import KINDS, Occurrence
from navrisk_monitor.replay.report import wording

RADIUS = 1.0  # m
_MOST = 10
_CELL = RADIUS / 2


class HotSpot(NamedTuple):
    """The events within RADIUS of a centre."""

    centre: complex
    events: list[Occurrence]

    @property
    def robots(self) -> int:
        """How many had one there."""
        return len({x.robot for x in self.events})

    def described(self) -> str:
        """As '1 contact, 3 near misses'."""
        counts = Counter(x.kind for x in self.events)
        return wording.counted_events(counts, (x for x in KINDS if counts[x]))


def hot_spots(events: Sequence[Occurrence]) -> list[HotSpot]:
    """The spots of two events or more, the fullest first. The events must share one frame."""
    return sorted(_spots(events), key=lambda x: -len(x.events))


def _spots(events: Sequence[Occurrence]) -> Iterator[HotSpot]:
    places = np.array([complex(x.x, x.y) for x in events], complex)
    left = np.arange(len(events))
    around = np.add.outer([-1, 0, 1], [-1j, 0, 1j]).ravel()
    for _ in range(_MOST):
        if len(left) < 2:
            return
        cells = (places[left] / _CELL).round()
        blocks, counts = np.unique(np.add.outer(cells, around), return_counts=True)
        centre = places[left][np.abs(cells - blocks[counts.argmax()]) < 1.5].mean()
        near = np.abs(places[left] - centre) <= RADIUS
        if near.sum() < 2:
            return
        yield HotSpot(complex(places[left[near]].mean()), [events[x] for x in left[near]])
        left = left[~near]
