"""Plays recorded samples to a monitor, with the ticks that a node's timer would give."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.intake import Observation
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Sample

Result = TypeVar('Result')

_PHASE = 1e-3  # s, so that samples on the 0.1 s grid precede their tick
_BATCH = 64  # observations; the arrays of many more would outgrow the processor's cache


def play(monitor: Monitor, samples: Iterable[Sample]) -> Iterator[Assessment]:
    """Yield each assessment. The samples come in the order of their arrival."""
    return assessed(monitor, ticked(samples, monitor.observe, monitor.observe_time))


def ticked(
    samples: Iterable[Sample],
    take: Callable[[Sample], Result | None],
    tick: Callable[[float], Result | None],
) -> Iterator[Result]:
    """What comes of each sample, and of the ticks between them."""
    ticks = None
    for sample in samples:
        if ticks is None:
            ticks = int(sample.time // STEP)
        while (now := ticks * STEP + _PHASE) < sample.time:
            ticks += 1
            if result := tick(now):
                yield result
        if result := take(sample):
            yield result


def assessed(monitor: Monitor, observations: Iterator[Observation]) -> Iterator[Assessment]:
    """One for each observation. It reads some seconds ahead."""
    while batch := list(islice(observations, _BATCH)):
        yield from monitor.assess(batch)


def in_step(
    assessments: Iterable[Assessment], samples: deque[Sample], listen: Callable[[Sample], None]
) -> Iterator[Assessment]:
    """Before each assessment, move the samples that led up to it from the queue to `listen`."""
    for assessment in assessments:
        while samples and samples[0].time <= assessment.verdict.time:
            listen(samples.popleft())
        yield assessment
