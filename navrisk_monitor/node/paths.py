"""Reads the positions of a nav_msgs/Path from its bytes.

Nav2 sends hundreds of poses at its control rate. rclpy makes six objects of each, which takes
many times longer than judging a scan.
"""

import struct
from types import SimpleNamespace
from typing import NamedTuple

ENCAPSULATION = 4  # bytes before the data; alignment counts from their end
STAMP_SIZE = 8
POSE_SIZE = 7 * 8


class Waypoint(NamedTuple):
    """Reads as a PoseStamped does, as far as `pose.position.x` and `y`."""

    x: float
    y: float

    @property
    def pose(self) -> 'Waypoint':
        return self

    @property
    def position(self) -> 'Waypoint':
        return self


def read_path(message: bytes) -> SimpleNamespace:
    """An object with the `header` and `poses` of a Path, from plain CDR."""
    order = '<' if message[1] & 1 else '>'
    read_length = struct.Struct(f'{order}I').unpack_from
    read_point = struct.Struct(f'{order}dd').unpack_from
    data = memoryview(message)[ENCAPSULATION:]
    sec, nanosec, length = struct.unpack_from(f'{order}iII', data)
    offset = STAMP_SIZE + 4
    frame = bytes(data[offset : offset + length]).rstrip(b'\0').decode(errors='replace')
    offset = (offset + length + 3) & -4
    (count,) = read_length(data, offset)
    offset += 4
    poses = []
    for _ in range(count):
        (length,) = read_length(data, offset + STAMP_SIZE)
        offset = (offset + STAMP_SIZE + 4 + length + 7) & -8
        poses.append(Waypoint(*read_point(data, offset)))
        offset += POSE_SIZE
    stamp = SimpleNamespace(sec=sec, nanosec=nanosec)
    return SimpleNamespace(header=SimpleNamespace(stamp=stamp, frame_id=frame), poses=poses)
