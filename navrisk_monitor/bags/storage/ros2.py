"""Intact ROS 2 files, through rosbags' readers. For any other, these raise."""

import copy
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from navrisk_monitor.bags.storage.records import Channel, Record, Walk, Wanted, make_channel
from navrisk_monitor.bags.storage.sqlite_repair import IS_MESSAGE, is_unfinished

_ROWS = f"""SELECT id, topic_id, timestamp, CASE WHEN length(data) < 65536 THEN data END
    FROM messages WHERE {IS_MESSAGE} ORDER BY id"""
_LARGE_DATA = 'SELECT data FROM messages WHERE id = ?'


def open_mcap(path: Path) -> Walk:
    """A walk over an MCAP file. It gives all data, as a chunk is read whole anyway."""
    opened = McapReader(path)
    opened.open()
    assert opened.bio
    opened.bio.close()
    channels = _channels(opened.connections)

    def walk(wanted: Wanted) -> Iterator[Record]:
        reader, unread = copy.copy(opened), opened.metadata.message_count
        with path.open('rb') as reader.bio:  # walks run side by side, each at its own offset
            for connection, time, data in reader.messages_scan(reader.connections):
                unread -= 1
                yield channels[connection.id], time, data
        if unread:
            raise ReaderError('The index and the chunks disagree.')

    return walk


def open_sqlite(path: Path) -> Walk:
    """A walk over a sqlite3 file. It is opened as immutable, so nothing is written beside it."""
    if is_unfinished(path):
        raise ReaderError('SQLite would read it without its last rows.')
    address = quote(bytes(path.resolve()))  # rosbags puts it into a URI as it is
    reader = Sqlite3Reader(Path(address))
    reader.open()
    channels = _channels(reader.connections)
    reader.close()

    def walk(wanted: Wanted) -> Iterator[Record]:
        with closing(sqlite3.connect(f'file:{address}?immutable=1', uri=True)) as database:
            for row, key, time, data in database.execute(_ROWS):
                if channel := channels.get(key):
                    if data is None and wanted(channel):
                        (data,) = database.execute(_LARGE_DATA, (row,)).fetchone()
                    yield channel, time, data or b''

    return walk


def _channels(connections: list[Any]) -> dict[int, Channel]:
    return {
        x.id: make_channel(x.topic, x.msgtype, x.ext.serialization_format, x.msgdef.data)
        for x in connections
    }
