"""Robots and tunings as people run Nav2, and what can go wrong with them."""

from numpy.random import Generator

from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.sim import rigs, specs
from navrisk_monitor.sim.rigs import log_uniform
from navrisk_monitor.sim.specs import Driver, Robot

# Their shares in training. A robot with `none` still fails at times, by what its sensor misses.
CAUSES = {
    'none': 0.62,
    'blind_costmap': 0.16,
    'small_footprint': 0.05,
    'weak_brakes': 0.04,
    'latency': 0.04,
    'people': 0.09,
}
# nav2_bringup's top speed, turn rate and look ahead.
_STOCK = {specs.MPPI: (0.5, 1.9, 2.8), specs.DWB: (0.26, 1.0, 1.7), specs.RPP: (0.5, 1.5, 1.0)}
_RADII = 0.1, 0.6  # m
_PROMPT = 0.13  # s of delay


def draw_robot(rng: Generator, footprint: Footprint | None = None) -> Robot:
    """One that can turn on the spot, and obeys promptly."""
    while True:
        robot = rigs.draw_robot(rng, footprint)
        if robot.delay < _PROMPT and (footprint or _RADII[0] < robot.radius < _RADII[1]):
            return robot._replace(curvature=0.0)


def stock_driver(robot: Robot, controller: int) -> Driver:
    """As nav2_bringup sets it up, with Collision Monitor."""
    speed, turn_rate, foresight = _STOCK[controller]
    turn_rate, size = min(turn_rate, 0.5 * robot.turn_acceleration), robot.inner_radius + 0.01
    return Driver(
        controller, speed, turn_rate, size, 0.1, foresight, drift=0.025, guard_time=1.2, wait=0.5
    )


def draw_driver(rng: Generator, robot: Robot, controller: int) -> Driver:
    """Half keep the stock speed."""
    driver = stock_driver(robot, controller)
    if rng.random() < 0.5:
        fastest = min(0.12 + 4.0 * robot.radius, 0.8 * robot.deceleration, 1.3)
        driver = driver._replace(
            speed=log_uniform(rng, 0.2, fastest),
            turn_rate=driver.turn_rate * rng.uniform(0.6, 1.1),
            foresight=driver.foresight * rng.uniform(0.8, 1.2),
        )
    return driver._replace(
        size=robot.inner_radius + rng.uniform(0.005, 0.03),
        margin=rng.uniform(0.05, 0.3),
        stopping=robot.deceleration * rng.uniform(0.1, 0.4),
        drift=rng.uniform(0.01, 0.04),
        guard_time=driver.guard_time * (rng.random() < 0.7),
        wait=rng.uniform(0.3, 1.2),
    )


def with_fault(rng: Generator, cause: str, robot: Robot, driver: Driver) -> tuple[Robot, Driver]:
    """Neither the stack nor the monitor is told. `people` is a matter of the traffic."""
    if cause == 'blind_costmap':
        return robot, driver._replace(overlooks=True)
    if cause == 'small_footprint':
        return robot, driver._replace(size=driver.size * rng.uniform(0.35, 0.7), guard_time=0.0)
    if cause == 'weak_brakes':
        return robot._replace(deceleration=driver.speed * rng.uniform(0.2, 0.5)), driver
    if cause == 'latency':
        return robot._replace(delay=rng.uniform(0.5, 1.2)), driver
    return robot, driver
