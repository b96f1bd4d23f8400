"""A global planner on an inflated grid, as a navigation stack has."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import NO_POINTS, Array
from navrisk_monitor.sim.geometry import distance_to
from navrisk_monitor.sim.jit import compiled

ROUTE_SPACING = 0.05  # m
_CELLS = 20_000


class Grid(NamedTuple):
    """Each cell's distance from the nearest obstacle, up to the inflation's reach."""

    corner: complex
    cell: float
    distances: Array
    radius: float
    inflation: float

    def centres(self, cells: Array) -> Array:
        """The points of cells given by flat index."""
        columns, rows = np.divmod(cells, self.distances.shape[1])
        points: Array = self.corner + self.cell * (columns + 1j * rows)
        return points

    def cell_of(self, point: complex) -> int:
        """The flat index of the cell at a point."""
        offset = (point - self.corner) / self.cell
        indices = round(offset.real), round(offset.imag)
        return int(np.ravel_multi_index(indices, self.distances.shape, mode='clip'))


class Flood(NamedTuple):
    """The cheapest ways from one cell."""

    grid: Grid
    lengths: Array  # m to each cell; inf where there is no way
    parents: Array

    def route_to(self, cell: int) -> Array:
        """The smoothed way to a cell, evenly spaced; empty if there is none."""
        if not 0 < self.lengths[cell] < math.inf:
            return NO_POINTS
        points = self.grid.centres(_trace(self.parents, cell))
        for _ in range(8):
            points[1:-1] = 0.5 * points[1:-1] + 0.25 * (points[:-2] + points[2:])
        return evenly(points)


def evenly(points: Array) -> Array:
    """A polyline, with a point every ROUTE_SPACING."""
    lengths = np.concatenate([[0.0], np.abs(np.diff(points)).cumsum()])
    count = max(round(lengths[-1] / ROUTE_SPACING), 1) + 1
    even: Array = np.interp(np.linspace(0, lengths[-1], count), lengths, points)
    return even


def make_grid(obstacles: Array, corner: complex, size: complex, radius: float, pad: float) -> Grid:
    """The grid over a rectangle, for a robot of `radius` that likes `pad` metres more."""
    cell = math.sqrt(size.real * size.imag / _CELLS)
    distances = np.full((int(size.real / cell) + 1, int(size.imag / cell) + 1), radius + 2 * pad)
    _stamp(distances, corner, cell, obstacles, radius + 2 * pad)
    return Grid(corner, cell, distances, radius, pad)


def flood(grid: Grid, start: int, goal: int = -1, longest: float = math.inf) -> Flood:
    """Search until the goal is found, or no way under `longest` is left."""
    slack = (grid.distances - grid.radius) / grid.inflation
    costs = np.where(slack > 0, 1 + 6 * np.exp(-2.5 * slack), math.inf)
    costs[[0, -1], :] = costs[:, [0, -1]] = math.inf
    lengths, parents = _search(costs.ravel(), costs.shape[1], start, goal, longest / grid.cell)
    return Flood(grid, lengths * grid.cell, parents)


@compiled
def _stamp(distances: Array, corner: complex, cell: float, obstacles: Array, reach: float) -> None:
    for obstacle in obstacles:
        a, b = (obstacle.a - corner) / cell, (obstacle.b - corner) / cell
        pad = (reach + obstacle.radius) / cell + 1
        right = min(int(max(a.real, b.real) + pad), distances.shape[0])
        top = min(int(max(a.imag, b.imag) + pad), distances.shape[1])
        for x in range(max(int(min(a.real, b.real) - pad), 0), right):
            for y in range(max(int(min(a.imag, b.imag) - pad), 0), top):
                distance = distance_to(obstacle, corner + complex(x * cell, y * cell))
                distances[x, y] = min(distances[x, y], distance)


@compiled
def _search(costs: Array, rows: int, start: int, goal: int, longest: float) -> tuple[Array, Array]:
    totals, lengths = np.full(len(costs), math.inf), np.full(len(costs), math.inf)
    parents = np.full(len(costs), -1)
    totals[start] = lengths[start] = 0.0
    queue = [(0.0, start)]
    moves = (1, -1, rows, -rows, rows + 1, rows - 1, 1 - rows, -1 - rows)
    while queue:
        total, cell = heapq.heappop(queue)
        if cell == goal:
            break
        if total > totals[cell] or lengths[cell] > longest:
            continue
        for index, move in enumerate(moves):
            other, step = cell + move, 1.0 if index < 4 else math.sqrt(2.0)
            if 0 <= other < len(costs) and total + step * costs[other] < totals[other]:
                totals[other], parents[other] = total + step * costs[other], cell
                lengths[other] = lengths[cell] + step
                heapq.heappush(queue, (totals[other], other))
    return lengths, parents


@compiled
def _trace(parents: Array, cell: int) -> Array:
    cells = [cell]
    while parents[cells[-1]] >= 0:
        cells.append(parents[cells[-1]])
    return np.array(cells[::-1])
