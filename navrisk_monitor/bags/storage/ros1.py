"""ROS 1 bags, whole or cut, through rosbags' record parser.

Its reader holds the index of every message in memory, and a .bag.active has no index at all.
"""

from collections.abc import Generator, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1.reader import Header, ReaderError, RecordType, read_bytes, read_uint32

from navrisk_monitor.bags.storage.compression import inflate
from navrisk_monitor.bags.storage.records import (
    BagError,
    Channel,
    Record,
    Walk,
    Wanted,
    make_channel,
)

MAGIC = b'#ROSBAG V2.0\n'
_MESSAGE, _CHUNK, _CONNECTION = (bytes([RecordType[x]]) for x in ('MSGDATA', 'CHUNK', 'CONNECTION'))
_LONGEST_OPEN_CHUNK = 1 << 26  # bytes


def open_ros1(path: Path) -> Walk:
    """A walk over the file, which gives all that it can before it raises for any damage."""
    return partial(_walk, path)


def _walk(path: Path, wanted: Wanted) -> Iterator[Record]:
    with path.open('rb') as file:
        file.seek(len(MAGIC))
        header, size = Header.read(file), path.stat().st_size
        if header.get('encryptor'):
            raise BagError('It is encrypted. Run rosbag decrypt on it first.')
        file.seek(read_uint32(file), 1)
        index = header.get_uint64('index_pos')
        whole = yield from _records(file, min(index or size, size), {})
    if not (whole and 0 < index <= size):
        raise ReaderError('It is cut off or damaged.')


def _records(
    file: BinaryIO, end: int, channels: dict[bytes, Channel]
) -> Generator[Record, None, bool]:
    """The messages of a file or a chunk, and then whether that was all of them."""
    whole = True
    try:
        while file.tell() < end:
            header = Header.read(file)
            kind = header['op']
            if kind == _MESSAGE:
                data = read_bytes(file, read_uint32(file))
                yield channels[header['conn']], header.get_time('time'), data
            elif kind == _CHUNK:
                # The recorder fills in a chunk's length only when it closes the chunk.
                packed = file.read(min(read_uint32(file) or _LONGEST_OPEN_CHUNK, end))
                block = inflate(header.get_string('compression'), packed)
                whole &= yield from _records(BytesIO(block), len(block), channels)
                whole &= len(block) == header.get_uint32('size')
            elif kind == _CONNECTION:
                fields = Header.read(file)
                texts = header['topic'], fields['type'], fields['message_definition']
                topic, name, definition = (text.decode(errors='replace') for text in texts)
                channels[header['conn']] = make_channel(topic, name, 'ros1', definition)
            else:
                file.seek(read_uint32(file), 1)
    except (ReaderError, KeyError, UnicodeDecodeError):
        return False
    return whole
