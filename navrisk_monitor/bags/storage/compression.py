"""Decompression that keeps what comes before a cut, where rosbags keeps nothing."""

import bz2
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any, BinaryIO

import lz4.frame  # type: ignore[import-untyped]

from navrisk_monitor.bags.storage.records import BagError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'
_OPENERS: dict[str, Callable[..., Any]] = {
    'zstd': zstd.open,
    'lz4': lz4.frame.open,
    'bz2': bz2.open,
}


def inflate(compression: str, data: bytes) -> bytes:
    """As much of `data` as can be decompressed."""
    return data if compression in ('', 'none') else b''.join(blocks(compression, BytesIO(data)))


def blocks(compression: str, source: BinaryIO) -> Iterator[bytes]:
    """Decompress a stream up to its end, or up to its first fault."""
    if compression not in _OPENERS:
        raise BagError(
            f'It is compressed with {compression[:20]!r}. Convert it to zstd, lz4 or none.'
        )
    with suppress(EOFError, OSError, RuntimeError, zstd.ZstdError):
        stream = _OPENERS[compression](source)
        while block := stream.read1(1 << 16):
            yield block
