"""Small likenesses of Nav2's three controllers, at their stock weights.

`plan` is the local part of the global plan and `points` are what the costmap has, both in the
base frame. `speed` is the most that the goal and any limit allow.
"""

import cmath
import math
from typing import Any

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim.controllers import Twist
from navrisk_monitor.sim.geometry import clamp, gap_to_robot, length, nearest_on
from navrisk_monitor.sim.jit import compiled, inlined
from navrisk_monitor.sim.planning import ROUTE_SPACING
from navrisk_monitor.sim.specs import Driver, Robot

_COST_SCALING = 3.0  # a metre
_CELL = 0.05  # m; DWB's critics count in cells, which makes its command restless
_STEPS = 7  # at which an arc is checked


@compiled
def regulated_pure_pursuit(
    driver: Driver, robot: Robot, plan: Array, points: Array, speed: float
) -> Twist:
    """Slows in bends and near obstacles, and stops where its arc is blocked. It never swerves."""
    look = max(0.6, 1.2 * driver.speed)
    carrot = plan[min(int(look / ROUTE_SPACING), len(plan) - 1)]
    bearing = cmath.phase(carrot)
    twist = 0.0, math.copysign(driver.turn_rate, bearing)
    if abs(bearing) < math.pi / 4:
        curvature = 2 * carrot.imag / (length(carrot) ** 2 + 1e-6)
        room = driver.size + _gap(driver, robot, points, 0j, 1 + 0j)
        share = min(1 / (0.9 * abs(curvature) + 1e-6), room / (driver.size + driver.margin))
        speed = min(driver.speed * clamp(share, 0.5, 1.0), speed)
        twist = speed, speed * curvature
    return twist if _is_free(driver, robot, points, twist, 1.0) else (0.0, 0.0)


@compiled
def dwb(driver: Driver, robot: Robot, plan: Array, points: Array, speed: float) -> Twist:
    """Of a grid of arcs, the free one that ends nearest the plan and the local goal."""
    best, choice = math.inf, (0.0, 0.0)
    for share in (1.0, 0.92, 0.8, 0.6, 0.35, 0.0):
        for turn in np.linspace(-driver.turn_rate, driver.turn_rate, 21):
            twist = share * speed, turn
            end, heading = _along(twist, driver.foresight)
            nose = end + 0.1 * heading
            cost = 12 * (_in_cells(length(plan[-1] - end)) + _in_cells(length(plan[-1] - nose)))
            if cost < best:
                cost += 16 * (_in_cells(_off(plan, end)) + _in_cells(_off(plan, nose)))
            if cost < best and abs(twist[0]) + abs(turn) > 0.05:
                cost += 5 * _cost(_gap(driver, robot, points, end, heading))
                if cost < best and _is_free(driver, robot, points, twist, driver.foresight):
                    best, choice = cost, twist
    return choice


@compiled
def mppi(
    driver: Driver,
    robot: Robot,
    plan: Array,
    points: Array,
    speed: float,
    state: Any,
    rng: Generator,
) -> Twist:
    """The mean of changes to its last command, weighted by where they lead. It shifts gently."""
    pace, swing = state.wish_speed, state.wish_turn
    reach = (abs(pace) + 0.17 * driver.speed) * driver.foresight + 0.2
    target = plan[min(int(reach / ROUTE_SPACING), len(plan) - 1)]
    twists, costs = np.empty((24, 2)), np.zeros(24)
    for index in range(len(costs)):
        forward = clamp(pace + rng.normal(0.0, 0.3 * driver.speed), -0.3 * speed, speed)
        turn = clamp(swing + rng.normal(0.0, 0.3), -driver.turn_rate, driver.turn_rate)
        twists[index] = forward, turn
        position, heading, step = 0j, 1 + 0j, driver.foresight / _STEPS
        for count in range(_STEPS):
            shift, turned = _along((forward, turn * 0.85**count), step)
            position, heading = position + shift * heading, heading * turned
            gap = _gap(driver, robot, points, position, heading)
            costs[index] += (10 * _off(plan, position) + 4 * _cost(gap) + 200 * (gap < 0)) / _STEPS
        costs[index] += 5 * length(target - position) + 10 * max(-forward, 0.0)
        costs[index] += 2 * max(abs(cmath.phase(target * heading.conjugate())) - 1.0, 0.0)
    weights = np.exp((costs.min() - costs) / 0.6)
    mean = (twists * weights.reshape(-1, 1)).sum(0) / weights.sum()
    twist = min(pace + 0.11 * (mean[0] - pace), speed), swing + 0.2 * (mean[1] - swing)
    if _is_free(driver, robot, points, twist, 1.2):
        return twist
    twist = twists[costs.argmin(), 0], twists[costs.argmin(), 1]
    return twist if _is_free(driver, robot, points, twist, 1.2) else (0.0, 0.0)


@inlined
def _along(twist: Twist, time: float) -> tuple[complex, complex]:
    """The position and the heading at the end of an arc."""
    turn = twist[1] + 1e-6
    heading = cmath.rect(1.0, turn * time)
    return (heading - 1) * (-1j * twist[0] / turn), heading


@compiled
def _off(plan: Array, point: complex) -> float:
    least = length(plan[-1] - point)
    for index in range(0, len(plan) - 1, 5):
        nearest = nearest_on(plan[index], plan[min(index + 5, len(plan) - 1)], point)
        least = min(least, length(nearest - point))
    return least


@compiled
def _gap(driver: Driver, robot: Robot, points: Array, position: complex, heading: complex) -> float:
    """The clearance at a pose, for the size that the stack believes."""
    least, back = math.inf, heading.conjugate()
    for point in points:
        least = min(least, gap_to_robot(robot, (point - position) * back))
    return least + (robot.half_width or robot.front) - driver.size


@inlined
def _in_cells(distance: float) -> float:
    return round(distance / _CELL) * _CELL


@inlined
def _cost(gap: float) -> float:
    return math.exp(-_COST_SCALING * max(gap, 0.0))


@compiled
def _is_free(driver: Driver, robot: Robot, points: Array, twist: Twist, horizon: float) -> bool:
    """A robot that is too near already may keep that distance."""
    least = min(_gap(driver, robot, points, 0j, 1 + 0j) - 1e-3, 0.0)
    for step in range(1, _STEPS + 1):
        position, heading = _along(twist, horizon * step / _STEPS)
        if _gap(driver, robot, points, position, heading) < least:
            return False
    return True
