"""One moment as the monitor knows it. The model and the geometric rules start from the same."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.brakes import Brakes
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.geometry.ground import Ground
from navrisk_monitor.core.samples import DRIVING_SPEED, NO_POINTS, Array, Pose, Velocity

PLAN_SPACING = 0.05  # m
CREEPING_SPEED = 0.003  # m/s of the footprint's fastest point
_AHEAD = 0.6  # rad about the direction of travel
_CREEPING_TURN = 0.05  # rad/s, for a round robot


class Track(NamedTuple):
    """A thing that moves, in the base frame. Its velocity is that over the ground."""

    points: Array
    position: complex
    velocity: complex
    spread: float  # m/s, the velocity's standard deviation along any one axis
    age: float  # s for which it has been followed


class Suspect(NamedTuple):
    """A thing that counts as standing, but has just changed or has lately `moved`."""

    position: complex
    velocity: complex
    size: float
    belief: float  # how far free ground bears the velocity out, from 0 to 1
    age: float  # s since it was first seen, or since it last moved
    moved: bool


class Scene(NamedTuple):
    """Points are in the base frame."""

    time: float  # on the motion clock
    pose: Pose  # in the smooth frame, which starts anew after a break in the odometry
    footprint: Footprint
    points: Array  # cleaned obstacle points: those that stand, and then each track's
    velocity: Velocity
    command: Velocity | None = None
    plan: Array | None = None
    view: int = sectors.ALL  # the sectors that working sensors cover
    has_lidar: bool = True  # or any other sensor that sweeps
    lone_share: float = 0.0
    command_overdue: float = 0.0  # s for which the next command has been expected
    run: int = 0  # counts the breaks in the odometry
    odom_frame: Pose = Pose()  # where the odometry's own frame stands in the smooth one
    tracks: tuple[Track, ...] = ()
    remembered: range = range(0)  # the points that no sensor shows now
    changed_share: float = 0.0  # of the last sweep's points, those on ground that was free
    ground: Ground = Ground()
    sights: tuple[tuple[int, float], ...] = ()  # each sensor's sectors, and m from the base
    suspects: tuple[Suspect, ...] = ()
    brakes: Brakes = Brakes()  # the parameters, or what was measured where that is worse

    def standing(self) -> Array:
        """The points that do not move."""
        if not self.tracks:
            return self.points
        return self.points[: len(self.points) - sum(len(track.points) for track in self.tracks)]

    def velocities(self) -> Array:
        """Those of the other points."""
        if not self.tracks:
            return NO_POINTS
        return np.array([track.velocity for track in self.tracks for _ in range(len(track.points))])

    def heading(self) -> complex:
        """The direction of travel; forward for a robot that stands or turns on the spot."""
        for least in (DRIVING_SPEED, CREEPING_SPEED):
            for velocity in (self.velocity, self.command):
                if velocity and abs(velocity.linear) > least:
                    return velocity.linear / abs(velocity.linear)
        return 1 + 0j

    def sight(self, heading: complex) -> float:
        """How many m beyond the footprint the sensors see that way; inf if none looks there."""
        ahead = sectors.span(cmath.phase(heading) - _AHEAD / 2, _AHEAD)
        farthest = max((sight for view, sight in self.sights if view & ahead), default=math.inf)
        return farthest - float((self.footprint.outline / heading).real.max())

    def is_moving(self) -> bool:
        """Whether any part of the footprint advances, however slowly."""
        return self.footprint.pace(self.velocity) > CREEPING_SPEED

    def is_active(self) -> bool:
        """Whether the robot moves or is told to."""
        return any(
            self.footprint.pace(x) > CREEPING_SPEED or abs(x.angular) > _CREEPING_TURN
            for x in (self.velocity, self.command)
            if x
        )
