"""The navigation stack around a controller: localisation, progress, recoveries, stalls, a guard."""

import cmath
import math
from typing import Any

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim import controllers, specs
from navrisk_monitor.sim.controllers import Twist
from navrisk_monitor.sim.geometry import arc_contact, clamp, length, shows
from navrisk_monitor.sim.jit import compiled
from navrisk_monitor.sim.nav2 import controllers as nav2
from navrisk_monitor.sim.planning import ROUTE_SPACING
from navrisk_monitor.sim.specs import Driver, Robot

_STUCK = 2.5  # s without motion before a recovery
_LOCAL_PLAN = 1.6  # m, as Nav2's local costmap holds
_DRIFT_TIME = 8.0  # s over which a localisation error changes


@compiled
def in_base_frame(sightings: Array, state: Any) -> Array:
    """The points that the sensor last saw, from where the robot is now."""
    back = cmath.rect(1.0, -state.yaw)
    return np.array([(x - state.position) * back for x in sightings if x.real < 1e3] + [1e3 + 0j])


@compiled
def on_the_map(sightings: Array, obstacles: Array) -> Array:
    """The sightings, less those of what the map lacks."""
    kept = sightings.copy()
    for obstacle in obstacles:
        if not obstacle.mapped:
            for index, point in enumerate(sightings):
                if shows(point, obstacle):
                    kept[index] = 1e4
    return kept


@compiled
def guarded(robot: Robot, points: Array, wish: Twist, horizon: float, margin: float) -> Twist:
    """Collision Monitor's approach: slow down so that contact stays `horizon` seconds away."""
    scale = min(arc_contact(robot, points, wish[0], wish[1], horizon, margin) / horizon, 1.0)
    return wish[0] * scale, wish[1] * scale


@compiled
def localise(driver: Driver, state: Any, rng: Generator) -> None:
    """Let the localisation error wander."""
    kick = driver.drift * math.sqrt(0.2 / _DRIFT_TIME)
    keep = 1 - 0.1 / _DRIFT_TIME
    state.error = state.error * keep + complex(rng.normal(), rng.normal()) * kick
    state.yaw_error = state.yaw_error * keep + rng.normal() * kick * 0.3


@compiled
def wish(
    driver: Driver,
    robot: Robot,
    route: Array,
    movers: Array,
    points: Array,
    state: Any,
    rng: Generator,
) -> Twist:
    """What the controller asks for now."""
    top = driver.speed * state.speed_limit
    kind = driver.controller
    if kind == specs.STRAIGHT:
        return top, 0.0
    if state.time < state.recovery_until:
        return state.recovery_speed, state.recovery_turn
    moving = abs(state.speed) + abs(state.left) > 0.015 or abs(state.turn) > 0.2
    state.stuck = 0.0 if moving or kind == specs.PERSON_FOLLOWER else state.stuck + 0.1
    if state.stuck > _STUCK:
        return _recover(driver, state)
    if kind == specs.WANDERER:
        twist = controllers.wanderer(driver, robot, points, state, rng)
    elif kind == specs.WALL_FOLLOWER:
        twist = controllers.wall_follower(driver, points, state.side)
    elif kind == specs.PERSON_FOLLOWER:
        leader = (movers[0].position - state.position) * cmath.rect(1.0, -state.yaw)
        twist = controllers.person_follower(driver, leader)
    else:
        return _follow(driver, robot, route, points, state, top, rng)
    return twist[0] * state.speed_limit, twist[1]


@compiled
def _follow(
    driver: Driver,
    robot: Robot,
    route: Array,
    points: Array,
    state: Any,
    top: float,
    rng: Generator,
) -> Twist:
    believed = state.position + state.error
    for index in range(state.progress + 1, min(state.progress + 40, len(route))):
        if length(route[index] - believed) < length(route[state.progress] - believed):
            state.progress = index
    kind = driver.controller
    look = driver.size + 0.1 + driver.foresight * top
    if kind == specs.PURE_PURSUIT:
        look = driver.size + 0.1 + 0.5 * driver.foresight * abs(state.speed)
    target = route[min(state.progress + int(look / ROUTE_SPACING), len(route) - 1)]
    carrot = (target - believed) * cmath.rect(1.0, -state.yaw - state.yaw_error)
    left = max(length(route[-1] - believed), (len(route) - 1 - state.progress) * ROUTE_SPACING)
    state.arrived = state.arrived or left < 0.06 + 0.3 * driver.size + 0.1 * driver.speed
    if state.arrived:
        return 0.0, 0.0
    speed = min(top, math.sqrt(2 * driver.stopping * max(left - 0.3 * abs(state.speed), 0.01)))
    if kind in specs.NAV2:
        reach = max(_LOCAL_PLAN, 3.0 * driver.speed)
        plan = route[state.progress : state.progress + int(reach / ROUTE_SPACING)]
        plan = (plan - believed) * cmath.rect(1.0, -state.yaw - state.yaw_error)
        near = points[np.abs(points) < reach + robot.front + 0.3]
        if kind == specs.MPPI:
            return nav2.mppi(driver, robot, plan, near, speed, state, rng)
        if kind == specs.DWB:
            return nav2.dwb(driver, robot, plan, near, speed)
        return nav2.regulated_pure_pursuit(driver, robot, plan, near, speed)
    if kind == specs.POTENTIAL_FIELD:
        return controllers.potential_field(driver, points, carrot, speed)
    if kind == specs.DYNAMIC_WINDOW:
        return controllers.dynamic_window(driver, robot, points, carrot, speed, state)
    if kind == specs.PURE_PURSUIT:
        return controllers.pure_pursuit(driver, points, carrot, speed)
    if kind == specs.OMNIDIRECTIONAL:
        return controllers.omnidirectional(driver, points, carrot, speed, state)
    if kind == specs.JOYSTICK:
        return controllers.joystick(driver, robot, points, carrot, speed, state, rng)
    return controllers.gap_follower(driver, points, carrot, speed, state)


@compiled
def _recover(driver: Driver, state: Any) -> Twist:
    """Back up and spin by turns, as Nav2's behaviours do."""
    state.stuck, state.recoveries = 0.0, state.recoveries + 1
    backing = state.recoveries % 2 == 1
    state.recovery_speed = -clamp(driver.speed / 2, 0.05, 0.2) if backing else 0.0
    state.recovery_turn = 0.0 if backing else state.side * min(driver.turn_rate, 1.0)
    state.recovery_until = state.time + 1.5
    return state.recovery_speed, state.recovery_turn


@compiled
def steerable(driver: Driver, robot: Robot, twist: Twist) -> Twist:
    """A car has to roll in order to turn."""
    speed, turn = twist
    if not robot.curvature:
        return twist
    if speed >= 0:
        speed = max(speed, min(abs(turn) / robot.curvature, 0.3 * driver.speed))
    sharpest = robot.curvature * abs(speed)
    return speed, clamp(turn, -sharpest, sharpest)


@compiled
def on_keys(driver: Driver, twist: Twist) -> Twist:
    """A keyboard gives all or nothing."""
    speed = math.copysign(driver.speed, twist[0]) if abs(twist[0]) > 0.4 * driver.speed else 0.0
    turning = abs(twist[1]) > 0.3 * driver.turn_rate
    return speed, math.copysign(0.7 * driver.turn_rate, twist[1]) if turning else 0.0
