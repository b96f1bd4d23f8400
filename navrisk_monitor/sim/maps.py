"""Worlds from maps: a map_server YAML, or the BARN challenge's grids."""

import functools
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import contourpy
import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.map_file import read_map
from navrisk_monitor.sim.worlds import World, disc, obstacles_of, wall

_WINDOW = 12.0  # m; each mission takes a square this large from the map
_BEYOND = 3.0  # m of walls around it, for the sensors to see
_STARTS = 20_000


class MapWorlds(NamedTuple):
    """Draws worlds from a map file. Only the path travels to other processes."""

    path: Path

    def draw(self, rng: Generator, radius: float) -> World:
        """One of BARN's grids, or a square of the map around a random free spot."""
        if self.path.suffix == '.npy':
            grids = _barn_grids(self.path)
            return _barn_world(grids[rng.integers(len(grids))])
        walls, free = _outlines(self.path)
        centre = complex(rng.choice(free))
        middles, lengths = (walls['a'] + walls['b']) / 2, np.abs(walls['b'] - walls['a'])
        near = np.abs(middles - centre) < 0.7 * _WINDOW + _BEYOND + lengths / 2
        size = complex(_WINDOW, _WINDOW)
        return World(self.path.stem, walls[near], size, centre - size / 2, np.array([centre]))

    def check(self) -> None:
        """Raise now what reading the file would raise later."""
        self.draw(np.random.default_rng(0), 0.2)


@functools.cache
def _outlines(path: Path) -> tuple[Array, Array]:
    """The borders of the free space as walls, and points within it."""
    free, _, resolution, _ = read_map(path)
    if not free.any():
        raise NavriskError(f'The map {path} has no free cell. Check its negate and free_thresh.')
    pieces = []
    for line in contourpy.contour_generator(z=np.pad(free, 1).astype(np.float32)).lines(0.5):
        corners = _simplified(np.asarray(line).dot([1, 1j]), 0.75) * resolution
        pieces += [piece for a, b in pairwise(corners) if a != b for piece in wall(a, b)]
    rows, columns = np.nonzero(free)
    stride = len(rows) // _STARTS + 1
    return obstacles_of(pieces), (columns[::stride] + 1 + 1j * (rows[::stride] + 1)) * resolution


def _simplified(points: Array, tolerance: float) -> Array:
    """Douglas and Peucker's method, for a closed line."""
    keep = np.zeros(len(points), bool)
    anchors = [*range(0, len(points) - 1, max(len(points) // 4, 1)), len(points) - 1]
    keep[anchors] = True
    spans = list(pairwise(anchors))
    while spans:
        first, last = spans.pop()
        chord = points[last] - points[first] or 1.0
        offsets = np.abs(((points[first:last] - points[first]) / chord).imag) * abs(chord)
        if offsets.max() > tolerance:
            middle = first + int(offsets.argmax())
            keep[middle] = True
            spans += [(first, middle), (middle, last)]
    kept: Array = points[keep]
    return kept


@functools.cache
def _barn_grids(path: Path) -> Array:
    try:
        grids: Array = np.load(path, allow_pickle=False)
    except (ValueError, EOFError):
        grids = np.zeros(0)
    if grids.shape[1:] != (64, 30):
        raise NavriskError(f"{path} does not hold BARN's grids of 64 by 30 cells. Name a map YAML.")
    return grids


def _barn_world(grid: Array) -> World:
    rows, columns = np.nonzero(grid)
    centres = -4.425 + 0.15 * columns + 1j * (0.075 + 0.15 * rows)
    pieces = [piece for centre in centres for piece in disc(centre, 0.075)]
    return World('barn', obstacles_of(pieces), 4.5 + 11j, -4.5 + 2.5j, np.array([-2.25 + 3.5j]))
