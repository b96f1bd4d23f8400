"""A bag of any format: its topics, and its messages as one stream in time."""

import heapq
import sqlite3
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path

from navrisk_monitor.bags.decoding import CLOUD, INPUT_TYPES, ODOMETRY, RANGE, SCAN
from navrisk_monitor.bags.storage.files import find_files
from navrisk_monitor.bags.storage.records import BagError, Channel
from navrisk_monitor.bags.storage.storage import Storage, open_storage
from navrisk_monitor.bags.topic import RESET, Topic, unpacked

LONGEST_SILENCE = 3600 * 10**9  # ns; more is a clock being set, and is left out of the timeline
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_ACROSS_A_STEP = 10**8  # ns of timeline that stand for a jump of the clock
_LONGEST_REORDERING = 10 * 10**9  # ns of messages held in memory

_Timed = tuple[int, int, Topic, bytes]  # time, and a serial number that keeps ties in file order


class Bag:
    """A bag's index, made by one walk without decoding. `notes` says what was amiss."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self.notes: list[str] = []
        self.cut = False
        self._origins: dict[float, int] = {}  # ns, from each jump of the recorder's clock on
        self._storages = self._open(scratch)
        self._topics: dict[tuple[str, str], Topic] = {}
        self.start, self._end, self._lateness = self._index()  # ns
        self._resets = any(
            topic.longest_step_back > RESET
            for topic in self._topics.values()
            if topic.type in (SCAN, CLOUD, RANGE, ODOMETRY)
        )
        if self._resets:
            self.start = next(iter(self._topics.values())).first
        for storage in self._storages:
            if storage.damaged:
                self._note_cut(
                    f'{storage.path.name} is cut off or damaged. What could be read of the bag '
                    f'is used, and ends at {max(0, self._end - self.start) / 1e9:.1f} s.'
                )
        if not self._topics:
            cause = 'It is cut off before its first message' if self.cut else 'It has no messages'
            raise BagError(f'{cause}. Record it again, with the scans, odometry and tf.')

    @property
    def topics(self) -> list[Topic]:
        """The topics that have messages, by name."""
        return [self._topics[key] for key in sorted(self._topics)]

    def messages(self, topics: Collection[Topic]) -> Iterator[tuple[Topic, float, int, bytes]]:
        """Each message's topic, seconds since the bag's first, recorded time in ns, and data.

        The seconds never go back, whatever the recorder's clock did.
        """
        origin = latest = self.start
        for time, _, topic, data in self._in_order(topics):
            if not -RESET <= time - latest <= LONGEST_SILENCE:
                self._note_step((latest - origin) / 1e9, (time - latest) / 1e9)
                origin += time - latest - _ACROSS_A_STEP
                latest = time
                self._origins[(latest - origin) / 1e9] = origin
            elif time > latest:
                latest = time
            yield topic, (latest - origin) / 1e9, time, unpacked(data)

    def utc(self, seconds: float) -> datetime:
        """The recorder's clock at a time of `messages`, to the ms."""
        passed = [x for x in self._origins if x <= seconds]
        origin = self._origins[max(passed)] if passed else self.start
        return _EPOCH + timedelta(milliseconds=round(origin / 1e6 + seconds * 1e3))

    def seconds_after(self, recorded: int) -> float:
        """For how long the recording goes on after one of its last messages."""
        rest = self._end - recorded
        return 0.0 if self._resets or rest > LONGEST_SILENCE else rest / 1e9

    def _open(self, scratch: Path) -> list[Storage]:
        files, missing = find_files(self.path)
        if missing:
            self._note_cut(f'Part of the bag is missing: {", ".join(missing)}.')
        storages = {file: open_storage(file, scratch) for file in files}
        if not any(storages.values()):
            cause = 'is no sqlite3, MCAP or ROS 1 bag' if files[0].stat().st_size else 'is empty'
            raise BagError(f'{files[0].name} {cause}. Check the path, or copy the bag again.')
        for file, storage in storages.items():
            if storage is None:
                self._note_cut(f'{file.name} is cut off before its first message.')
        return [storage for storage in storages.values() if storage]

    def _index(self) -> tuple[int, int, int]:
        """The earliest and latest times, and how far behind the latest any input was written."""
        start, end, lateness = 2**64, -(2**63), 0
        for storage in self._storages:
            for channel, time, data in storage.records(self._is_example):
                topic = self._topics.get(channel[:2])
                if topic is None:
                    topic = self._topics[channel[:2]] = Topic(channel, time, _is_input(channel))
                topic.add(time, data)
                if time < start:
                    start = time
                if time > end:
                    end = time
                elif end - time > lateness and topic.sampled:
                    lateness = end - time
        return start, end, lateness

    def _is_example(self, channel: Channel) -> bool:
        topic = self._topics.get(channel[:2])
        return topic.keeps_next if topic else _is_input(channel)

    def _in_order(self, topics: Collection[Topic]) -> Iterator[_Timed]:
        if self._resets or not self._lateness:
            yield from self._as_written(topics)
        elif self._lateness > _LONGEST_REORDERING:
            # Converters write one topic after another.
            yield from heapq.merge(*(self._as_written([topic]) for topic in topics))
        else:
            held: list[_Timed] = []
            for record in self._as_written(topics):
                heapq.heappush(held, record)
                while held[0][0] < record[0] - self._lateness:
                    yield heapq.heappop(held)
            yield from sorted(held)

    def _as_written(self, topics: Collection[Topic]) -> Iterator[_Timed]:
        chosen = {(topic.name, topic.type): topic for topic in topics}
        serial = 0
        for storage in self._storages:
            for channel, time, data in storage.records(lambda channel: channel[:2] in chosen):
                serial += 1
                if (topic := chosen.get(channel[:2])) is not None:
                    yield time, serial, topic, data

    def _note_cut(self, note: str) -> None:
        self.cut = True
        self.notes.append(note)

    def _note_step(self, at: float, step: float) -> None:
        if not any(note.startswith("The recorder's clock") for note in self.notes):
            self.notes.append(
                f"The recorder's clock jumps by {step:+.1f} s at {at:.1f} s. "
                'The timeline runs on across this and any later jump.'
            )


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a bag, or raise BagError. Its folder is left untouched."""
    with tempfile.TemporaryDirectory(prefix='navrisk-') as scratch:
        try:
            bag = Bag(path, Path(scratch))
        except OSError as error:
            raise BagError(
                f'It cannot be read: {error.strerror} ({error.filename}). Check the permissions, '
                'and that TMPDIR has room for a compressed or damaged bag.'
            ) from None
        except sqlite3.Error as error:
            raise BagError(
                f'It is damaged, and its repair failed: {error}. Check that TMPDIR has room for '
                'two copies, or copy the bag again.'
            ) from None
        yield bag


def _is_input(channel: Channel) -> bool:
    return channel.type in INPUT_TYPES
