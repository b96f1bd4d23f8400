"""The global costmap, which adds what the sensor shows nearby to the map, and a plan on it."""

from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim import planning
from navrisk_monitor.sim.geometry import distance_to, length, shows
from navrisk_monitor.sim.jit import compiled
from navrisk_monitor.sim.planning import Grid
from navrisk_monitor.sim.specs import NAV2, Driver, Scenario

_MARKING = 2.5  # m; Nav2's obstacle_max_range
_MARKING_TIME = 2.5  # s; a faster robot's is set further
_INFLATION = 0.83  # m in a Grid's terms, for Nav2's cost_scaling_factor of 3
_REACH = 0.5  # m beyond the robot, for its inflation_radius


class Costmap(NamedTuple):
    """`totals` are the costs to the goal on the map alone, which guide each search."""

    grid: Grid
    totals: Array
    goal: int
    marked: Array  # for each obstacle that stands


def costmap_of(scenario: Scenario) -> Costmap:
    """As it is at the start. Another stack's has no cell."""
    marked, driver = scenario.obstacles['mapped'].copy(), scenario.driver
    if driver.controller not in NAV2:
        return Costmap(Grid(0j, 1.0, np.zeros((0, 0)), 0.0, 1.0), np.zeros(0), 0, marked)
    radius = float(driver.size)
    grid = planning.make_grid(
        scenario.obstacles[marked], *scenario.area, radius, _INFLATION, radius + _REACH
    )
    goal = grid.cell_of(scenario.route[-1])
    return Costmap(grid, planning.flood(grid, goal).totals, goal, marked)


@compiled
def mark(
    costmap: Costmap, driver: Driver, obstacles: Array, sightings: Array, position: complex
) -> None:
    """Take in the things that stand, as they come within range."""
    for index in np.flatnonzero(~costmap.marked):
        if _is_in_sight(driver, obstacles[index : index + 1], sightings, position):
            costmap.marked[index] = True
            _add(costmap.grid, costmap.grid.distances, obstacles[index : index + 1])


@compiled
def replan(
    costmap: Costmap, driver: Driver, pieces: Array, sightings: Array, position: complex
) -> Array:
    """The way to the goal, with the movers' `pieces` taken to stand; empty if there is none."""
    corner, cell, distances, radius, inflation = costmap.grid
    distances = distances.copy()
    for index in range(len(pieces)):
        if _is_in_sight(driver, pieces[index : index + 1], sightings, position):
            _add(costmap.grid, distances, pieces[index : index + 1])
    grid = Grid(corner, cell, distances, radius, inflation)
    start = planning.cell_at(grid, position)
    _, _, parents = planning.search(grid, start, costmap.goal, np.inf, costmap.totals)
    return planning.trace(grid, parents, costmap.goal)


@compiled
def _is_in_sight(driver: Driver, piece: Array, sightings: Array, position: complex) -> bool:
    reach = max(_MARKING, _MARKING_TIME * driver.speed)
    if distance_to(piece[0], position) < reach:
        for point in sightings:
            if length(point - position) < reach and shows(point, piece[0]):
                return True
    return False


@compiled
def _add(grid: Grid, distances: Array, pieces: Array) -> None:
    planning.stamp(distances, grid.corner, grid.cell, pieces, grid.radius + _REACH)
