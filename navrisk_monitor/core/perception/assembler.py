"""Joins the messages that make up one sweep: its segments, or its several echoes."""

import math
import statistics
from collections import deque

import numpy as np

from navrisk_monitor.core.perception.beams import MAX_BEAMS, flaw_of
from navrisk_monitor.core.samples import Scan

_SAME_MOMENT = 0.002  # s between the stamps of two echoes
_TOGETHER = 0.03  # s between their arrivals
_LONGEST_SWEEP = 0.5  # s
_SEGMENT = 1.7  # rad; a first message that is narrower may be part of more
_MOST_PARTS = 400


class Assembler:
    """A sweep is whole once it has as many messages as those before it had."""

    def __init__(self) -> None:
        self._parts: list[Scan] = []
        self._counts: deque[int] = deque(maxlen=3)
        self._given = False

    def take(self, scan: Scan) -> Scan | None:
        """The sweep that this message completes, if any."""
        overdue = None
        if self._parts and not self._belongs(scan):
            overdue = None if self._given else self._parts
            self._counts.append(len(self._parts))
            self._parts, self._given = [], False
        self._parts.append(scan)
        if self._counts:
            whole = len(self._parts) >= statistics.median_high(self._counts)
        else:
            whole = not _width(scan) < _SEGMENT
        if whole and not self._given:
            self._given = True
            return _joined(self._parts)
        return _joined(overdue) if overdue else None

    def _belongs(self, scan: Scan) -> bool:
        first, last = self._parts[0], self._parts[-1]
        if scan.time - first.time > _LONGEST_SWEEP or len(self._parts) >= _MOST_PARTS:
            return False
        apart = scan.stamp - last.stamp if scan.stamp else scan.time - last.time
        if abs(apart) < _SAME_MOMENT and scan.time - last.time < _TOGETHER:
            return not (flaw_of(scan) or flaw_of(last))
        if _width(last) > 1.5 * math.pi or flaw_of(scan) or flaw_of(last):
            return False
        return all(
            abs(math.remainder(_middle(scan) - _middle(part), math.tau))
            > 0.55 * max(_width(part), _width(scan))
            for part in self._parts
        )


def _width(scan: Scan) -> float:
    return abs(scan.angle_increment) * len(scan.ranges)


def _middle(scan: Scan) -> float:
    return scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1) / 2


def _joined(parts: list[Scan]) -> Scan:
    """One scan with each beam's nearest return, and NaN for the beams that no part has."""
    first, last = parts[0], parts[-1]
    if len(parts) == 1:
        return first
    step = max(abs(first.angle_increment), math.tau / MAX_BEAMS)
    count = round(math.tau / step)
    ranges, present = np.full(count, np.nan, np.float32), np.zeros(count, bool)
    for part in parts:
        angles = part.angle_min + part.angle_increment * np.arange(len(part.ranges))
        beams = np.rint((angles - first.angle_min) / step).astype(np.intp) % count
        old, new = ranges[beams], part.ranges
        is_return = (new >= max(part.range_min, 1e-3)) | (new == -np.inf)
        was_return = (old >= max(part.range_min, 1e-3)) | (old == -np.inf)
        ranges[beams] = np.where(was_return & ~(is_return & (new < old)), old, new)
        present[beams] = True
    # The sweep starts after its widest gap.
    known = np.flatnonzero(present)
    gaps = np.diff(known, prepend=known[-1] - count)
    start, length = int(known[gaps.argmax()]), count + 1 - int(gaps.max())
    return last._replace(
        ranges=np.roll(ranges, -start)[:length],
        angle_min=math.remainder(first.angle_min + start * step, math.tau),
        angle_increment=step,
        stamp=(first.stamp + last.stamp) / 2,
    )
