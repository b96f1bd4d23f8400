"""The picture of the site: the user's map or the scanned walls, with the events on it."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from navrisk_monitor.core.samples import NO_POINTS, Array, Pose
from navrisk_monitor.map_file import GridMap
from navrisk_monitor.replay.events.occurrences import KINDS, Occurrence
from navrisk_monitor.replay.report import svg
from navrisk_monitor.replay.report.entries import Entry
from navrisk_monitor.replay.report.route import Trail, thinned
from navrisk_monitor.review.hot_spots import HotSpot

_MOST_MARKS, _MOST_POINTS = 1500, 30_000
_LONGEST_SIDE = 1600  # pixels
_SHADES = 255, 215, 70  # of what is free, unknown and occupied


def outside(events: Sequence[Occurrence], grid: GridMap) -> int:
    """How many lie off the map."""
    cells = grid.origin.inward(_places(events)) / grid.resolution
    rows, columns = grid.free.shape
    within = (cells.real >= 0) & (cells.real <= columns) & (cells.imag >= 0) & (cells.imag <= rows)
    return int(np.count_nonzero(~within))


def draw(
    events: Sequence[Occurrence],
    spots: Sequence[HotSpot],
    trails: Sequence[Trail],
    grid: GridMap | None,
    entries: Sequence[Entry],
) -> dict[str, Any] | None:
    """The picture's values for the template. A mark leads to its row among the `entries`."""
    paths = np.concatenate([NO_POINTS, *(x.path for x in trails)])
    walls = NO_POINTS if grid else np.concatenate([NO_POINTS, *(x.walls for x in trails)])
    grid = grid and _cropped(grid)
    extent = _corners(grid) if grid else np.concatenate([paths, walls, _places(events)])
    if not len(extent):
        return None
    view = svg.View.around(extent)
    width, height = view.described()['size']

    def dots(points: Array) -> str:
        return svg.dots(thinned(view.place(points), 2.0, _MOST_POINTS)[0])

    def percents(place: complex) -> tuple[float, float]:
        placed = view.place(place)
        return round(100 * placed.real / width, 2), round(100 * placed.imag / height, 2)

    def on_picture(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        return [row for row in rows if 0 <= row[1] <= 100 and 0 <= row[2] <= 100]

    rows = {(x.what.bag, x.what.robot, x.what.kind, x.what.time): i for i, x in enumerate(entries)}
    gravest = sorted(events, key=lambda x: KINDS.index(x.kind))[:_MOST_MARKS]
    marks = [
        (x, *percents(complex(x.x, x.y)), rows.get((x.bag, x.robot, x.kind, x.time)))
        for x in reversed(gravest)
    ]
    return {
        'view': view.described(),
        'image': grid and _image(grid),
        'matrix': grid and _matrix(view.place(_corners(grid))),
        'walls': dots(walls),
        'paths': dots(paths),
        'spots': on_picture([(x, *percents(x.centre), i) for i, x in enumerate(spots, 1)]),
        'marks': on_picture(marks),
    }


def _places(events: Sequence[Occurrence]) -> Array:
    return np.array([complex(x.x, x.y) for x in events], complex)


def _cropped(grid: GridMap) -> GridMap:
    """Without the unknown ground around what was mapped."""
    known = grid.free | grid.occupied
    if not known.any():
        return grid
    rows, columns = (np.flatnonzero(known.any(axis)) for axis in (1, 0))
    part = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    origin = grid.origin.then(Pose(complex(columns[0], rows[0]) * grid.resolution))
    return GridMap(grid.free[part], grid.occupied[part], grid.resolution, origin)


def _corners(grid: GridMap) -> Array:
    """The image's top left, top right, bottom left and bottom right."""
    rows, columns = grid.free.shape
    cells = np.array([1j * rows, columns + 1j * rows, 0, columns])
    corners: Array = grid.origin.outward(cells * grid.resolution)
    return corners


def _matrix(corners: Array) -> list[float]:
    """SVG's transform of the unit square to those corners."""
    vectors = corners[1] - corners[0], corners[2] - corners[0], corners[0]
    return [round(float(x), 2) for vector in vectors for x in (vector.real, vector.imag)]


def _image(grid: GridMap) -> str:
    """A large map is shrunk to the darkest of each block, so that thin walls stay."""
    free, unknown, occupied = map(np.uint8, _SHADES)
    shades = np.where(grid.occupied, occupied, np.where(grid.free, free, unknown))[::-1]
    block = -(-max(shades.shape) // _LONGEST_SIDE)
    for axis in (0, 1):
        shades = np.minimum.reduceat(shades, np.arange(0, shades.shape[axis], block), axis)
    file = io.BytesIO()
    Image.fromarray(shades).save(file, 'PNG')
    return f'data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}'
