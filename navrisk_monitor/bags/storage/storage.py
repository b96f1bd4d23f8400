"""One file of a bag: read where it lies if that works, or else from a repaired copy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from navrisk_monitor.bags.storage import mcap_repair, ros1, ros2, sqlite_repair
from navrisk_monitor.bags.storage.compression import ZSTD_MAGIC, blocks
from navrisk_monitor.bags.storage.records import BagError, Record, Walk, Wanted


@dataclass
class Storage:
    """One file's messages. `damaged` is known once it has been walked."""

    path: Path
    scratch: Path
    open: Callable[[Path], Walk]
    repair: Callable[[Path, Path], bool] | None = None
    damaged: bool = False
    _walk: Walk | None = None
    _copy: Path | None = None

    def records(self, wanted: Wanted) -> Iterator[Record]:
        """Every readable message. A walk that runs into damage goes on in the copy."""
        copy, given = self._copy, 0
        try:
            self._walk = self._walk or self.open(copy or self.path)
            for record in self._walk(wanted):
                given += 1
                yield record
            return
        except BagError:
            raise
        except Exception:  # rosbags lets through whatever its parsing runs into
            if copy or not self.repair:
                self.damaged = True
                return
        if not self._copy:  # another walk may have got there first
            self._copy, self._walk = self.scratch / f'{self.path.name}.repaired', None
            self.damaged = not self.repair(self.path, self._copy)
        yield from islice(self.records(wanted), given, None)


def open_storage(path: Path, scratch: Path) -> Storage | None:
    """Open a file, unpacked into `scratch` if need be. None if its format is unknown."""
    with path.open('rb') as file:
        head = file.read(len(sqlite_repair.MAGIC))
    copy = scratch / path.name.removesuffix('.zstd')
    if head.startswith(ZSTD_MAGIC) and copy != path:
        with path.open('rb') as source, copy.open('wb') as target:
            target.writelines(blocks('zstd', source))
        return open_storage(copy, scratch)
    if head.startswith(mcap_repair.MAGIC):
        return Storage(path, scratch, ros2.open_mcap, mcap_repair.repair)
    if head.startswith(sqlite_repair.MAGIC):
        return Storage(path, scratch, ros2.open_sqlite, sqlite_repair.repair)
    return Storage(path, scratch, ros1.open_ros1) if head.startswith(ros1.MAGIC) else None
