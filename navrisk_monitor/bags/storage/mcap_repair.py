"""Unpacks what is left of an MCAP file into one that needs no index."""

import struct
import zlib
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.storage_mcap import read_bytes

from navrisk_monitor.bags.storage.compression import inflate

MAGIC = b'\x89MCAP0\r\n'
_HEADER, _FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 1, 2, 3, 4, 5, 6, 15
_PREFIX = struct.Struct('<BQ')  # a record's opcode and length
_CHUNK_HEAD = struct.Struct('<QQQI')  # earliest and latest time, unpacked size, checksum
_MESSAGE_HEAD = 22  # bytes


def repair(path: Path, target: Path) -> bool:
    """Copy what is readable to `target`. Returns whether nothing was lost."""
    with path.open('rb') as source, target.open('wb') as copy:
        source.seek(len(MAGIC))
        copy.write(MAGIC + _record(_HEADER, b'', b'ros2', b''))
        whole = _copy(source, path.stat().st_size, copy)
        copy.write(_record(_FOOTER, bytes(20)) + MAGIC)
    return whole


def _copy(source: BinaryIO, size: int, target: BinaryIO, chunk: bool = False) -> bool:
    """Copy the whole records of a file or a chunk, and say whether there were no others."""
    whole = True
    try:
        while prefix := source.read(_PREFIX.size):
            opcode, length = _PREFIX.unpack(prefix)
            if opcode in (_DATA_END, _FOOTER):
                return whole and not chunk
            body = source.read(min(length, size))
            if opcode == _CHUNK:
                whole &= _copy_chunk(BytesIO(body), target)
            elif not opcode or len(body) < length:
                return False
            elif opcode == _MESSAGE and length >= _MESSAGE_HEAD:
                target.write(prefix + body)
            elif opcode == _SCHEMA:  # rosbags refuses other encodings, such as Jazzy's 'unknown'
                name, _, definition = _strings(BytesIO(body[2:]), 3)
                target.write(_record(opcode, body[:2], name, b'ros2msg', definition))
            elif opcode == _CHANNEL:
                target.write(_record(opcode, body[:4], *_strings(BytesIO(body[4:]), 2), b''))
    except (struct.error, ReaderError):
        return False
    return whole and chunk


def _copy_chunk(body: BinaryIO, target: BinaryIO) -> bool:
    try:
        _, _, size, checksum = _CHUNK_HEAD.unpack(body.read(_CHUNK_HEAD.size))
        compression = read_bytes(body).decode(errors='replace')
    except (struct.error, ReaderError):
        return False
    block = inflate(compression, body.read()[8:])
    if len(block) == size and checksum and zlib.crc32(block) != checksum:
        return False
    whole = _copy(BytesIO(block), len(block), kept := BytesIO(), chunk=True)
    head = _CHUNK_HEAD.pack(0, 2**63, kept.tell(), 0) + struct.pack('<IQ', 0, kept.tell())
    target.write(_record(_CHUNK, head + kept.getvalue()))
    return whole and len(block) == size


def _strings(body: BinaryIO, count: int) -> list[bytes]:
    return [read_bytes(body).decode(errors='replace').encode() for _ in range(count)]


def _record(opcode: int, head: bytes, *strings: bytes) -> bytes:
    body = head + b''.join(struct.pack('<I', len(text)) + text for text in strings)
    return _PREFIX.pack(opcode, len(body)) + body
