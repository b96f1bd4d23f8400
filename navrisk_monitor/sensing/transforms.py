"""The transform tree, as far as mountings and planar poses need it."""

import math
from typing import Any

import numpy as np

from navrisk_monitor.core.samples import Array, Mount, Pose

MAX_FRAMES = 10_000
_Link = tuple[str, tuple[float, ...]]  # the parent, and x, y, z with a quaternion


def frame_name(frame_id: str) -> str:
    """ROS 1 wrote frames with a leading slash or without."""
    return frame_id.strip().lstrip('/')


class Transforms:
    """The latest transform of each frame."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, transform: Any) -> bool:
        """Take a geometry_msgs/TransformStamped. Returns whether it changed the tree."""
        shift, turn = transform.transform.translation, transform.transform.rotation
        values = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
        child = frame_name(transform.child_frame_id)
        link = (frame_name(transform.header.frame_id), values)
        sound = math.hypot(*values[:3]) < 1e8 and 1e-3 < math.hypot(*values[3:]) < 1e3
        room = child in self._links or len(self._links) < MAX_FRAMES
        if not (sound and room) or child == link[0] or self._links.get(child) == link:
            return False
        self._links[child] = link
        return True

    def resolve(self, frame: str) -> str | None:
        """The tree's name for a frame. Gazebo calls a sensor's `robot/link/sensor`."""
        known = self._links.keys() | {parent for parent, _ in self._links.values()}
        parts = frame.replace('::', '/').split('/')
        guesses = [frame, '/'.join(parts[1:]), '/'.join(parts[:-1]), *reversed(parts)]
        return next((guess for guess in guesses if guess in known), None)

    def between(self, parent: str, child: str) -> Array | None:
        """The 4 by 4 matrix that takes the child's points to the parent, if they are linked."""
        upward = self._ancestry(child)
        for ancestor, matrix in self._ancestry(parent).items():
            if ancestor in upward:
                transform: Array = np.linalg.inv(matrix) @ upward[ancestor]
                return transform
        return None

    def mount(self, base: str, frame: str) -> Mount | None:
        """Where a sensor's frame sits in the base frame."""
        matrix = self.between(base, frame if frame == base else self.resolve(frame) or frame)
        if matrix is None:
            return None
        position, yaw = _planar(matrix)
        return Mount(position.real, position.imag, yaw, bool(matrix[2, 2] < 0))

    def tilt(self, base: str, frame: str, axis: int) -> float:
        """How far in rad a frame's x (0) or y (1) axis points out of the base's plane."""
        matrix = self.between(base, self.resolve(frame) or frame)
        return 0.0 if matrix is None else math.asin(min(abs(matrix[2, axis]), 1.0))

    def pose(self, parent: str, child: str) -> Pose | None:
        """The child's pose in the parent's plane."""
        matrix = self.between(parent, child)
        return None if matrix is None else _planar(matrix)

    def parents(self, frame: str) -> list[str]:
        """The frame itself and all above it."""
        return list(self._ancestry(frame))

    def _ancestry(self, frame: str) -> dict[str, Array]:
        matrices = {frame: np.eye(4)}
        while frame in self._links and self._links[frame][0] not in matrices:
            parent, values = self._links[frame]
            matrices[parent] = _matrix(values) @ matrices[frame]
            frame = parent
        return matrices


def _planar(matrix: Array) -> Pose:
    return Pose(complex(matrix[0, 3], matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))


def _matrix(values: tuple[float, ...]) -> Array:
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
