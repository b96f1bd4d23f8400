"""Takes the messages from the pages of a cut sqlite3 file, which SQL cannot reach.

A table is a tree whose inner pages are written after its leaves, so a cut can leave every
surviving leaf without a parent. The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_HEADER = struct.Struct('>16xH2xB7xI')  # page size, bytes reserved in each page, page count
_TABLE_LEAF = 13
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # by serial type
_FAULTS = (struct.error, IndexError, KeyError)


def is_whole(path: Path) -> bool:
    """Whether the file has as many pages as its header says."""
    page_size, _, pages = _layout(path)
    return 0 < pages * page_size <= path.stat().st_size


def messages(path: Path) -> Iterator[tuple[int, int, int, bytes]]:
    """The rows shaped as (id, topic_id, timestamp, data), in the order of their ids."""
    page_size, usable, _ = _layout(path)
    if not page_size:
        return
    with path.open('rb') as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        leaves = []
        for start in range(page_size, len(data) - page_size + 1, page_size):
            if data[start] == _TABLE_LEAF:
                with suppress(*_FAULTS):
                    first = _cells(data, start)[0]
                    leaves.append((_varint(data, _varint(data, first)[1])[0], start))
        for _, start in sorted(leaves):
            for cell in _cells(data, start):
                with suppress(*_FAULTS):
                    key, record = _read_cell(data, cell, page_size, usable)
                    yield key, *_columns(record)


def _layout(path: Path) -> tuple[int, int, int]:
    with path.open('rb') as file:
        size, reserved, pages = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size, b'\0'))
    size = 65536 if size == 1 else size
    return size, size - reserved, pages


def _cells(data: mmap.mmap, page: int) -> list[int]:
    (count,) = struct.unpack_from('>H', data, page + 3)
    return [page + offset for offset in struct.unpack_from(f'>{count}H', data, page + 8)]


def _read_cell(data: mmap.mmap, cell: int, page_size: int, usable: int) -> tuple[int, bytes]:
    size, cell = _varint(data, cell)
    key, cell = _varint(data, cell)
    if size > len(data):
        raise IndexError(size)
    local, most, least = size, usable - 35, (usable - 12) * 32 // 255 - 23
    if size > most:
        local = least + (size - least) % (usable - 4)
        local = local if local <= most else least
    record, link = bytearray(data[cell : cell + local]), cell + local
    while len(record) < size:
        link = (struct.unpack_from('>I', data, link)[0] - 1) * page_size
        if not 0 < link <= len(data) - page_size:
            raise IndexError(link)
        record += data[link + 4 : link + 4 + min(usable - 4, size - len(record))]
    return key, bytes(record)


def _columns(record: bytes) -> tuple[int, int, bytes]:
    """Raises KeyError for a row of another table."""
    body, offset = _varint(record, 0)
    kinds = []
    while offset < body:
        kind, offset = _varint(record, offset)
        kinds.append(kind)
    if len(kinds) != 4 or kinds[0] or kinds[3] < 12 or kinds[3] % 2:
        raise KeyError(kinds)
    numbers = []
    for kind in kinds[1:3]:
        size = _INTEGER_SIZES[kind]
        number = int.from_bytes(record[body : body + size], 'big', signed=True)
        numbers.append(number if size else kind - 8)
        body += size
    return numbers[0], numbers[1], record[body:]


def _varint(data: bytes | mmap.mmap, offset: int) -> tuple[int, int]:
    value = 0
    for index in range(offset, offset + 8):
        value = value << 7 | data[index] & 127
        if data[index] < 128:
            return value, index + 1
    return value << 8 | data[offset + 8], offset + 9
