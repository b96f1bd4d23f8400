"""MCAP files: records of an opcode, a length and a body, some of them packed in chunks."""

import struct
import zlib
from collections.abc import Iterator

from navrisk_monitor.bags.storage.records import (
    Channel,
    Record,
    Storage,
    Wanted,
    inflate,
    make_channel,
)

MAGIC = b'\x89MCAP0\r\n'
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 2, 3, 4, 5, 6, 15
_PREFIX = struct.Struct('<BQ')
_MESSAGE_HEAD = struct.Struct('<H4xQ8x')  # channel and log time
_CHUNK_HEAD = struct.Struct('<16xQI')  # size and checksum, once decompressed


class McapStorage(Storage):
    """Needs no summary section."""

    def records(self, wanted: Wanted) -> Iterator[Record]:
        schemas: dict[bytes, tuple[str, str]] = {}
        channels: dict[int, Channel] = {}
        for block in self._blocks():
            try:
                yield from _messages(block, schemas, channels)
            except (struct.error, KeyError):
                self.damaged = True

    def _blocks(self) -> Iterator[bytes]:
        """Runs of schema, channel and message records."""
        size = self.path.stat().st_size
        with self.path.open('rb') as file:
            file.seek(len(MAGIC))
            while len(prefix := file.read(_PREFIX.size)) == _PREFIX.size and prefix[0]:
                opcode, length = _PREFIX.unpack(prefix)
                if opcode in (_DATA_END, _FOOTER):
                    return
                if opcode == _CHUNK:
                    yield self._unpack_chunk(file.read(min(length, size)))
                elif file.tell() + length > size:
                    break
                elif opcode in (_SCHEMA, _CHANNEL, _MESSAGE):
                    yield prefix + file.read(length)
                else:
                    file.seek(length, 1)
        self.damaged = True

    def _unpack_chunk(self, body: bytes) -> bytes:
        try:
            size, checksum = _CHUNK_HEAD.unpack_from(body)
            (compression,), start = _strings(body, _CHUNK_HEAD.size, 1)
            (length,) = struct.unpack_from('<Q', body, start)
        except struct.error:
            size, block = -1, b''
        else:
            block = inflate(compression, body[start + 8 : start + 8 + length]) if size else b''
        if len(block) != size:
            self.damaged = True
        elif checksum and zlib.crc32(block) != checksum:
            self.damaged = True
            return b''
        return block


def _messages(
    block: bytes, schemas: dict[bytes, tuple[str, str]], channels: dict[int, Channel]
) -> Iterator[Record]:
    end = 0
    while end < len(block):
        opcode, length = _PREFIX.unpack_from(block, end)
        start = end + _PREFIX.size
        end = start + length
        if not opcode or end > len(block):
            raise struct.error('The record is cut.')
        if opcode == _MESSAGE:
            key, time = _MESSAGE_HEAD.unpack_from(block, start)
            yield channels[key], time, block[start + _MESSAGE_HEAD.size : end]
        elif opcode == _SCHEMA:
            (name, _, definition), _ = _strings(block, start + 2, 3)
            schemas[block[start : start + 2]] = name, definition
        elif opcode == _CHANNEL:
            key, schema = struct.unpack_from('<H2s', block, start)
            (topic, encoding), _ = _strings(block, start + 4, 2)
            name, definition = schemas.get(schema, ('', ''))
            channels[key] = make_channel(topic, name, encoding, definition)


def _strings(data: bytes, offset: int, count: int) -> tuple[list[str], int]:
    strings = []
    for _ in range(count):
        (length,) = struct.unpack_from('<I', data, offset)
        (text,) = struct.unpack_from(f'{length}s', data, offset + 4)
        strings.append(text.decode(errors='replace'))
        offset += 4 + length
    return strings, offset
