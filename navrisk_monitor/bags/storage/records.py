"""What the containers have in common."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from navrisk_monitor.errors import NavriskError


class BagError(NavriskError):
    """A bag cannot be replayed."""


class Channel(NamedTuple):
    """One topic with one type."""

    topic: str
    type: str  # as 'sensor_msgs/msg/LaserScan'
    encoding: str  # 'cdr' or 'ros1', if we are to decode it
    definition: str = ''


Record = tuple[Channel, int, bytes]  # the recorder's time is in ns
Wanted = Callable[[Channel], bool]  # whether the data of the channel's next message is needed
Walk = Callable[[Wanted], Iterator[Record]]  # may leave out the data that is not wanted


def make_channel(topic: str, type_name: str, encoding: str, definition: str) -> Channel:
    """A channel with its names as ROS 2 spells them."""
    if type_name.count('/') == 1:
        type_name = type_name.replace('/', '/msg/')
    if type_name == 'tf/msg/tfMessage':
        type_name = 'tf2_msgs/msg/TFMessage'
    return Channel('/' + topic.strip('/'), type_name, encoding, definition)
