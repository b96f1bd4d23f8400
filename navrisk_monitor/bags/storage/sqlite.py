"""rosbag2's sqlite3 files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from navrisk_monitor.bags.storage import sqlite_pages
from navrisk_monitor.bags.storage.records import Channel, Record, Storage, Wanted, make_channel

MAGIC = b'SQLite format 3\x00'


class SqliteStorage(Storage):
    """Opened as immutable, so nothing is written beside the file."""

    def records(self, wanted: Wanted) -> Iterator[Record]:
        address = f'{self.path.resolve().as_uri()}?immutable=1'
        with closing(sqlite3.connect(address, uri=True)) as database:
            channels = _channels(database)
            keys = ','.join(str(key) for key, channel in channels.items() if wanted(channel))
            for _, key, time, data in self._rows(database, keys):
                if key in channels and isinstance(time, int) and isinstance(data, bytes):
                    yield channels[key], time, data

    def _rows(self, database: sqlite3.Connection, keys: str) -> Iterator[tuple[Any, ...]]:
        row = (0,)
        if sqlite_pages.is_whole(self.path):
            with suppress(sqlite3.DatabaseError):
                for row in database.execute(
                    f'SELECT id, topic_id, timestamp, CASE WHEN topic_id IN ({keys}) THEN data '
                    "ELSE x'' END FROM messages ORDER BY id"
                ):
                    yield row
                return
        self.damaged = True
        yield from (found for found in sqlite_pages.messages(self.path) if found[0] > row[0])


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    definitions, channels = {}, {}
    with suppress(sqlite3.DatabaseError):
        # Without this, SQLite reads nothing from a file that is shorter than its header says.
        database.execute('PRAGMA writable_schema = ON')
        query = 'SELECT topic_type, encoded_message_definition FROM message_definitions'
        definitions = dict(database.execute(query))  # the table came with Iron
    with suppress(sqlite3.DatabaseError):
        for key, *texts in database.execute(
            'SELECT id, name, type, serialization_format FROM topics'
        ):
            topic, name, encoding = map(str, texts)
            channels[int(key)] = make_channel(topic, name, encoding, definitions.get(name, ''))
    return channels
