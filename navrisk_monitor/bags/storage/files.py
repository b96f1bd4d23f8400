"""Which files make up a bag, and which container each is."""

import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import yaml

from navrisk_monitor.bags.storage import mcap, ros1, sqlite
from navrisk_monitor.bags.storage.records import ZSTD_MAGIC, BagError, Storage, inflate_blocks

_CONTAINERS: dict[bytes, Callable[[Path], Storage]] = {
    mcap.MAGIC: mcap.McapStorage,
    ros1.MAGIC: ros1.Ros1Storage,
    sqlite.MAGIC: sqlite.SqliteStorage,
}
_PART = re.compile(r'(?P<stem>[^.].*?)(_(?P<number>\d+))?\.(db3|mcap|bag)(\.zstd|\.active)?')
_JOURNALS = ('-wal', '-journal')


def find_files(path: Path) -> tuple[list[Path], list[str]]:
    """The bag's files in order, and the names of those that its metadata lists in vain."""
    if not path.exists():
        raise BagError('There is no such file or folder. Check the path.')
    if path.name == 'metadata.yaml':
        path = path.parent
    if not path.is_dir():
        return [path], []
    listed = _listed_names(path / 'metadata.yaml')
    if listed and all((path / name).is_file() for name in listed):
        return [path / name for name in listed], []
    names = {file.name for file in path.iterdir() if file.is_file()}
    # Playing a compressed bag leaves its files unpacked beside it.
    names -= {f'{name}.zstd' for name in names}
    parts = sorted(
        (int(match['number'] or -1), match['stem'], match.string)
        for match in map(_PART.fullmatch, names)
        if match
    )
    if not parts:
        raise BagError(
            f'The folder has no .db3, .mcap or .bag file. For the bags in it, give {path}/*'
        )
    numbers = [number for number, _, _ in parts]
    one_recording = len({stem for _, stem, _ in parts}) == 1 and len(set(numbers)) == len(parts)
    if not (listed or one_recording or numbers == list(range(len(parts)))):
        raise BagError(f'The folder holds {len(parts)} separate bags. Give them as {path}/*')
    missing = [name for name in listed if name not in names] if len(listed) > len(parts) else []
    return [path / name for _, _, name in parts], missing


def open_storage(path: Path, scratch: Path) -> Storage | None:
    """The file's container, or None. What has to be unpacked first goes to `scratch`."""
    with path.open('rb') as file:
        head = file.read(len(sqlite.MAGIC))
    copy = scratch / path.name.removesuffix('.zstd')
    if head.startswith(ZSTD_MAGIC) and copy != path:
        with path.open('rb') as source, copy.open('wb') as target:
            target.writelines(inflate_blocks('zstd', iter(lambda: source.read(1 << 14), b'')))
        return open_storage(copy, scratch)
    journals = [path.with_name(path.name + suffix) for suffix in _JOURNALS]
    journals = [journal for journal in journals if journal.is_file() and journal.stat().st_size]
    if head == sqlite.MAGIC and journals:
        return _recover(path, journals, scratch)
    return next((kind(path) for magic, kind in _CONTAINERS.items() if head.startswith(magic)), None)


def _recover(path: Path, journals: list[Path], scratch: Path) -> Storage:
    """SQLite folds a journal into its database on opening, and that may only happen to a copy."""
    for file in (path, *journals):
        shutil.copyfile(file, scratch / file.name)
    with closing(sqlite3.connect(scratch / path.name)) as copy, suppress(sqlite3.DatabaseError):
        copy.execute('PRAGMA journal_mode = DELETE')
    storage = sqlite.SqliteStorage(scratch / path.name)
    storage.damaged = True
    return storage


def _listed_names(metadata: Path) -> list[str]:
    try:
        loader = getattr(yaml, 'CSafeLoader', yaml.SafeLoader)
        information = yaml.load(metadata.read_bytes(), loader)['rosbag2_bagfile_information']
        return [Path(name).name for name in information['relative_file_paths']]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return []
