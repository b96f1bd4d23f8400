"""Scripted drives with exact scans, for any sensor layout and any motion."""

import cmath
import functools
import math

import numpy as np

from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.geometry.footprint import footprint_of
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.odometry import displacement
from navrisk_monitor.core.samples import Cloud, Command, Echo, Mount, Odom, Pose, Scan, Velocity
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.geometry import cast
from navrisk_monitor.sim.worlds import box, disc, obstacles_of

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

    def velocity_at(self, time):
        return self.velocity

    def times(self, rate, phase):
        return np.arange(phase, self.seconds, 1 / rate).tolist()

    def odometry(self, rate=20):
        return [Odom(t, self.pose(t), self.velocity_at(t), 100 + t) for t in self.times(rate, 0.0)]

    def commands(self):
        return [Command(t, self.velocity_at(t)) for t in self.times(10, 0.02)]

    def scans(
        self, rate=10, beams=360, view=360, mount=None, name='scan', noise=0.0, far=8.0, near=0.05
    ):
        mount, rng, scans = mount or Mount(), np.random.default_rng(0), []
        spacing, first = math.radians(view) / beams, -math.radians(view) / 2
        for time in self.times(rate, 0.06):
            pose = self.pose(time).then(Pose(complex(mount.x, mount.y), mount.yaw))
            start = pose.yaw + first + (spacing if mount.upside_down else 0)
            ranges = ranges_from(self.world(time), pose.position, start, spacing, beams)
            ranges = ranges + rng.normal(0, noise, beams)
            ranges[(ranges >= far) | (ranges < near)] = np.inf
            ranges = (ranges[::-1] if mount.upside_down else ranges).astype(np.float32)
            scans.append(Scan(time, name, ranges, first, spacing, near, far, mount, 100 + time))
        return scans

    def echoes(self, yaws, cone=0.5, no_echo=3.0, rate=10):
        echoes = []
        for time in self.times(rate, 0.06):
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


class Manoeuvre(Drive):
    """`motion` gives the linear and the angular velocity at a time."""

    def __init__(self, world, motion, seconds):
        super().__init__(world, seconds=seconds)
        self._motion, self._poses = motion, [Pose()]
        for time in np.arange(0.005, seconds + 0.02, 0.01):
            self._poses.append(self._poses[-1].then(displacement(self.velocity_at(time), 0.01)))

    def velocity_at(self, time):
        linear, angular = self._motion(time)
        return Velocity(complex(linear), angular)

    def pose(self, time):
        step = min(int(time * 100), len(self._poses) - 1)
        return self._poses[step].then(displacement(self.velocity_at(time), time - step / 100))


def rectangle(front, rear, side):
    return str([[front, side], [-rear, side], [-rear, -side], [front, -side]])


def person(start, velocity, time):
    """Two legs, which swing in turn."""
    speed = abs(velocity)
    heading = velocity / speed if speed else 1
    leg = heading * complex(0.2 * min(speed, 1.2) * math.sin(5.5 * time), 0.09)
    return disc(start + velocity * time + leg, 0.06) + disc(start + velocity * time - leg, 0.06)


def until_contact(drive, **size):
    """The drive, cut off where the footprint first touches something."""
    footprint = footprint_of(size.get('footprint', ''), size.get('robot_radius', RADIUS))
    for time in np.arange(0.0, drive.seconds, 0.01).tolist():
        pose, pieces = drive.pose(time), obstacles_of(drive.world(time))
        a, b = pose.inward(pieces['a']), pose.inward(pieces['b'])
        nearest = a + (b - a) * np.clip(-(a / (b - a + 1e-9)).real, 0, 1)
        near = np.abs(nearest) < footprint.radius + pieces['radius']
        along = ((b - a) / (np.abs(b - a) + 1e-9))[near, None] * np.linspace(-1, 1, 301)
        points = nearest[near, None] + along * footprint.radius
        within = np.abs(points - (a + b)[near, None] / 2) <= np.abs(b - a)[near, None] / 2 + 1e-6
        gaps = footprint.clearance(points.ravel()).reshape(points.shape)
        if (within & (gaps <= pieces['radius'][near, None])).any():
            drive.seconds = time
            return drive
    return None


def rays_to(drive, time, mount, rays, tops):
    """The range along each of the sensor's rays, to the floor or to pieces of those heights."""
    x, y, z = mount.rotation() @ rays.T
    pose, level = drive.pose(time), np.hypot(x, y)
    origin, bearings = pose.outward(complex(mount.x, mount.y)), np.arctan2(y, x) + pose.yaw
    ranges = np.where(z < -1e-6, mount.z / np.maximum(-z, 1e-6), np.inf)
    for pieces, (bottom, top) in zip(drive.world(time), tops, strict=True):
        fan = ranges_from(pieces, origin, 0.0, math.tau / 3600, 3600)
        hits = fan[np.rint(bearings / math.tau * 3600).astype(int) % 3600] / level
        heights = mount.z + z * np.minimum(hits, 1e3)
        ranges = np.where((heights > bottom) & (heights < top), np.minimum(hits, ranges), ranges)
    return ranges


def clouds(drive, mount, rays, tops, near=0.3, far=8.0, noise=0.005):
    """The drive's world is several lists of pieces, one for each of `tops`."""
    rng, result = np.random.default_rng(0), []
    for time in drive.times(10, 0.06):
        ranges = rays_to(drive, time, mount, rays, tops) + rng.normal(0, noise, len(rays))
        ranges[(ranges < near) | (ranges > far)] = np.nan
        points = (rays * ranges[:, None]).astype(np.float32)
        result.append(Cloud(time, 'points', points, mount, 100 + time))
    return result


def judge(*streams, **parameters):
    return judge_in_this_order(in_order(streams), **parameters)


def judge_in_this_order(samples, **parameters):
    return [x.verdict for x in assess(samples, **parameters)]


def assess(samples, **parameters):
    return list(
        play(Monitor(Parameters(**{'robot_radius': RADIUS, **parameters}), model()), samples)
    )


def ordinary(drive, scans=None, odometry=None, **parameters):
    """With 1 cm of noise, and cmd_vel."""
    streams = odometry or drive.odometry(), scans or drive.scans(noise=0.01), drive.commands()
    return judge(*streams, **parameters)


def is_warned(verdicts, drive, lead=1.0):
    """Whether an alarm is unbroken for the drive's last `lead` seconds."""
    in_force = max(x.time for x in verdicts if x.time <= drive.seconds - lead)
    return levels(verdicts, in_force) <= {Level.WARN, Level.ERROR}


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
