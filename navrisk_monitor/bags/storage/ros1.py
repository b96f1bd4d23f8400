"""ROS 1 bags, format 2.0: records of named header fields and data, most packed in chunks."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from navrisk_monitor.bags.storage.records import (
    BagError,
    Channel,
    Record,
    Storage,
    Wanted,
    inflate,
    make_channel,
)

MAGIC = b'#ROSBAG V2.0\n'
_MESSAGE, _CHUNK, _CONNECTION = b'\x02', b'\x05', b'\x07'
_LENGTH = struct.Struct('<I')
_TIME = struct.Struct('<II')
_LONGEST_HEADER = 1 << 20  # bytes; anything longer is damage
_LONGEST_OPEN_CHUNK = 1 << 26


class Ros1Storage(Storage):
    """Needs no index, so a .bag.active is read as it is."""

    def records(self, wanted: Wanted) -> Iterator[Record]:
        with self.path.open('rb') as file:
            file.seek(len(MAGIC))
            try:
                header, length = _read_header(file)
                if header.get(b'encryptor'):
                    raise BagError('It is encrypted. Run rosbag decrypt on it first.')
                file.seek(length, 1)
                (index_start,) = struct.unpack('<Q', header[b'index_pos'])
            except (struct.error, KeyError):
                self.damaged = True
                return
            size = self.path.stat().st_size
            self.damaged |= not 0 < index_start <= size
            yield from self._walk(file, min(index_start or size, size), {})

    def _walk(self, file: BinaryIO, end: int, channels: dict[bytes, Channel]) -> Iterator[Record]:
        try:
            while file.tell() < end:
                header, length = _read_header(file)
                kind = header[b'op']
                if kind == _CHUNK:
                    compression = header[b'compression'].decode(errors='replace')
                    # The recorder fills in a chunk's length only when it closes the chunk.
                    block = inflate(compression, file.read(min(length or _LONGEST_OPEN_CHUNK, end)))
                    self.damaged |= _LENGTH.pack(len(block)) != header[b'size']
                    yield from self._walk(io.BytesIO(block), len(block), channels)
                    continue
                if len(data := file.read(min(length, end))) < length:
                    raise struct.error('The record is cut.')
                if kind == _MESSAGE:
                    seconds, nanoseconds = _TIME.unpack(header[b'time'])
                    yield channels[header[b'conn']], seconds * 10**9 + nanoseconds, data
                elif kind == _CONNECTION:
                    fields = _fields(data)
                    texts = header[b'topic'], fields[b'type'], fields[b'message_definition']
                    topic, name, definition = (text.decode(errors='replace') for text in texts)
                    channels[header[b'conn']] = make_channel(topic, name, 'ros1', definition)
        except (struct.error, KeyError):
            self.damaged = True


def _read_header(file: BinaryIO) -> tuple[dict[bytes, bytes], int]:
    """A record's fields, and the length of its data."""
    (length,) = _LENGTH.unpack(file.read(4))
    header = _fields(file.read(min(length, _LONGEST_HEADER)))
    return header, _LENGTH.unpack(file.read(4))[0]


def _fields(data: bytes) -> dict[bytes, bytes]:
    fields, end = {}, 0
    while end < len(data):
        start = end + 4
        end = start + _LENGTH.unpack_from(data, end)[0]
        name, _, value = data[start:end].partition(b'=')
        fields[name] = value
    return fields
