"""Draws a whole scenario from a seed: a world, a robot, a mission, and what is in its way."""

import cmath
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.samples import NO_POINTS, Array, Pose
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.sim import planning, rigs, specs, worlds
from navrisk_monitor.sim.geometry import room_at
from navrisk_monitor.sim.nav2 import rigs as nav2
from navrisk_monitor.sim.planning import ROUTE_SPACING
from navrisk_monitor.sim.specs import CONTROLLERS, Driver, Robot, Scenario, Sensor
from navrisk_monitor.sim.traffic import draw_traffic
from navrisk_monitor.sim.worlds import World

Choice = TypeVar('Choice')
WorldMaker = Callable[[Generator, float], World]

# gap_follower is kept out, so that a benchmark has a controller that training never saw.
PLAIN_CONTROLLERS = {
    'potential_field': 0.12,
    'omnidirectional': 0.07,
    'dynamic_window': 0.2,
    'pure_pursuit': 0.24,
    'joystick': 0.13,
    'wanderer': 0.12,
    'wall_follower': 0.06,
    'person_follower': 0.06,
}
TRAINING_CONTROLLERS = PLAIN_CONTROLLERS | {'mppi': 0.2, 'dwb': 0.15, 'rpp': 0.2}
TRAINING_WORLDS = {
    'arena': 0.05,
    'rooms': 0.35,
    'corridors': 0.15,
    'shelving': 0.15,
    'clutter': 0.3,
}
_ROUTELESS = (specs.WANDERER, specs.WALL_FOLLOWER, specs.PERSON_FOLLOWER)
_NAV2_PLANS = 0.95  # are heard
_TRIES = 200
_ROOM_FOR_SPEED = 0.6  # m of radius that a world is laid out for, for each m/s above 1


class Rig(NamedTuple):
    """One robot with one stack and one tuning, and what that publishes."""

    robot: Robot
    sensor: Sensor
    driver: Driver
    padding: float
    publishes_command: bool
    plan_length: float
    plan_every: int


@dataclass(frozen=True)
class Mix:
    """What kinds of episode are drawn, with their shares. The defaults are the training mix."""

    controllers: Mapping[str, float] = field(default_factory=lambda: TRAINING_CONTROLLERS)
    worlds: tuple[tuple[WorldMaker, float], ...] = tuple(
        (worlds.GENERATORS[name], share) for name, share in TRAINING_WORLDS.items()
    )
    sonar: float = 0.1
    degraded: float = 0.05
    encounters: float = 0.2  # have movers that cross, come on, overtake or lead
    command: float = 0.8  # publish cmd_vel
    plan: float = 0.5  # publish their plan, of those that follow one and are not Nav2
    footprint: Footprint | None = None  # a user's robot, in place of random ones
    causes: Mapping[str, float] = field(default_factory=lambda: nav2.CAUSES)  # under Nav2
    overlooking: float = 0.08  # of the other stacks miss what is not on the map
    rig: Rig | None = None  # one deployment, in place of random ones


# With no Nav2 and no blind stack, whose failures are the easier ones to foresee.
PLAIN = Mix(PLAIN_CONTROLLERS, overlooking=0.0)


def draw(seed: int, mix: Mix | None = None) -> Scenario:
    """The scenario of a seed."""
    mix, rng = mix or Mix(), np.random.default_rng([seed, 1])
    for _ in range(_TRIES):
        if scenario := _attempt(rng, mix):
            return scenario._replace(seed=seed)
    raise NavriskError('No mission fits: the free space is too small for the robot. Check the map.')


def draw_rig(rng: Generator, mix: Mix) -> Rig:
    """With none of the faults of `Mix.causes`."""
    controller = CONTROLLERS.index(_pick(rng, mix.controllers))
    source = nav2 if controller in specs.NAV2 else rigs
    robot = source.draw_robot(rng, mix.footprint)
    driver = source.draw_driver(rng, robot, controller)
    if controller == specs.OMNIDIRECTIONAL:
        robot = robot._replace(curvature=0.0)
    robot = robot._replace(top_speed=max(robot.top_speed, driver.speed))
    plan_length, plan_every = 0.0, specs.REPLAN
    if controller in specs.NAV2:
        local = max(rng.uniform(1.4, 2.0), 3.0 * driver.speed), int(rng.choice([2, 4]))
        plan_length, plan_every = local if rng.random() < 0.65 else (10.0, plan_every)
        plan_length *= rng.random() < _NAV2_PLANS
    else:
        if rng.random() < 0.12 and driver.speed < 1.5:  # told to go faster than its motors can
            robot = robot._replace(top_speed=driver.speed)
            driver = driver._replace(speed=driver.speed * rng.uniform(1.1, 2.0))
        if controller not in (*_ROUTELESS, specs.JOYSTICK) and rng.random() < mix.plan:
            plan_length = float(rng.choice([rng.uniform(1.5, 3.0), 10.0]))
    sonar, degraded = rng.random() < mix.sonar, rng.random() < mix.degraded
    exact = mix.footprint or robot.inner_radius < 0.08 or rng.random() < 0.5
    return Rig(
        robot,
        rigs.draw_sonars(rng) if sonar else rigs.draw_lidar(rng, robot, degraded),
        driver,
        0.0 if exact else rng.uniform(-0.02, 0.03),
        rng.random() < mix.command,
        plan_length,
        plan_every,
    )


def _pick(rng: Generator, shares: Mapping[Choice, float]) -> Choice:
    weights = np.array(list(shares.values()))
    return list(shares)[int(rng.choice(len(shares), p=weights / weights.sum()))]


