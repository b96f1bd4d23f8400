"""Plays recorded samples to a monitor, with the ticks that a node's timer would give."""

from collections.abc import Iterable, Iterator

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Sample

_PHASE = 1e-3  # s, so that samples on the 0.1 s grid precede their tick


def play(monitor: Monitor, samples: Iterable[Sample]) -> Iterator[Assessment]:
    """Yield each assessment. The samples come in the order of their arrival."""
    ticks = None
    for sample in samples:
        if ticks is None:
            ticks = int(sample.time // STEP)
        while (now := ticks * STEP + _PHASE) < sample.time:
            ticks += 1
            if assessment := monitor.tick(now):
                yield assessment
        if assessment := monitor.update(sample):
            yield assessment
