"""A global planner on an inflated grid, as a navigation stack has."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array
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

    def cell_of(self, point: complex) -> int:
        """The flat index of the cell at a point."""
        return cell_at(self, complex(point))


class Flood(NamedTuple):
    """The cheapest ways from one cell."""

    grid: Grid
    totals: Array  # the cost of the way to each cell; inf where there is none
    lengths: Array  # in m
    parents: Array

    def route_to(self, cell: int) -> Array:
        """The smoothed way to a cell, evenly spaced; empty if there is none."""
        return trace(self.grid, self.parents, cell)


def make_grid(
    obstacles: Array, corner: complex, size: complex, radius: float, pad: float, reach: float = 0.0
) -> Grid:
    """The grid over a rectangle, for a robot of `radius` that likes `pad` metres more."""
    cell, reach = math.sqrt(size.real * size.imag / _CELLS), reach or radius + 2 * pad
    distances = np.full((int(size.real / cell) + 1, int(size.imag / cell) + 1), reach)
    distances[[0, -1], :] = distances[:, [0, -1]] = 0.0
    stamp(distances, complex(corner), cell, obstacles, reach)
    return Grid(complex(corner), cell, distances, float(radius), float(pad))


def flood(grid: Grid, start: int, goal: int = -1, longest: float = math.inf) -> Flood:
    """Search until the goal is found, or no way under `longest` is left."""
    return Flood(grid, *search(grid, start, goal, float(longest), np.zeros(grid.distances.size)))


@compiled
def cell_at(grid: Grid, point: complex) -> int:
    """The flat index of the cell nearest a point."""
    offset, (columns, rows) = (point - grid.corner) / grid.cell, grid.distances.shape
    column = min(max(round(offset.real), 0), columns - 1)
    return int(column * rows + min(max(round(offset.imag), 0), rows - 1))


@compiled
def stamp(distances: Array, corner: complex, cell: float, obstacles: Array, reach: float) -> None:
    """Lower the distances within `reach` of each obstacle."""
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
def search(
    grid: Grid, start: int, goal: int, longest: float, estimates: Array
) -> tuple[Array, Array, Array]:
    """A*, as a Flood has it. `estimates` are the least costs from each cell to the goal."""
    distances, rows = grid.distances.ravel(), grid.distances.shape[1]
    totals, lengths = np.full(len(distances), math.inf), np.full(len(distances), math.inf)
    parents, done = np.full(len(distances), -1), np.zeros(len(distances), np.bool_)
    totals[start] = lengths[start] = 0.0
    queue = [(0.0, start)]
    moves = (1, -1, rows, -rows, rows + 1, rows - 1, 1 - rows, -1 - rows)
    while queue:
        cell = heapq.heappop(queue)[1]
        if cell == goal:
            break
        if done[cell] or lengths[cell] > longest:
            continue
        done[cell] = True
        for index, move in enumerate(moves):
            other, step = cell + move, 1.0 if index < 4 else math.sqrt(2.0)
            if not 0 <= other < len(distances) or done[other] or distances[other] <= grid.radius:
                continue
            slack = (distances[other] - grid.radius) / grid.inflation
            total = totals[cell] + step * (1 + 6 * math.exp(-2.5 * slack))
            if total < totals[other] and estimates[other] < math.inf:
                totals[other], parents[other] = total, cell
                lengths[other] = lengths[cell] + step * grid.cell
                heapq.heappush(queue, (total + estimates[other], other))
    return totals, lengths, parents


@compiled
def trace(grid: Grid, parents: Array, cell: int) -> Array:
    """The smoothed way to a cell, with a point every ROUTE_SPACING; empty if there is none."""
    cells, rows = [cell], grid.distances.shape[1]
    while parents[cells[-1]] >= 0:
        cells.append(parents[cells[-1]])
    points = np.array([grid.corner + grid.cell * complex(x // rows, x % rows) for x in cells[::-1]])
    if len(points) < 2:
        return points[:0]
    for _ in range(8):
        points[1:-1] = 0.5 * points[1:-1] + 0.25 * (points[:-2] + points[2:])
    lengths = np.append(0.0, np.abs(np.diff(points)).cumsum())
    count = max(round(lengths[-1] / ROUTE_SPACING), 1) + 1
    even: Array = np.interp(np.linspace(0, lengths[-1], count), lengths, points)
    return even
