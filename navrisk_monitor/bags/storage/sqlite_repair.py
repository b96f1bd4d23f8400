"""Copies the rows that are left of a sqlite3 file into a new one."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

MAGIC = b'SQLite format 3\x00'
IS_MESSAGE = "typeof(timestamp) = 'integer' AND typeof(data) = 'blob'"
_MESSAGES = f'SELECT id, topic_id, timestamp, data FROM messages WHERE {IS_MESSAGE}'
_TOPICS = "SELECT id, name, type, serialization_format, '', '' FROM topics"
_TYPES = """SELECT id, topic_type, encoding, encoded_message_definition, type_description_hash
    FROM message_definitions WHERE encoding IN ('ros2msg', 'ros2idl')"""
_ADD = 'INSERT OR IGNORE INTO {} VALUES ({})'
_REROOT = "UPDATE sqlite_master SET rootpage = ? WHERE name = 'messages'"
_TABLE_LEAF = b'\x0d'  # the first byte of such a page
_FAULTS = (sqlite3.DatabaseError, UnicodeDecodeError)


def is_unfinished(path: Path) -> bool:
    """Whether it ends within a page, or has rows that are still in a journal."""
    return bool(path.stat().st_size % _page_size(path) or _journals(path))


def repair(path: Path, target: Path) -> bool:
    """Copy what is readable to `target`. Returns whether nothing was lost."""
    # SQLite folds a journal into its database on opening, and that may only happen to a copy.
    copy, faults = Path(f'{target}.old'), set[str]()
    for suffix in ('', *_journals(path)):
        shutil.copyfile(f'{path}{suffix}', f'{copy}{suffix}')
    os.truncate(copy, copy.stat().st_size - copy.stat().st_size % _page_size(copy))

    def rows(query: str) -> Iterator[Any]:
        try:
            yield from old.execute(query)
        except _FAULTS:
            faults.add(query)
            old.rollback()  # a transaction that has met damage may write no more

    with closing(sqlite3.connect(copy)) as old, closing(sqlite3.connect(target)) as new, new:
        # Without this, SQLite reads nothing from a file that is shorter than its header says.
        old.execute('PRAGMA writable_schema = ON')
        new.executescript(Sqlite3Writer.SQLITE_SCHEMA)
        new.executemany(_ADD.format('topics', '?,?,?,?,?,?'), rows(_TOPICS))
        new.executemany(_ADD.format('message_definitions', '?,?,?,?,?'), rows(_TYPES))
        add = _ADD.format('messages', '?,?,?,?')
        new.executemany(add, rows(_MESSAGES))
        if lost := _MESSAGES in faults:
            new.executemany(add, (row for _ in _each_leaf(old, copy) for row in rows(_MESSAGES)))
    copy.unlink()
    return not (lost or _TOPICS in faults or is_unfinished(path))


def _each_leaf(database: sqlite3.Connection, path: Path) -> Iterator[None]:
    """Make each leaf page in turn the whole table of messages.

    A table's inner pages are written after its leaves, so a cut can leave them without a parent.
    """
    size = _page_size(path)
    with path.open('rb') as file, suppress(*_FAULTS):
        for page, content in enumerate(iter(lambda: file.read(size), b''), 1):
            if content.startswith(_TABLE_LEAF):
                database.execute(_REROOT, (page,))
                database.execute('PRAGMA writable_schema = RESET')
                database.execute('PRAGMA writable_schema = ON')
                yield


def _page_size(path: Path) -> int:
    with path.open('rb') as file:
        size = int.from_bytes(file.read(18)[16:], 'big')
    return size if size > 1 else 65536


def _journals(path: Path) -> list[str]:
    files = {suffix: Path(f'{path}{suffix}') for suffix in ('-wal', '-journal')}
    return [suffix for suffix, file in files.items() if file.is_file() and file.stat().st_size]
