"""Things that move: people as a pair of legs, trolleys as boxes, and round robots."""

import cmath
import math
from typing import Any

from numpy.random import Generator

from navrisk_monitor.core.samples import DRIVING_SPEED, Array
from navrisk_monitor.sim.geometry import clamp, gap_to_robot, length, nearest_on
from navrisk_monitor.sim.jit import compiled
from navrisk_monitor.sim.planning import ROUTE_SPACING
from navrisk_monitor.sim.specs import Robot

PIECES = 4  # obstacles for each
LEG_RADIUS = 0.055  # m
_BODY = 0.25  # m from a person's centre to the toe of a usual stride
_FEET = 1.0  # m/s at which a stride lengthens or shortens, so that no leg jumps
_AWAY = 1e3 + 0j  # where the pieces that it does not need lie


@compiled
def extent(mover: Any) -> float:
    """From its centre to its furthest part."""
    return length(mover.half) if mover.half else max(_BODY, 1.3 * mover.stride + LEG_RADIUS)


@compiled
def steer(
    movers: Array, walls: Array, route: Array, position: complex, robot: Robot, rng: Generator
) -> None:
    """Once a step: each turns from the walls and, as far as it notices it, from the robot."""
    for mover in movers:
        if mover.cue and length(position - mover.meeting) > mover.cue:
            continue
        mover.cue = 0.0
        mover.rest -= 0.1
        if rng.random() < 0.1 * mover.rest_rate:
            mover.rest = rng.uniform(0.5, 4.0)
        push, room = 0j, extent(mover) + (0.15 if mover.half else 0.35)
        for obstacle in walls:
            away = mover.position - nearest_on(obstacle.a, obstacle.b, mover.position)
            gap = length(away) - obstacle.radius
            if gap < room:
                push += away * ((room - gap) * 2.5 / (length(away) + 1e-6))
        away = mover.position - position
        gap = length(away) - robot.front - extent(mover)
        if gap < mover.courtesy and mover.courtesy > 0:
            side = 1j if (mover.heading.conjugate() * away).imag < 0 else -1j
            push += away * (0.3 - 0.5 * side) * ((1 - gap / mover.courtesy) / length(away))
        if mover.way and len(route):
            push += _along(mover, route)
        turn, most = cmath.phase(1 + push * mover.heading.conjugate()), 0.15 if mover.half else 0.3
        if abs(turn) > 2 * most:  # it slows for a sharp turn
            mover.pace *= 0.6
        mover.heading *= cmath.rect(1.0, clamp(turn, -most, most) + rng.normal(0.0, mover.wander))


@compiled
def _along(mover: Any, route: Array) -> complex:
    """A pull along the robot's route, with it or against it, in the mover's own lane."""
    nearest = 0
    for index in range(0, len(route), 2):
        if length(route[index] - mover.position) < length(route[nearest] - mover.position):
            nearest = index
    ahead = nearest + mover.way * int((0.6 + mover.speed) / ROUTE_SPACING)
    if not 0 < ahead < len(route):
        mover.way = 0
        return 0j
    tangent = route[ahead] - route[ahead - 1]
    pull = route[ahead] + 1j * tangent * (mover.lane / ROUTE_SPACING) - mover.position
    return complex(pull * (0.25 / (length(pull) + 1e-9)))


@compiled
def advance(
    movers: Array,
    pieces: Array,
    duration: float,
    position: complex,
    heading: complex,
    robot: Robot,
    robot_speed: float,
) -> None:
    """Move them on. Only the heedless step into a robot, and only into one that drives."""
    back = heading.conjugate()
    for index, mover in enumerate(movers):
        wanted = mover.speed if mover.rest <= 0 and not mover.cue else 0.0
        limit = duration * (2.0 if mover.half else 4.0)
        mover.pace += clamp(wanted - mover.pace, -limit, limit)
        ahead = mover.position + mover.heading * (mover.pace * duration)
        gap = gap_to_robot(robot, (ahead - position) * back)
        closing = gap < gap_to_robot(robot, (mover.position - position) * back)
        careful = mover.courtesy > 0 or abs(robot_speed) < DRIVING_SPEED
        if careful and closing and gap < extent(mover) + 0.03 and duration:
            mover.pace, mover.courtesy = 0.0, max(mover.courtesy, 0.2)
        else:
            mover.position = ahead
            mover.phase += duration * 5.5
        step = _FEET * duration
        mover.swing += clamp(mover.stride * min(mover.pace, 1.3) - mover.swing, -step, step)
        _shape(mover, pieces[PIECES * index : PIECES * (index + 1)])


@compiled
def _shape(mover: Any, pieces: Array) -> None:
    centre, half = mover.position, mover.half
    for index, piece in enumerate(pieces):
        piece.a = piece.b = _AWAY
        piece.radius, piece.seen = LEG_RADIUS, True
        if half.imag:
            corners = (half, -half.conjugate(), -half, half.conjugate(), half)
            piece.a = centre + mover.heading * corners[index]
            piece.b, piece.radius = centre + mover.heading * corners[index + 1], 0.0
        elif half and not index:
            piece.a = piece.b = centre
            piece.radius = half.real
        elif not half and index < 2:
            stride = mover.swing * math.sin(mover.phase)
            piece.a = piece.b = centre + mover.heading * complex(stride, 0.09) * (2.0 * index - 1)
