"""Writes an MCAP bag that appears whole or not at all."""

import dataclasses
import functools
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from navrisk_monitor.errors import NavriskError

# tf listeners ask for transient-local delivery, so `ros2 bag play` has to offer it.
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    100,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    QosTime(0, 0),
    QosTime(0, 0),
    QosLiveliness.AUTOMATIC,
    QosTime(0, 0),
    False,
)
_MARK = 'written_by: navrisk'

typestore = functools.cache(get_typestore)


def message_factory(release: Stores = Stores.ROS2_JAZZY) -> Callable[..., Any]:
    """Makes rosbags' messages by type name, leaving out the fields that `release` lacks."""

    @functools.cache
    def describe(type_name: str) -> tuple[Any, set[str]]:
        cls: Any = typestore(release).types[type_name]
        return cls, {field.name for field in dataclasses.fields(cls)}

    def make(type_name: str, /, **fields: Any) -> Any:
        cls, known = describe(type_name)
        return cls(**{key: value for key, value in fields.items() if key in known})

    return make


class BagWriter:
    """Records the messages of `message_factory()`. Files put in `folder` travel with the bag."""

    def __init__(self, writer: Writer, release: Stores) -> None:
        self.folder = writer.path
        self._writer = writer
        self._types = typestore(release)
        self._connections: dict[tuple[str, str], Connection] = {}

    def write(self, topic: str, message: Any, nanoseconds: int) -> None:
        """Record a message at a time on the recorder's clock."""
        data = self._types.serialize_cdr(message, message.__msgtype__)
        self.write_serialized(topic, message.__msgtype__, data, nanoseconds)

    def write_serialized(
        self, topic: str, type_name: str, data: bytes | memoryview, nanoseconds: int
    ) -> None:
        """The same for one that is CDR already."""
        if (topic, type_name) not in self._connections:
            self._connections[topic, type_name] = self._writer.add_connection(
                '/' + topic.lstrip('/'),
                type_name,
                typestore=self._types,
                offered_qos_profiles=[_LATCHED] if topic.endswith('tf_static') else [],
            )
        self._writer.write(self._connections[topic, type_name], nanoseconds, data)


@contextmanager
def writing_bag(path: Path, release: Stores = Stores.ROS2_JAZZY) -> Iterator[BagWriter]:
    """Write a bag, which takes the place of `path` if the block succeeds."""
    check_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix='.partial-', dir=path.parent) as scratch:
        fresh = Path(scratch, path.name)
        # Version 8 spells QoS in the way that Humble reads too.
        writer = Writer(fresh, version=8, storage_plugin=StoragePlugin.MCAP)
        writer.set_custom_data(*_MARK.split(': '))
        with writer:
            yield BagWriter(writer, release)
        move_into_place(fresh, path)


def check_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but a bag that we wrote."""
    metadata = path / 'metadata.yaml'
    if path.exists() and not (metadata.is_file() and _MARK.encode() in metadata.read_bytes()):
        raise NavriskError(f'{path} exists and is no bag of navrisk. Move it, or write elsewhere.')


def move_into_place(fresh: Path, path: Path) -> None:
    """Put a file or a bag from a scratch folder at `path`. An old bag goes to that folder."""
    if fresh.is_dir() and path.exists():
        path.rename(fresh.with_name(f'{fresh.name}.old'))
    fresh.replace(path)
