"""The folder of incidents: their names, the limit on their size, and what a kill left behind."""

import contextlib
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from navrisk_monitor.files import first_free

INCIDENT_FILE = 'incident.json'
CUT = '_cut'  # ends the name of an incident that lacks the seconds after its trigger
_NAME = re.compile(r'\d{4}-\d\d-\d\d_\d\d-\d\d-\d\dZ_[a-z_]+(-\d+)?')


class _Own(NamedTuple):
    serial: int
    size: int
    path: Path


class IncidentFolder:
    """One robot's incidents, in a folder that others may share. Each is made in `staging`."""

    def __init__(self, path: Path, robot: str, limit: int) -> None:
        self.path, self.robot, self._limit = path, robot, limit
        self.staging = path / f'.writing-{hashlib.sha256(robot.encode()).hexdigest()[:8]}'

    def recover(self) -> list[Path]:
        """Publish what a run that was killed had saved of an incident."""
        self.path.mkdir(parents=True, exist_ok=True)
        drafts = [x.parent for x in sorted(self.staging.glob(f'*{CUT}/{INCIDENT_FILE}'))]
        published = [self.publish(x) for x in drafts if not x.name.startswith('.')]
        self.clear_staging()
        self.staging.mkdir()  # which shows now whether the folder can be written to
        self.staging.rmdir()
        return published

    def clear_staging(self) -> None:
        """Remove whatever is being made."""
        shutil.rmtree(self.staging, ignore_errors=True)

    def next_serial(self) -> int:
        """The next incident's number. It tells their order, as a clock may be set back."""
        return max((x.serial for x in self._own()), default=0) + 1

    def free_name(self, name: str) -> str:
        """The name, with a number if the folder has it already."""
        return first_free(name, lambda x: os.path.lexists(self.path / x))

    def publish(self, staged: Path) -> Path:
        """Move an incident out, and remove the oldest beyond the limit. The newest always stays."""
        path = staged.rename(self.path / self.free_name(staged.name))
        sync(self.path)
        own = sorted(self._own())
        excess = sum(x.size for x in own) - self._limit
        for oldest in (x for x in own if x.path != path):
            if excess > 0:
                shutil.rmtree(oldest.path)
                excess -= oldest.size
        return path

    def _own(self) -> Iterator[_Own]:
        """This robot's incidents. One that was renamed or added to is the user's now."""
        for path in self.path.iterdir():
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                if _NAME.fullmatch(path.name) and not path.is_symlink():
                    facts = json.loads((path / INCIDENT_FILE).read_bytes())
                    sizes = {x.name: x.stat().st_size for x in path.iterdir()}
                    if facts['robot'] == self.robot and sizes.keys() <= set(facts['files']):
                        yield _Own(int(facts['serial']), sum(sizes.values()), path)


def sync(path: Path) -> None:
    """Get a file, or a folder's list of files, onto the disk. A crash may cut the power next."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
