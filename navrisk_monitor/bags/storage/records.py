"""What the containers have in common."""

import bz2
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lz4.frame import LZ4FrameDecompressor  # type: ignore[import-untyped]

from navrisk_monitor.errors import NavriskError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    'zstd': zstd.ZstdDecompressor,
    'lz4': LZ4FrameDecompressor,
    'bz2': bz2.BZ2Decompressor,
}
_BLOCK = 1 << 16  # bytes


class BagError(NavriskError):
    """A bag cannot be replayed."""


class Channel(NamedTuple):
    """One topic with one type."""

    topic: str
    type: str  # as 'sensor_msgs/msg/LaserScan'
    encoding: str  # 'cdr' or 'ros1', if we are to decode it
    definition: str = ''


Record = tuple[Channel, int, bytes]  # the recorder's time is in ns
Wanted = Callable[[Channel], bool]


class Storage(ABC):
    """One file of a bag. `damaged` is known once it has been walked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged = False

    @abstractmethod
    def records(self, wanted: Wanted) -> Iterator[Record]:
        """Every readable message. The data of an unwanted one may be left out."""


def make_channel(topic: str, type_name: str, encoding: str, definition: str) -> Channel:
    """A channel with its names as ROS 2 spells them."""
    if type_name.count('/') == 1:
        type_name = type_name.replace('/', '/msg/')
    if type_name == 'tf/msg/tfMessage':
        type_name = 'tf2_msgs/msg/TFMessage'
    return Channel('/' + topic.strip('/'), type_name, encoding, definition)


def inflate(compression: str, data: bytes) -> bytes:
    """As much of `data` as can be decompressed."""
    if compression in ('', 'none'):
        return data
    blocks = (data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK))
    return b''.join(inflate_blocks(compression, blocks))


def inflate_blocks(compression: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress a stream up to its end, or up to its first fault."""
    if compression not in _DECOMPRESSORS:
        raise BagError(
            f'It is compressed with {compression[:20]!r}. Convert it to zstd, lz4 or none.'
        )
    decompressor = _DECOMPRESSORS[compression]()
    for block in blocks:
        while block:
            try:
                output = decompressor.decompress(block)
            except (zstd.ZstdError, RuntimeError, OSError):
                return
            yield output
            block = b''
            if decompressor.eof:
                block, decompressor = decompressor.unused_data, _DECOMPRESSORS[compression]()
