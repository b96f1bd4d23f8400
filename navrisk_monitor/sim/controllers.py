"""Controllers. Each maps what it sees, in the base frame, to a speed and a turn rate.

`carrot` is a point ahead on the route, as the robot's localisation has it.
"""

import cmath
import math
from typing import Any

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim.geometry import arc_contact, clamp, length
from navrisk_monitor.sim.jit import compiled
from navrisk_monitor.sim.specs import Driver, Robot

Twist = tuple[float, float]


@compiled
def _towards(driver: Driver, bearing: float, speed: float) -> Twist:
    turn = clamp(driver.gain * bearing, -driver.turn_rate, driver.turn_rate)
    return speed * max(math.cos(bearing), 0.0) ** 2, turn


@compiled
def _nearest(points: Array, low: float, high: float) -> complex:
    """The nearest point between two bearings."""
    middle, edge = cmath.rect(1.0, -(low + high) / 2), math.cos((high - low) / 2)
    best, least = complex(1e3, 0.0), 1e3
    for point in points:
        distance = length(point)
        if distance < least and (point * middle).real >= distance * edge:
            best, least = point, distance
    return best


@compiled
def _force(driver: Driver, points: Array, carrot: complex) -> complex:
    reach = driver.margin + 0.2 + 0.5 * driver.foresight * driver.speed
    force = carrot * (1 / (length(carrot) + 1e-6))
    for point in (_nearest(points, 0.0, 2.0), _nearest(points, -2.0, 0.0)):
        gap = max(length(point) - driver.size, 0.02)
        if gap < reach:
            force -= point * (driver.margin * 0.8 * (1 / gap - 1 / reach) / length(point))
    return force


@compiled
def potential_field(driver: Driver, points: Array, carrot: complex, speed: float) -> Twist:
    """Pulled by the carrot, and pushed by the nearest point on each side."""
    force = _force(driver, points, carrot)
    return _towards(driver, cmath.phase(force), speed * clamp(length(force), 0.25, 1.0))


@compiled
def omnidirectional(
    driver: Driver, points: Array, carrot: complex, speed: float, state: Any
) -> Twist:
    """Goes where the potential field pushes it, whichever way it faces."""
    towards = carrot * (1 / (length(carrot) + 1e-6))
    force = _force(driver, points * towards.conjugate(), complex(length(carrot))) * towards
    linear = force * (speed * clamp(length(force), 0.25, 1.0) / (length(force) + 1e-6))
    state.wish_left = linear.imag
    return linear.real, _towards(driver, cmath.phase(carrot) * driver.facing, speed)[1]


@compiled
def pure_pursuit(driver: Driver, points: Array, carrot: complex, speed: float) -> Twist:
    """Follows the route, slowing in bends and, with a margin, near obstacles. It never swerves."""
    bearing = cmath.phase(carrot)
    if abs(bearing) > 0.8:
        return 0.0, math.copysign(driver.turn_rate, bearing)
    curvature = 2 * carrot.imag / (length(carrot) ** 2 + 1e-6)
    gap = length(_nearest(points, -math.pi, math.pi)) - driver.size
    speed *= clamp(gap / (2 * driver.margin + 1e-6), 0.35, 1.0)
    speed = min(speed, driver.turn_rate / (abs(curvature) + 1e-6))
    return speed, speed * curvature


@compiled
def dynamic_window(
    driver: Driver, robot: Robot, points: Array, carrot: complex, speed: float, state: Any
) -> Twist:
    """Tries the arcs that it can reach, and takes the best that is free."""
    reach = driver.speed * driver.foresight + driver.size + 3 * driver.margin
    near = np.array([point for point in points if length(point) < reach] + [complex(1e3, 0.0)])
    xs, ys = near.real.astype(np.float32), near.imag.astype(np.float32)
    fastest = clamp(state.wish_speed + 0.25 * robot.acceleration, 0.0, speed)
    slowest = clamp(state.wish_speed - 0.25 * robot.deceleration, 0.0, fastest)
    swing, interval = 0.25 * robot.turn_acceleration, driver.foresight / 5
    now = length(_nearest(near, -math.pi, math.pi)) - driver.size
    best, choice = math.inf, (0.0, 0.0)
    for trial in (slowest, (slowest + fastest) / 2, fastest):
        for share in (-1.0, -0.5, -0.2, -0.06, 0.0, 0.06, 0.2, 0.5, 1.0):
            turn = clamp(state.wish_turn + share * swing, -driver.turn_rate, driver.turn_rate)
            position, heading, twist = 0j, 1 + 0j, cmath.rect(1.0, turn * interval / 2)
            least = np.float32(1e6)
            for _ in range(5):
                position += heading * twist * (trial * interval)
                heading *= twist * twist
                x, y = np.float32(position.real), np.float32(position.imag)
                for index in range(len(xs)):
                    least = min(least, (xs[index] - x) ** 2 + (ys[index] - y) ** 2)
            gap = math.sqrt(least) - driver.size
            if gap < min(0.3 * driver.margin, now - 1e-3):
                continue
            cost = length(carrot - position) / (max(fastest, 0.05) * driver.foresight)
            cost += 0.25 * abs(cmath.phase((carrot * 1.2 - position) * heading.conjugate()))
            cost += 0.8 * max(1 - gap / (1.5 * driver.margin + 0.02), 0.0) ** 2
            if cost < best:
                best, choice = cost, (trial, turn)
    return choice


