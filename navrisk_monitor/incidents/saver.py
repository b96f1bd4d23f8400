"""Writes incidents in a thread of its own, so that a slow disk delays no verdict."""

import json
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rosbags.typesys import Stores

from navrisk_monitor.bags.writer import typestore, writing_bag
from navrisk_monitor.incidents.folder import CUT, INCIDENT_FILE, IncidentFolder, sync
from navrisk_monitor.incidents.memory import Incident

_BACKLOG = 4  # writes; each holds an incident's messages in memory
_PARTING = 4.0  # s, within the 5 that ros2 launch waits


class News(NamedTuple):
    """What became of an incident."""

    text: str
    saved: bool = False
    trouble: bool = False


class Saver:
    """The writing thread. It works only while `idle` is set, as it shares the interpreter."""

    def __init__(self, folder: IncidentFolder, release: Stores) -> None:
        self.idle = threading.Event()
        self.news: queue.SimpleQueue[News] = queue.SimpleQueue()
        self._folder, self._release = folder, release
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        typestore(release)  # which takes long to make
        self._jobs.put(self._recover)
        self._thread = threading.Thread(target=self._work, name='black box', daemon=True)
        self._thread.start()

    def save(self, incident: Incident, whole: bool) -> None:
        """Queue an incident. One not yet `whole` is only staged, in case the node is killed."""
        if self._jobs.qsize() >= _BACKLOG:
            text = f'The incident {incident.name} is lost, as {self._folder.path} is too slow.'
            self.news.put(News(f'{text} Check that disk.', trouble=True))
            return
        copy = replace(incident, messages=incident.messages[:], triggers=incident.triggers[:])
        self._jobs.put(partial(self._save, copy, whole))

    def close(self) -> None:
        """Wait a little for what is being written."""
        self.idle.set()
        self._jobs.put(None)
        self._thread.join(_PARTING)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception as error:
                cause = getattr(error, 'strerror', None) or repr(error)
                text = f'Incidents cannot be saved in {self._folder.path}: {cause}.'
                self.news.put(News(f'{text} Make room, or set incident_folder.', trouble=True))

    def _recover(self) -> None:
        for path in self._folder.recover():
            text = f'The last run was killed during an incident. What it had saved is in {path}.'
            self.news.put(News(text, trouble=True))

    def _save(self, incident: Incident, whole: bool) -> None:
        folder = self._folder
        if not whole:
            self._write(folder.staging / f'{incident.name}{CUT}', incident)
            return
        staged = folder.staging / folder.free_name(incident.name)
        try:
            self._write(staged, incident)
        except OSError:
            for path in folder.recover():
                self.news.put(News(f'The start of the incident is saved in {path}.', saved=True))
            raise
        path = folder.publish(staged)
        folder.clear_staging()
        self.news.put(News(f'Saved the incident {path}', saved=True))

    def _write(self, path: Path, incident: Incident) -> None:
        with writing_bag(path, self._release) as bag:
            for seconds, topic, type_name, data in incident.messages:
                time.sleep(0)  # lets the monitor have the interpreter at once
                self.idle.wait()
                bag.write_serialized(topic, type_name, data, round(seconds * 1e9))
            for name, content in incident.files.items():
                (bag.folder / name).write_bytes(content)
            triggers = [
                {'utc': _utc(x.time), 'reason': x.reason, 'message': x.message}
                for x in incident.triggers
            ]
            names = {INCIDENT_FILE, 'metadata.yaml', *(x.name for x in bag.folder.iterdir())}
            facts = {'robot': self._folder.robot, 'serial': self._folder.next_serial()}
            text = json.dumps(facts | {'triggers': triggers, 'files': sorted(names)}, indent=2)
            (bag.folder / INCIDENT_FILE).write_text(f'{text}\n')
        for each in (*path.iterdir(), path, path.parent):
            sync(each)


def _utc(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec='milliseconds')
