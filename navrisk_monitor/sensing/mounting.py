"""Where a sensor sits on the robot: as the parameters say, or else as tf does."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from navrisk_monitor.core.samples import Mount
from navrisk_monitor.sensing.kinds import SensorKind
from navrisk_monitor.sensing.transforms import Transforms

_MOST_TILT = math.radians(45)
FARTHEST_MOUNT = 10.0  # m


class Placement(NamedTuple):
    """A mounting and where it came from, or None and what is wrong."""

    mount: Mount | None
    text: str
    linked: bool = True  # whether tf or the parameters know the frame at all


def place(
    frame: str,
    kind: SensorKind,
    given: Mapping[str, Mount],
    transforms: Transforms,
    bases: Iterable[str],
    odom_frame: str,
) -> Placement:
    """`bases` are the frames that may stand for the robot, the best first."""
    if frame in given:
        return Placement(given[frame], 'sensor_mounts')
    bases = list(bases)
    for base in bases:
        mount = transforms.mount(base, frame)
        if mount is None:
            continue
        if max(transforms.tilt(base, frame, axis) for axis in kind.level_axes) > _MOST_TILT:
            return Placement(None, f"its frame '{frame}' does not look along the floor")
        if math.hypot(mount.x, mount.y) > FARTHEST_MOUNT or frame == odom_frame:
            return Placement(None, f"its frame '{frame}' is not fixed to '{base}'")
        return Placement(mount, 'tf')
    return Placement(None, f"tf does not link its frame '{frame}' to '{bases[0]}'", False)
