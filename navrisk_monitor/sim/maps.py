"""Worlds from maps: a map_server YAML, or the BARN challenge's grids."""

import functools
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import contourpy
import numpy as np
import yaml
from numpy.random import Generator
from PIL import Image

from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.sim.worlds import World, disc, obstacles_of, wall

MAX_PIXELS = 80_000_000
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


def free_cells(path: Path) -> tuple[Array, float]:
    """Which cells map_server takes as free, as [row from the bottom, column], and their size."""
    try:
        entries: Any = yaml.safe_load(path.read_bytes())
        resolution, threshold = float(entries['resolution']), float(entries['free_thresh'])
        image_path, negate = path.parent / str(entries['image']), bool(int(entries['negate']))
    except KeyError as key:
        raise NavriskError(
            f'The map {path} has no {key}. Add it, as map_server needs it.'
        ) from None
    except (yaml.YAMLError, TypeError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise NavriskError(
            f"{path} is no map_server YAML ({cause}). Name the map's .yaml."
        ) from None
    if not 0.001 <= resolution <= 1:
        raise NavriskError(f'The map {path} has a resolution of {resolution}. Give it in m a cell.')
    try:
        with Image.open(image_path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise NavriskError(f'{image_path} has over {MAX_PIXELS} cells, the limit. Crop it.')
            pixels = np.asarray(image.convert('RGBA'))[::-1]
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise NavriskError(f'The image of the map {path} cannot be read: {error}') from None
    shade = pixels[..., :3].mean(2, dtype=np.float32) / 255
    if entries.get('mode') == 'raw':
        return shade * 255 / 100 <= threshold, resolution
    return ((shade if negate else 1 - shade) <= threshold) & (pixels[..., 3] == 255), resolution


@functools.cache
def _outlines(path: Path) -> tuple[Array, Array]:
    """The borders of the free space as walls, and points within it."""
    free, resolution = free_cells(path)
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
