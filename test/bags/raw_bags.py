"""Bags of bytes that are never decoded, for tests of the containers alone."""

import numpy as np
from rosbags import rosbag1, rosbag2

from navrisk_monitor.bags.bag import open_bag
from navrisk_monitor.bags.decoding import SCAN, standard_types

SECOND = 10**9
KINDS = ['mcap', 'sqlite3', 'ros1']


def drive(count=1000, size=3000):
    """(time, data) of messages at 10 Hz that differ, and that do not compress."""
    rng = np.random.default_rng(0)
    return [(SECOND + index * SECOND // 10, rng.bytes(size)) for index in range(count)]


def record(path, rows, kind='mcap', compression=None, type_name=SCAN):
    """The one file of a bag with one topic."""
    if kind == 'ros1':
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    with writer:
        types = standard_types('ros1' if kind == 'ros1' else 'cdr')
        connection = writer.add_connection('/sensor', type_name, typestore=types)
        for time, data in rows:
            writer.write(connection, time, data)
    return path if kind == 'ros1' else next(x for x in path.iterdir() if x.suffix != '.yaml')


def read(path):
    """The rows, and whether the bag is said to be cut."""
    with open_bag(path) as bag:
        return [(time, data) for _, _, time, data in bag.messages(bag.topics)], bag.cut
