"""Directions around the robot, in sectors of the base frame. A set of sectors is a bit mask."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from navrisk_monitor.core.samples import Array

COUNT = 120
WIDTH = math.tau / COUNT
ALL = (1 << COUNT) - 1
# Lidars put beams on whole and half degrees. No border lies there, so rounding moves no beam.
_OFFSET = 0.4571
DIRECTIONS = np.exp(1j * WIDTH * np.arange(COUNT))
_BEFORE, _AFTER = (np.roll(np.arange(COUNT), shift) for shift in (1, -1))


def sectors_of(angles: Array) -> Array:
    """The sector of each direction."""
    indices: Array = np.floor(angles / WIDTH + _OFFSET).astype(np.intp) % COUNT
    return indices


def wrapping(offsets: Array, yaw: Any) -> Array:
    """The sectors of points about an origin turned by 0 to 2 pi, plus multiples of COUNT."""
    places = np.arctan2(offsets.imag, offsets.real) * (1 / WIDTH) + (
        2 * COUNT + _OFFSET - yaw / WIDTH
    )
    indices: Array = places.astype(np.intp)
    return indices


def spread(values: Array, choose: np.ufunc) -> Array:
    """For each sector, the choice among its own value and its two neighbours'."""
    chosen: Array = choose(choose(values.take(_BEFORE), values.take(_AFTER)), values)
    return chosen


def widened(mask: int, count: int) -> int:
    """The mask with `count` more sectors at each of its edges."""
    for _ in range(count):
        mask |= (mask << 1 | mask >> 1 | mask << (COUNT - 1) | mask >> (COUNT - 1)) & ALL
    return mask


def narrowed(mask: int, count: int) -> int:
    """The mask with `count` fewer sectors at each of its edges."""
    return ALL & ~widened(ALL & ~mask, count)


@functools.lru_cache(256)
def bridged(mask: int, gap: int) -> int:
    """The mask with its gaps of up to `gap` sectors filled."""
    return narrowed(widened(mask, gap // 2), gap // 2)


def span(start: float, width: float) -> int:
    """The sectors from `start`, counter-clockwise over `width`."""
    first = math.floor(start / WIDTH + _OFFSET)
    count = min(math.floor((start + width) / WIDTH + _OFFSET) - first + 1, COUNT)
    bits = ((1 << count) - 1) << (first % COUNT)
    return (bits | bits >> COUNT) & ALL


def share_seen(view: int, bearing: float, width: float) -> float:
    """How much of `width` about a bearing lies in a view."""
    if view == ALL:
        return 1.0
    wanted = span(bearing - width / 2, width)
    return (wanted & view).bit_count() / wanted.bit_count()


def to_mask(flags: Array) -> int:
    """One flag a sector, as a mask."""
    return int.from_bytes(np.packbits(flags, bitorder='little').tobytes(), 'little')


@functools.lru_cache(256)
def to_flags(mask: int) -> Array:
    """A mask, as one flag a sector. The array is shared, and not to be changed."""
    packed = np.frombuffer(mask.to_bytes(COUNT // 8, 'little'), np.uint8)
    return np.unpackbits(packed, bitorder='little').astype(bool)


def runs(flags: Array) -> Iterator[Array]:
    """The sectors of each unbroken stretch of set flags."""
    order = np.roll(np.arange(COUNT), -int(flags.argmin()))
    edges = np.flatnonzero(np.diff(flags[order], prepend=False, append=False))
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        yield order[start:end]
