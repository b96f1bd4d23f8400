"""The transform tree, as far as mountings and planar poses need it."""

import math
from collections import deque
from typing import Any

import numpy as np

from navrisk_monitor.core.samples import Array, Mount, Pose
from navrisk_monitor.sensing.messages import stamp_of

MAX_FRAMES = 10_000
_HISTORY = 100  # transforms of a joint
_SAME_CLOCK = 5.0  # s past a joint's transform, beyond which a stamp is on another clock
_Values = tuple[float, ...]  # x, y and z, and a quaternion


def frame_name(frame_id: str) -> str:
    """A frame's name without the leading slash that ROS 1 allowed."""
    return frame_id.strip().lstrip('/')


class Transforms:
    """The latest transform of each frame, and the last ones of the joints that are followed."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, _Values]] = {}  # with each frame's parent
        self._static: set[str] = set()
        self.joints: dict[str, deque[tuple[float, _Values]]] = {}

    def add(self, transform: Any, static: bool = True) -> bool:
        """Take a geometry_msgs/TransformStamped. Returns whether it changed the tree."""
        shift, turn = transform.transform.translation, transform.transform.rotation
        values = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
        child = frame_name(transform.child_frame_id)
        link = (frame_name(transform.header.frame_id), values)
        sound = math.hypot(*values[:3]) < 1e8 and 1e-3 < math.hypot(*values[3:]) < 1e3
        room = child in self._links or len(self._links) < MAX_FRAMES
        if not (sound and room) or child == link[0]:
            return False
        if static:
            self._static.add(child)
        elif child in self.joints:
            self.joints[child].append((stamp_of(transform), values))
        changed, self._links[child] = self._links.get(child) != link, link
        return changed

    def resolve(self, frame: str) -> str:
        """The tree's name for a frame. Gazebo calls a sensor's `robot/link/sensor`."""
        if frame in self._links:
            return frame
        known = self._links.keys() | {parent for parent, _ in self._links.values()}
        parts = frame.replace('::', '/').split('/')
        guesses = [frame, '/'.join(parts[1:]), '/'.join(parts[:-1]), *reversed(parts)]
        return next((guess for guess in guesses if guess in known), frame)

    def route(self, start: str, end: str) -> tuple[list[str], list[str]] | None:
        """The frames from each up to the first that both hang from, which ends both lists."""
        up, down = self.parents(start), self.parents(end)
        common = next((frame for frame in up if frame in down), None)
        if common is None:
            return None
        return up[: up.index(common) + 1], down[: down.index(common) + 1]

    def follow(self, start: str, end: str) -> None:
        """Any link between the two that is not static may be a joint."""
        for frames in self.route(start, end) or ():
            for frame in set(frames[:-1]) - self._static:
                self.joints.setdefault(frame, deque(maxlen=_HISTORY))

    def between(self, parent: str, child: str, stamp: float = 0.0) -> Array | None:
        """The 4 by 4 matrix that takes the child's points to the parent, if they are linked."""
        route = self.route(parent, child)
        if route is None:
            return None
        upward = [np.eye(4), np.eye(4)]
        for side, frames in enumerate(route):
            for frame in frames[:-1]:
                upward[side] = _matrix(self._values(frame, stamp)) @ upward[side]
        transform: Array = np.linalg.inv(upward[0]) @ upward[1]
        return transform

    def mount(self, base: str, frame: str, stamp: float = 0.0) -> Mount | None:
        """Where a sensor's frame sits in the base frame."""
        matrix = self.between(base, frame, stamp)
        if matrix is None:
            return None
        (xx, xy, _, x), (yx, yy, _, y), (zx, zy, zz, z), _ = matrix.tolist()
        level = math.hypot(xx, yx)
        upright = level < 1e-6  # then roll and yaw turn about one axis
        roll, yaw = (
            (0.0, math.atan2(-xy, yy)) if upright else (math.atan2(zy, zz), math.atan2(yx, xx))
        )
        return Mount.at(x, y, z, roll, math.atan2(-zx, level), yaw)

    def pose(self, parent: str, child: str) -> Pose | None:
        """The child's pose in the parent's plane."""
        mount = self.mount(parent, child)
        return mount and Pose(complex(mount.x, mount.y), mount.yaw)

    def parents(self, frame: str) -> list[str]:
        """The frame itself and all above it."""
        frames = {frame: None}
        while frame in self._links and (frame := self._links[frame][0]) not in frames:
            frames[frame] = None
        return list(frames)

    def _values(self, frame: str, stamp: float) -> _Values:
        """A joint's at that time, if its history spans it; else the latest."""
        later = None
        for then, values in reversed(self.joints.get(frame, ())):
            if then <= stamp < then + _SAME_CLOCK and later:
                share = (stamp - then) / (later[0] - then)
                ends = np.array([values, later[1]])
                ends[1, 3:] *= math.copysign(1.0, ends[0, 3:] @ ends[1, 3:])
                return tuple(ends[0] + share * (ends[1] - ends[0]))
            if then <= stamp:
                break
            later = then, values
        return self._links[frame][1]


def _matrix(values: _Values) -> Array:
    norm = math.hypot(*values[3:])
    x, y, z, w = (value / norm for value in values[3:])
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), values[0]],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), values[1]],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), values[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )
