"""Plays recorded samples to a monitor, with the ticks that a node's timer would give."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Sample

Result_co = TypeVar('Result_co', covariant=True)
_PHASE = 1e-3  # s, so that samples on the 0.1 s grid precede their tick


class Listener(Protocol[Result_co]):
    """A Monitor or an Observer."""

    def update(self, sample: Sample) -> Result_co | None:
        """Take one sample."""

    def tick(self, now: float) -> Result_co | None:
        """Let time pass."""


def play(
    listener: Listener[Result_co], samples: Iterable[Sample]
) -> Iterator[tuple[float, Result_co]]:
    """Yield each result with its time. The samples come in the order of their arrival."""
    ticks = None
    for sample in samples:
        if ticks is None:
            ticks = int(sample.time // STEP)
        while (now := ticks * STEP + _PHASE) < sample.time:
            ticks += 1
            if (result := listener.tick(now)) is not None:
                yield now, result
        if (result := listener.update(sample)) is not None:
            yield sample.time, result
