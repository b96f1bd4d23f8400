"""Serialized messages to rosbags' objects, whether or not the bag has their definitions."""

import functools
import struct
from collections.abc import Callable
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)
from rosbags.typesys.store import Typestore

from navrisk_monitor.bags.storage.records import Channel

SCAN = 'sensor_msgs/msg/LaserScan'
CLOUD = 'sensor_msgs/msg/PointCloud2'
RANGE = 'sensor_msgs/msg/Range'
ODOMETRY = 'nav_msgs/msg/Odometry'
TWISTS = ('geometry_msgs/msg/Twist', 'geometry_msgs/msg/TwistStamped')
PATH = 'nav_msgs/msg/Path'
POLYGON = 'geometry_msgs/msg/PolygonStamped'
TF = 'tf2_msgs/msg/TFMessage'
INPUT_TYPES = (SCAN, CLOUD, RANGE, ODOMETRY, *TWISTS, PATH, POLYGON, TF)

Decoder = Callable[[bytes], Any]  # gives None for a message that it cannot decode

_FAULTS = (SerdeError, struct.error, AssertionError, IndexError, ValueError)


@functools.cache
def standard_types(encoding: str) -> Typestore:
    """The types that ship with ROS."""
    if encoding != 'ros1':
        return get_typestore(Stores.ROS2_JAZZY)
    types = get_typestore(Stores.ROS1_NOETIC)
    types.register(get_types_from_msg('geometry_msgs/TransformStamped[] transforms', TF))
    return types


@functools.lru_cache(256)
def decoder_of(channel: Channel) -> Decoder:
    """The channel's decoder. For a type that is unknown, it decodes nothing."""
    types = _types_of(channel) if channel.encoding in ('cdr', 'ros1') else None
    if types is None:
        return lambda data: None
    deserialize = types.deserialize_ros1 if channel.encoding == 'ros1' else types.deserialize_cdr

    def decode(data: bytes) -> Any:
        try:
            return deserialize(data, channel.type)
        except _FAULTS:
            return None

    if channel.type == RANGE and channel.encoding == 'cdr':
        # Up to Humble, the message ends before `variance`.
        return lambda data: decode(data + bytes(4)) or decode(data)
    return decode


def _types_of(channel: Channel) -> Typestore | None:
    standard = standard_types(channel.encoding)
    if channel.type in standard.types:
        return standard
    if not channel.definition.strip():
        return None
    types = get_typestore(Stores.EMPTY)
    try:
        if 'IDL: ' in channel.definition:
            defined = {}
            for section in channel.definition.split('=' * 80 + '\n')[1:]:
                defined.update(get_types_from_idl(section.partition('\n')[2]))
        else:
            defined = get_types_from_msg(channel.definition, channel.type)
        types.register(standard.fielddefs | defined)
        types.get_msgdef(channel.type)
    except (TypesysError, KeyError):
        return None
    return types
