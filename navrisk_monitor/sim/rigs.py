"""Random robots, sensors and drivers, over the range of what people run."""

import math

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.geometry.footprint import Circle, Footprint
from navrisk_monitor.sim import specs
from navrisk_monitor.sim.specs import Driver, Robot, Sensor

_LONG = 0.14  # of the robots
_CAR_LIKE = 0.35  # of those
_FAST = 0.1  # of the drivers of robots that are large enough


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """As likely to be near `low` as near `high`, by ratio."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def draw_robot(rng: Generator, footprint: Footprint | None = None) -> Robot:
    """Most are 0.1 to 0.45 m in radius, and a few 2.6 m long; or the box around a footprint."""
    radius = log_uniform(rng, 0.1, 0.45) if rng.random() < 0.8 else log_uniform(rng, 0.03, 0.6)
    shape, curvature = (radius, 0.0, 0.0), 0.0
    if isinstance(footprint, Circle):
        shape = footprint.radius, 0.0, 0.0
    elif footprint:
        x, y = footprint.outline.real, footprint.outline.imag
        shape = max(x.max(), 0.01), max(-x.min(), 0.01), np.abs(y).max()
    elif rng.random() < _LONG:
        long = log_uniform(rng, 0.5, 2.6)
        front = long * rng.choice([0.5, rng.uniform(0.15, 0.85)])
        shape = front, long - front, long * rng.uniform(0.18, 0.32)
        if rng.random() < _CAR_LIKE:
            shape, curvature = (0.8 * long, 0.2 * long, shape[2]), rng.uniform(1.0, 1.8) / long
    elif rng.random() < 0.35:
        corner = rng.uniform(0.5, 0.85)
        long = radius * math.cos(corner)
        ends = rng.permutation([long, long * rng.choice([1.0, rng.uniform(0.4, 1.0)])])
        shape = ends[0], ends[1], radius * math.sin(corner)
    sluggish = rng.random() < 0.25  # driven over Wi-Fi, with soft motor control
    acceleration = log_uniform(rng, 0.4, 2.5)
    return Robot(
        *shape,
        acceleration=acceleration,
        deceleration=min(acceleration * rng.uniform(1.0, 2.0) + 0.3, 3.5),
        turn_acceleration=log_uniform(rng, 1.5, 6.0),
        delay=rng.uniform(0.15, 0.45) if sluggish else rng.uniform(0.0, 0.12),
        lag=rng.uniform(0.05, 0.25) if sluggish else rng.uniform(0.025, 0.1),
        veer=rng.normal(0.0, 0.01),
        odometry_every=int(rng.choice([4, 8])) if sluggish else int(rng.choice([1, 2, 2, 4])),
        odometry_error=rng.normal(0.0, 0.015),
        slip=rng.normal(0.0, 0.04),
        odometry_jitter=rng.uniform(0.0, 0.04) if sluggish else rng.uniform(0.0, 0.004),
        curvature=curvature,
    )


def room_for(robot: Robot) -> float:
    """The radius that people leave it. Nobody gives a long robot the whole circle around it."""
    return min(robot.radius, 1.6 * robot.inner_radius)


def draw_lidar(rng: Generator, robot: Robot, degraded: bool = False) -> Sensor:
    """5 to 40 Hz, 70° to 360°, 60 to 1,080 beams. A degraded one is poor in every way at once."""
    view = math.radians(
        rng.choice([360, 270, 240, 180, 87, 70], p=[0.66, 0.13, 0.08, 0.1, 0.02, 0.01])
    )
    all_round = view > 6
    beams = rng.choice(
        [60, 120, 180, 240, 360, 720, 1080], p=[0.03, 0.05, 0.25, 0.15, 0.4, 0.1, 0.02]
    )
    offset = robot.front * (rng.uniform(-0.5, 0.5) if all_round else rng.uniform(0.3, 0.95))
    lidar = Sensor(
        beams=int(beams),
        spread=view,
        every=int(rng.choice([8, 6, 5, 4, 2, 1], p=[0.27, 0.12, 0.1, 0.46, 0.04, 0.01])),
        range_min=min(float(rng.choice([0.02, 0.05, 0.12, 0.15])), robot.inner_radius),
        range_max=float(rng.choice([3.5, 5.0, 8.0, 12.0, 25.0])),
        offset=max(offset, -0.9 * (robot.rear or robot.front)),
        yaw=float(rng.choice([0.0, math.pi, math.pi / 2])) if all_round else 0.0,
        noise=float(rng.choice([0.0, log_uniform(rng, 0.002, 0.025)], p=[0.1, 0.9])),
        dropout=float(rng.choice([0.0, log_uniform(rng, 0.005, 0.25)])),
        strays=float(rng.choice([0.0, log_uniform(rng, 0.0003, 0.008)])),
        weakness=float(rng.choice([0.0, log_uniform(rng, 0.05, 0.7)], p=[0.65, 0.35])),
        latency=float(rng.choice([0.0, rng.uniform(0.0, 0.12)])),
    )
    if lidar.every >= 6 and rng.random() < 0.5:  # a slow lidar, often stamped on arrival
        lidar = lidar._replace(jitter=rng.uniform(0.02, 0.22))
    if view < 2:  # a depth camera
        lidar = lidar._replace(range_min=rng.uniform(0.2, 0.6), every=max(lidar.every, 4))
    elif rng.random() < 0.1:
        lidar = lidar._replace(range_min=max(robot.front - offset, 0) + rng.uniform(0.03, 0.3))
    elif all_round and rng.random() < 0.25:
        room = min(robot.inner_radius, robot.front - offset, (robot.rear or robot.front) + offset)
        if room > 0.09 and lidar.range_min < room - 0.04:
            reach = rng.uniform(max(lidar.range_min, 0.05), room - 0.03)
            lidar = lidar._replace(posts=int(rng.integers(1, 5)), post_range=reach)
    if rng.random() < 0.05:
        lidar = lidar._replace(ghosts=rng.uniform(0.3, 2.5))
    if not degraded:
        return lidar
    return lidar._replace(
        every=int(rng.choice([8, 6])),
        noise=rng.uniform(0.02, 0.04),
        dropout=rng.uniform(0.15, 0.4),
        strays=rng.uniform(0.005, 0.015),
        latency=rng.uniform(0.05, 0.2),
    )


def draw_sonars(rng: Generator) -> Sensor:
    """A ring of 8 to 24, or a fan of 5 to 8 across the front."""
    ring = rng.random() < 0.7
    count = int(rng.choice([8, 12, 16, 24] if ring else [5, 7, 8]))
    return Sensor(
        beams=count,
        spread=math.tau if ring else math.pi,
        cone=math.radians(rng.uniform(15, 40)),
        every=int(rng.choice([4, 4, 6, 8])),
        range_min=0.02,
        range_max=float(rng.choice([2.0, 3.0, 4.0, 5.0])),
        yaw=math.pi / count if ring else 0.0,
        noise=log_uniform(rng, 0.003, 0.02),
        dropout=rng.uniform(0.0, 0.06),
        strays=rng.uniform(0.0, 0.01),
    )


def draw_driver(rng: Generator, robot: Robot, controller: int) -> Driver:
    """Most are sound. Some are tuned too boldly, lose their place, stall or misjudge their size."""
    fastest = min(0.12 + 4.0 * robot.radius, 1.5, 0.35 / (robot.delay + robot.lag))
    speed = log_uniform(rng, 0.15, 1.5) if rng.random() < 0.9 else log_uniform(rng, 0.05, 0.2)
    speed = speed if speed < fastest else fastest * rng.uniform(0.4, 1.0)
    if robot.radius > 0.15 and robot.delay < 0.13 and rng.random() < _FAST:
        speed = rng.uniform(1.2, 3.0)
    by_hand = controller in (specs.JOYSTICK, specs.WANDERER)
    stalls = rng.random() < (0.6 if by_hand else 0.2)
    guarded = not by_hand and controller != specs.OMNIDIRECTIONAL and rng.random() < 0.25
    drift = log_uniform(rng, 0.08, 0.35) if rng.random() < 0.25 else rng.uniform(0.0, 0.04)
    return Driver(
        controller=controller,
        speed=max(speed, 0.05),
        turn_rate=rng.uniform(0.5, 1.8),
        size=room_for(robot) if rng.random() < 0.75 else robot.inner_radius * rng.uniform(0.7, 1.0),
        margin=rng.uniform(0.06, 0.35),
        foresight=rng.uniform(0.8, 2.2),
        gain=rng.uniform(1.0, 2.5) / (1 + 2 * (robot.delay + robot.lag) + 0.7 * by_hand),
        stopping=robot.deceleration * rng.uniform(0.15, 0.6),
        reaction=rng.uniform(0.2, 0.8) if by_hand else 0.0,
        every=1 if rng.random() < 0.8 else 2,
        keys=by_hand and rng.random() < 0.4,
        stall_rate=rng.uniform(0.02, 0.12) if stalls else 0.0,
        stall_time=rng.uniform(1.0, 3.5) if by_hand else rng.uniform(0.4, 2.5),
        drift=0.0 if by_hand else drift * min(robot.radius / 0.15, 1.0),
        guard_time=rng.uniform(0.8, 2.0) if guarded else 0.0,
        guard_margin=rng.uniform(0.02, 0.15),
        wait=rng.uniform(0.3, 1.2),
        facing=float(rng.choice([0.0, rng.uniform(0.1, 1.0)], p=[0.35, 0.65])),
    )