def _attempt(rng: Generator, mix: Mix) -> Scenario | None:
    rig = mix.rig or draw_rig(rng, mix)
    robot, driver, cause = rig.robot, rig.driver, 'none'
    if driver.controller in specs.NAV2:
        cause = _pick(rng, mix.causes)
        robot, driver = nav2.with_fault(rng, cause, robot, driver)
    else:
        driver = driver._replace(overlooks=rng.random() < mix.overlooking)
    speed = min(driver.speed, robot.top_speed)
    roomy = max((rigs.room_for(robot) + robot.radius) / 2, _ROOM_FOR_SPEED * (speed - 1.0))
    world = mix.worlds[_pick(rng, dict(enumerate(x for _, x in mix.worlds)))][0](rng, roomy)
    inflation = rng.uniform(0.2, 0.5) * min(robot.radius / 0.15, max(roomy / 0.45, 1.0)) + 0.05
    route = _mission(rng, world, robot, inflation, max(speed * rng.uniform(10, 24), 1.5))
    if len(route) < 20:
        return None
    obstacles = _with_surprises(rng, world.obstacles, route, robot, driver.overlooks)
    start = Pose(
        route[0],
        cmath.phase(route[8] - route[0])
        + rng.normal(0, 0.05 if robot.curvature else rng.choice([0.1, 1.5])),
    )
    if room_at(obstacles, start.position) < robot.radius + 0.02:
        return None
    follows = driver.controller not in _ROUTELESS
    detours = follows and driver.controller not in specs.NAV2 and not driver.overlooks
    detours &= driver.controller == specs.JOYSTICK or rng.random() < 0.6
    encounters = 1.0 if cause == 'people' else mix.encounters
    patience = 3.0 if driver.controller == specs.MPPI else 1.8
    return Scenario(
        obstacles,
        start,
        route if follows else NO_POINTS,
        movers=draw_traffic(rng, obstacles, route, robot, driver, encounters),
        detour=_detour(rng, world, obstacles, route, robot, inflation) if detours else NO_POINTS,
        duration=8 + patience * len(route) * ROUTE_SPACING / speed
        if follows
        else rng.uniform(18, 30),
        world=world.name,
        area=(world.corner, world.size),
        rated_deceleration=rig.robot.deceleration,
        **rig._replace(robot=robot, driver=driver)._asdict(),
    )


def _mission(rng: Generator, world: World, robot: Robot, inflation: float, length: float) -> Array:
    """A route on the map, of about this length. Four goals in ten lie close beside something."""
    mapped = world.obstacles[world.obstacles['mapped']]
    grid = planning.make_grid(mapped, world.corner, world.size, _planned(robot), inflation)
    room = grid.distances.ravel() - rigs.room_for(robot)
    if world.free is None:
        start = int(rng.integers(len(room)))
    else:
        start = grid.cell_of(rng.choice(world.free) + complex(*rng.normal(0, 0.05, 2)))
    if room[start] < 0.03:
        return NO_POINTS
    found = planning.flood(grid, start, longest=length)
    reached = np.where(np.isfinite(found.lengths), found.lengths, 0.0)
    beside = rng.random() < 0.4
    fitting = (room > 0.12) & (room < 0.3) if beside else room > min(0.3, 1.5 * inflation)
    goals = np.flatnonzero(fitting & (reached > 0.7 * reached.max()))
    if reached.max() < min(0.5 * length, 5.0) or not len(goals):
        return NO_POINTS
    return found.route_to(int(rng.choice(goals)))


def _planned(robot: Robot) -> float:
    """The radius that the planner keeps free. Grid planners ignore a box's corners in part."""
    return (robot.inner_radius + robot.radius) / 2 + 0.03


def _with_surprises(
    rng: Generator, obstacles: Array, route: Array, robot: Robot, in_the_way: bool
) -> Array:
    """Things left on or beside the route since the map was made."""
    pieces = []
    for index in range(rng.choice(3, p=[0.55, 0.33, 0.12]) + in_the_way):
        spot = route[int(len(route) * rng.uniform(0.25, 0.9))]
        scatter = 0.6 * robot.inner_radius if index < in_the_way else rigs.room_for(robot) + 0.15
        spot += complex(*rng.normal(0, scatter, 2))
        pieces += worlds.furniture(rng, spot, min(robot.radius / 0.3, 0.8), mapped=False)
    return np.concatenate([obstacles, worlds.obstacles_of(pieces)], dtype=obstacles.dtype)


def _detour(
    rng: Generator, world: World, obstacles: Array, route: Array, robot: Robot, inflation: float
) -> Array:
    """The route that the planner finds once it sees that the first is blocked."""
    unmapped = obstacles[~obstacles['mapped'] & obstacles['seen']]
    corners = np.concatenate([unmapped['a'], (unmapped['a'] + unmapped['b']) / 2])
    gaps = np.abs(route[:, None] - corners) - np.tile(unmapped['radius'], 2)
    blocked = np.flatnonzero(gaps.min(1, initial=math.inf) < robot.radius + 0.12)
    if not len(blocked):
        return NO_POINTS
    seen = obstacles[obstacles['seen']]
    grid = planning.make_grid(seen, world.corner, world.size, _planned(robot), inflation)
    branch = route[max(blocked[0] - int(rng.uniform(0.6, 2.5) / ROUTE_SPACING), 0)]
    goal = grid.cell_of(route[-1])
    return planning.flood(grid, grid.cell_of(branch), goal).route_to(goal)