@compiled
def joystick(
    driver: Driver,
    robot: Robot,
    points: Array,
    carrot: complex,
    speed: float,
    state: Any,
    rng: Generator,
) -> Twist:
    """A person with an unsteady aim, who lets go or steers off when a collision looms."""
    state.aim += -0.05 * state.aim + rng.normal(0.0, 0.035)
    forward, turn = _towards(driver, cmath.phase(carrot) + state.aim, speed)
    horizon = driver.foresight + driver.reaction
    contact = arc_contact(robot, points, forward, turn * 0.5, horizon, 0.5 * driver.margin)
    if contact < horizon:
        side = _nearest(points, -1.0, 1.0).imag
        forward, turn = forward * contact / horizon, -math.copysign(0.6 * driver.turn_rate, side)
    return forward, turn


@compiled
def wanderer(driver: Driver, robot: Robot, points: Array, state: Any, rng: Generator) -> Twist:
    """Drives on until something is near ahead, then turns away, on the spot or under way."""
    if state.time < state.busy_until:
        return state.busy_speed, state.busy_turn
    if state.busy_turn:
        state.busy_turn, state.aim = 0.0, rng.uniform(0.6, 1.4)
    horizon = (driver.foresight + driver.reaction) * (state.aim or 1.0)
    blocked = arc_contact(robot, points, driver.speed, 0.0, horizon, 0.5 * driver.margin) < horizon
    if blocked or rng.random() < 0.015:
        side = -_nearest(points, -1.2, 1.2).imag if blocked else rng.normal()
        state.busy_turn = math.copysign(driver.turn_rate * rng.uniform(0.5, 1.0), side)
        state.busy_speed = driver.speed * (0.0, 0.0, 0.3, 0.7)[rng.integers(0, 4)]
        state.busy_until = state.time + rng.uniform(0.4, 1.6) / abs(state.busy_turn)
    return driver.speed, 0.0


@compiled
def wall_follower(driver: Driver, points: Array, side: float) -> Twist:
    """Keeps its distance from what is nearest on one side or ahead."""
    point = _nearest(points, min(-0.5 * side, 2.4 * side), max(-0.5 * side, 2.4 * side))
    error = length(point) - driver.size - driver.margin - 0.1
    if error > 1.5:
        return driver.speed, 0.0
    bearing = cmath.phase(point) - side * (math.pi / 2 - clamp(2.5 * error, -0.8, 1.3))
    forward, turn = _towards(driver, bearing, driver.speed)
    return max(forward, 0.2 * driver.speed), turn


@compiled
def person_follower(driver: Driver, leader: complex) -> Twist:
    """Heads for a person at a speed that falls with the distance. It heeds nothing else."""
    error = length(leader) - driver.size - 3 * driver.margin - 0.1
    speed = clamp(error / driver.foresight, -0.3 * driver.speed, driver.speed)
    return _towards(driver, cmath.phase(leader), speed)


@compiled
def gap_follower(driver: Driver, points: Array, carrot: complex, speed: float, state: Any) -> Twist:
    """Takes the open direction nearest the carrot's, as vector field histograms do."""
    wanted = min(length(carrot), driver.speed * driver.foresight + driver.size)
    width, goal = driver.size + 0.6 * driver.margin, cmath.phase(carrot)
    best, bearing, ahead = math.inf, 0.0, wanted
    for index in range(-16, 17):
        back, free = cmath.rect(1.0, -0.1 * index), wanted
        for point in points:
            turned = point * back
            if turned.real > 0 and abs(turned.imag) < width:
                free = min(free, turned.real - math.sqrt(width**2 - turned.imag**2))
        cost = abs(0.1 * index - goal) + 0.3 * abs(0.1 * index - state.aim)
        cost += 4 * (1 - free / (wanted + 1e-6))
        if cost < best:
            best, bearing = cost, 0.1 * index
        if not index:
            ahead = free
    state.aim = bearing
    return _towards(driver, bearing, speed * clamp(ahead / (wanted + 1e-6), 0.25, 1.0))
