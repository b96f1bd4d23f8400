"""The speed along a command from which the robot can still stop within what it sees free."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.acting.free_way import Surveyor, Way
from navrisk_monitor.core.geometry.rollouts import arcs
from navrisk_monitor.core.perception.odometry import displacement
from navrisk_monitor.core.samples import DRIVING_SPEED, Array, Pose, Velocity
from navrisk_monitor.core.scene import CREEPING_SPEED, Scene

_PROMPT = 0.25  # s of the reaction time at most; the rest is covered by the commands on their way
HEADROOM = 1.3  # times a command's speed, up to which the safe one is worked out
_NEXT_DECISION = 0.2  # s; this keeps the robot clear of the braking check
_STAND_OFF = 0.11  # m short of an obstacle, for a command that pushes at it
_PUSHING = 0.2  # m/s; a slower command means to come close, and may
_SLUGGISH = 0.8  # m/s^2 at which a slow base gathers speed
_ASTRAY = 0.08  # m to the side, for each m that the robot is bound to go
_SLOWING = 1 - (np.arange(16) + 0.5) / 16  # shares of the speed, over a stop in 16 steps
_DOCKING = 0.08  # m/s; a slower command is not held well clear
_BEYOND = 0.15  # m that are surveyed past the stand-off
_LEAST_CAP = 0.05  # m/s that a free command may have, wherever the robot is now headed
_SHARES = np.array([1.0, 0.7, 0.45, 0.2])  # of the allowed speed, tried among movers
_MOVER_MARGIN = 0.08  # m to keep from a mover, besides the spread of its track
_MOVER_SLACK = 0.5  # s by which the robot is to stand before a mover reaches it
_MOVER_STEPS = np.linspace(0.1, 1.0, 10)  # shares of the time until the robot would stand


class Allowance(NamedTuple):
    """How fast and how far a command may be followed. Speeds are shares of the command's."""

    most: float = math.inf  # from which the robot stops in time along the command
    advised: float = math.inf  # and also if it carries on as it now goes
    room: float = math.inf  # m that it may still go along the command
    obstacle: complex | None = None  # in the base frame; None for unseen ground
    for_a_mover: bool = False  # whether that obstacle moves


class _Course(NamedTuple):
    """Where the commands on their way lead, how far that is, and the velocity that they leave."""

    poses: list[Pose]
    lengths: list[float]
    velocity: Velocity


def allowance(
    scene: Scene,
    wish: Velocity,
    age: float,
    on_their_way: Sequence[tuple[float, Velocity]],
    blind_speed: float,
) -> Allowance:
    """What a scene `age` s old allows, once the base has obeyed the commands `on_their_way`."""
    if scene.footprint.pace(wish) < CREEPING_SPEED / 3:
        return Allowance()
    # A base that gathers speed more slowly than it turns takes a tighter way than it was told.
    courses = [_carried(scene, on_their_way, math.inf)]
    if (sluggish := _carried(scene, on_their_way, _SLUGGISH)) != courses[0]:
        courses.append(sluggish)
    each = (_after(course, scene, wish, age, blind_speed) for course in courses)
    return min(each, key=lambda x: (x.advised, x.room))


def steering(scene: Scene, wish: Velocity) -> float:
    """The turn rate with which to brake: none, unless the robot would then slide into something."""
    (linear, angular), brakes = scene.velocity, scene.brakes
    speed = abs(linear)
    if speed < DRIVING_SPEED or brakes.reaction_time > 2 * _PROMPT:
        return 0.0
    surveyor, step = Surveyor(scene, brakes.way(speed)), speed / brakes.deceleration / len(_SLOWING)
    lengths = np.arange(len(_SLOWING) + 1.0)
    for turn in (0.0, wish.angular, angular / 2, angular):
        yaws = turn * step * lengths
        positions = np.append(0j, (linear * step * _SLOWING * np.exp(1j * yaws[1:])).cumsum())
        if surveyor.through(positions, yaws, lengths).length == math.inf:
            return turn
    return 0.0


