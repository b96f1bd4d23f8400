"""Where the robot is, also while no verdict is possible."""

import math
from typing import NamedTuple

from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.samples import MapFix, Pose, Velocity


class Whereabouts(NamedTuple):
    """As the odometry and the localisation last had it."""

    pose: Pose  # in the map frame if `in_map`, and else in the odometry's
    in_map: bool
    fresh: bool  # the localisation is, and so is the odometry
    velocity: Velocity | None  # None while the odometry is silent
    under_way: bool  # it drives, or did when the odometry was last heard


class Localisation:
    """Keeps the latest transform from the map to the odometry's frame."""

    def __init__(self) -> None:
        self._fix: MapFix | None = None
        self._renewed = -math.inf

    def take(self, fix: MapFix) -> None:
        """One that repeats the last stamp is no sign of life."""
        if not (self._fix and fix.stamp and fix.stamp == self._fix.stamp):
            self._renewed = fix.time
        self._fix = fix

    def lapse(self) -> None:
        """Time has jumped back, so only a new fix is fresh."""
        self._renewed = -math.inf

    def place(self, pose: Pose) -> Pose | None:
        """A pose of the odometry's frame in the map, if there has been a fix."""
        return self._fix.odom_frame.then(pose) if self._fix else None

    def is_fresh(self, now: float, odometer: Odometer, timeout: float) -> bool:
        """Whether the fix has come lately, and is not stamped long before the odometry."""
        if self._fix is None or self._fix.static:
            return self._fix is not None
        stamp = odometer.stamp_at(odometer.now(now)) if self._fix.stamp else None
        return now - self._renewed < timeout and (not stamp or stamp - self._fix.stamp < timeout)
