"""Where a sensor sits on the robot: as the parameters say, or else as tf does."""

import math
from typing import NamedTuple

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Mount
from navrisk_monitor.sensing.kinds import SensorKind
from navrisk_monitor.sensing.transforms import Transforms, frame_name

FARTHEST_MOUNT = 10.0  # m
_MOST_TILT = math.radians(60)


class Placement(NamedTuple):
    """A mounting and where it came from, or None and what is wrong."""

    mount: Mount | None
    text: str
    linked: bool = True  # whether tf or the parameters know the frame at all


class Mountings:
    """Places the sensors. The odometry may rename `odom_frame` and `odom_child` later."""

    def __init__(self, parameters: Parameters, transforms: Transforms) -> None:
        self.base = self.odom_child = frame_name(parameters.base_frame)
        self.odom_frame = frame_name(parameters.odom_frame)
        self._given, self._transforms = parameters.mounts(), transforms

    def place(self, frame: str, kind: SensorKind, stamp: float = 0.0) -> Placement:
        """The mounting at that time. Any joint that it hangs on is followed from now on."""
        found = Placement(self._given.get(frame), 'sensor_mounts')
        if found.mount is None:
            found = self._from_tf(frame, stamp)
        if found.mount:
            rises = found.mount.rotation()[2, kind.level_axes]
            if any(abs(rise) > math.sin(_MOST_TILT) for rise in rises):
                return Placement(None, f"its frame '{frame}' does not look along the floor")
        return found

    def _from_tf(self, frame: str, stamp: float) -> Placement:
        transforms = self._transforms
        for base in (self.base, self.odom_child):
            name = frame if frame == base else transforms.resolve(frame)
            route, mount = transforms.route(base, name), transforms.mount(base, name, stamp)
            if route and mount:
                adrift = self.odom_frame != base and any(self.odom_frame in x for x in route)
                if adrift or math.hypot(mount.x, mount.y, mount.z) > FARTHEST_MOUNT:
                    return Placement(None, f"its frame '{frame}' is not fixed to '{base}'")
                transforms.follow(base, name)
                return Placement(mount, 'tf')
        return Placement(None, f"tf does not link its frame '{frame}' to '{self.base}'", False)
