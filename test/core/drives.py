"""Scripted drives with exact scans, for any sensor layout and any motion."""

import cmath
import functools
import math

import numpy as np

from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Echo, Mount, Odom, Pose, Scan, Velocity
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.geometry import cast
from navrisk_monitor.sim.worlds import box, obstacles_of

RADIUS = 0.22
ROOM = box(0.5 + 0.1j, 5 + 5j)  # its far wall is at x = 3
CONTACT = (3 - RADIUS) / 0.5  # s, at 0.5 m/s
BIG_ROOM = box(3 + 0.3j, 10 + 5j)
BOX = '[[0.5, 0.2], [-0.5, 0.2], [-0.5, -0.2], [0.5, -0.2]]'

model = functools.cache(Model)


def ranges_from(pieces, origin, first, spacing, count):
    ranges = np.empty(count)
    fan = np.exp(1j * spacing * np.arange(count))
    cast(obstacles_of(pieces), origin, first, spacing, fan, 99.0, ranges, np.empty(count))
    return ranges


class Drive:
    """A constant velocity from the origin. `world` is pieces, or a function of time."""

    def __init__(self, world=ROOM, linear=0.5, angular=0.0, seconds=CONTACT):
        self.world = world if callable(world) else lambda time: world
        self.velocity, self.seconds = Velocity(complex(linear), angular), seconds

    def pose(self, time):
        linear, angular = self.velocity
        if not angular:
            return Pose(linear * time)
        return Pose(linear * (cmath.rect(1, angular * time) - 1) / (1j * angular), angular * time)

    def times(self, rate, phase):
        return np.arange(phase, self.seconds, 1 / rate).tolist()

    def odometry(self, rate=20):
        return [Odom(t, self.pose(t), self.velocity, 100 + t) for t in self.times(rate, 0.0)]

    def scans(self, rate=10, beams=360, view=360, mount=None, name='scan', noise=0.0, far=8.0):
        mount, rng, scans = mount or Mount(), np.random.default_rng(0), []
        spacing, first = math.radians(view) / beams, -math.radians(view) / 2
        for time in self.times(rate, 0.06):
            pose = self.pose(time).then(Pose(complex(mount.x, mount.y), mount.yaw))
            start = pose.yaw + first + (spacing if mount.upside_down else 0)
            ranges = ranges_from(self.world(time), pose.position, start, spacing, beams)
            ranges = np.where(ranges < far, ranges + rng.normal(0, noise, beams), np.inf)
            ranges = (ranges[::-1] if mount.upside_down else ranges).astype(np.float32)
            scans.append(Scan(time, name, ranges, first, spacing, 0.05, far, mount, 100 + time))
        return scans

    def echoes(self, yaws, cone=0.5, no_echo=3.0):
        echoes = []
        for time in self.times(10, 0.06):
            for index, yaw in enumerate(yaws):
                mount = Mount(RADIUS * math.cos(yaw), RADIUS * math.sin(yaw), yaw)
                pose = self.pose(time).then(Pose(complex(mount.x, mount.y), yaw))
                rays = ranges_from(
                    self.world(time), pose.position, pose.yaw - cone / 2, cone / 40, 41
                )
                reading = rays.min() if rays.min() < 3 else no_echo
                echoes.append(Echo(time, f'sonar{index}', reading, cone, 0.02, 3.0, mount))
        return echoes

    def verdicts(self, **parameters):
        return judge(self.odometry(), self.scans(), **parameters)


def judge(*streams, **parameters):
    return judge_in_this_order(in_order(streams), **parameters)


def judge_in_this_order(samples, **parameters):
    monitor = Monitor(Parameters(**{'robot_radius': RADIUS, **parameters}), model())
    return [x.verdict for x in play(monitor, samples)]


def sonars(count):
    return {'scan_topics': [], 'range_topics': [f'sonar{index}' for index in range(count)]}


def edited(scans, edit, start=0.0, end=math.inf):
    """`edit` takes a copy of the ranges and the beams' angles in degrees, and changes the copy."""
    result = []
    for scan in scans:
        ranges = scan.ranges.copy()
        if start <= scan.time < end:
            edit(ranges, np.degrees(scan.angle_min + scan.angle_increment * np.arange(len(ranges))))
        result.append(scan._replace(ranges=ranges))
    return result


def levels(verdicts, start=0.3, end=math.inf):
    return {verdict.level for verdict in verdicts if start <= verdict.time < end}


def first(verdicts, *wanted):
    return next(x for x in verdicts if x.level in wanted and x.time > 0.3)


def first_alarm(verdicts):
    return first(verdicts, Level.WARN, Level.ERROR)