def _after(
    course: _Course, scene: Scene, wish: Velocity, age: float, blind_speed: float
) -> Allowance:
    (poses, lengths, velocity), pace = course, scene.footprint.pace(wish)
    prompt = min(scene.brakes.reaction_time, _PROMPT)
    brakes = scene.brakes._replace(reaction_time=prompt + age + _NEXT_DECISION)
    length = brakes.way(HEADROOM * pace) + _STAND_OFF + _BEYOND
    surveyor = Surveyor(scene, lengths[-1] + length, _ASTRAY * lengths[-1])
    if lengths[-1] > 0:
        positions, yaws = map(np.array, zip(*poses, strict=True))
        committed = surveyor.through(positions, yaws, np.array(lengths))
        if committed.length < math.inf:
            return Allowance(0.0, 0.0, 0.0, committed.obstacle)
    way = surveyor.along(poses[-1], wish, length)
    if way.obstacle is None and brakes.speed_for(way.length) < blind_speed:
        seen = surveyor.along(poses[-1], wish, length, unseen=False)
        way = min(seen, Way(brakes.way(blind_speed), None, 0.0), key=lambda x: x.length)
    room = way.length - _STAND_OFF * way.squareness * min(pace / _PUSHING, 1.0)
    if pace > _DOCKING:
        room = min(room, way.wide)
    if wish.linear:
        room = min(room, scene.sight(wish.linear / abs(wish.linear)) - lengths[-1])
    advised = most = brakes.speed_for(room) / pace
    # A base that is told to stop leaves the command's arc: it carries on, and soon goes straight.
    onward = (wish.linear * velocity.linear.conjugate()).real > 0
    if onward and abs(velocity.linear) > DRIVING_SPEED:
        for carried in (velocity, velocity._replace(angular=0.0)):
            ahead = surveyor.along(poses[-1], carried, brakes.way(pace), unseen=False)
            advised = min(advised, max(brakes.speed_for(ahead.length), _LEAST_CAP) / pace)
    own = Allowance(most, advised, max(room, 0.0), way.obstacle)
    if scene.tracks and advised > 0:
        return _among_movers(scene, wish, min(advised, 1.0), age) or own
    return own


def _carried(
    scene: Scene, on_their_way: Sequence[tuple[float, Velocity]], acceleration: float
) -> _Course:
    poses, lengths, velocity = [Pose()], [0.0], scene.velocity
    for duration, command in on_their_way:
        slowest = abs(velocity.linear) - scene.brakes.deceleration * duration
        if abs(command.linear) < slowest:
            command = command._replace(linear=velocity.linear * (slowest / abs(velocity.linear)))
        if abs(command.linear) > (fastest := abs(velocity.linear) + acceleration * duration):
            command = command._replace(linear=command.linear * (fastest / abs(command.linear)))
        velocity = command
        poses.append(poses[-1].then(displacement(velocity, duration)))
        lengths.append(lengths[-1] + scene.footprint.pace(velocity) * duration)
    return _Course(poses, lengths, velocity)


def _among_movers(scene: Scene, wish: Velocity, share: float, age: float) -> Allowance | None:
    """A lesser share, if at this one a mover would reach the robot before it could stand."""
    shares, brakes = share * _SHARES, scene.brakes
    speed = max(share * abs(wish.linear), abs(scene.velocity.linear))
    horizon = age + brakes.reaction_time + speed / brakes.deceleration + _MOVER_SLACK
    times, velocities = horizon * _MOVER_STEPS, scene.velocities()
    positions, yaws = arcs([wish.scaled(x) for x in shares.tolist()], times)
    points = scene.points[-len(velocities) :]
    places = points[:, None] + velocities[:, None] * np.tile(times, len(shares))
    sweep = scene.footprint.sweep(positions.ravel(), yaws.ravel(), places)
    now = scene.footprint.clearance(points)[:, None]
    spread = max(track.spread for track in scene.tracks)
    margins = np.tile(_MOVER_MARGIN + spread * times / 2, len(shares))
    near = (sweep < margins) & (sweep < now - _MOVER_MARGIN / 2)
    meets: Array = np.asarray(near.any(0).reshape(len(shares), -1).any(1))
    if not meets[0]:
        return None
    allowed = float(shares[~meets].max(initial=0.0))
    nearest = complex(points[sweep[:, : len(times)].min(1).argmin()])
    return Allowance(allowed, allowed, math.inf if allowed else 0.0, nearest, for_a_mover=True)
