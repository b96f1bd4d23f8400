"""Reads a map as Nav2's map_server does."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from PIL import Image

from navrisk_monitor.core.samples import Array, Pose
from navrisk_monitor.errors import NavriskError

MAX_PIXELS = 80_000_000
_OCCUPIED = 0.65  # as map_saver writes it


class GridMap(NamedTuple):
    """An occupancy grid. Arrays are [row from the bottom, column]."""

    free: Array
    occupied: Array
    resolution: float  # m a cell
    origin: Pose  # of its lower left corner, in the map frame


def read_map(path: Path) -> GridMap:
    """Read a map from its YAML file."""
    try:
        entries: Any = yaml.safe_load(path.read_bytes())
        resolution, most_free = float(entries['resolution']), float(entries['free_thresh'])
        least_occupied = float(entries.get('occupied_thresh', _OCCUPIED))
        image_path, negate = path.parent / str(entries['image']), bool(int(entries['negate']))
        x, y, yaw = map(float, entries['origin'])
    except KeyError as key:
        raise NavriskError(
            f'The map {path} has no {key}. Add it, as map_server needs it.'
        ) from None
    except OSError as error:
        raise NavriskError(f'{path} cannot be read: {error.strerror}. Check the path.') from None
    except (yaml.YAMLError, TypeError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise NavriskError(
            f"{path} is no map_server YAML ({cause}). Name the map's .yaml."
        ) from None
    if not 0.001 <= resolution <= 1:
        raise NavriskError(f'The map {path} has a resolution of {resolution}. Give it in m a cell.')
    if not math.isfinite(x + y + yaw):
        raise NavriskError(f'The map {path} has no usable origin. Write it as [x, y, yaw].')
    pixels = _pixels(image_path, path)
    shade, opaque = pixels[..., :3].mean(2, dtype=np.float32) / 255, pixels[..., 3] == 255
    occupancy = shade if negate else 1 - shade
    if entries.get('mode') == 'raw':
        occupancy = shade * 255 / 100
        opaque = occupancy < 1.005
    free, occupied = (x & opaque for x in (occupancy <= most_free, occupancy >= least_occupied))
    return GridMap(free, occupied, resolution, Pose(complex(x, y), yaw))


def _pixels(image_path: Path, path: Path) -> Array:
    try:
        with Image.open(image_path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise NavriskError(f'{image_path} has over {MAX_PIXELS} cells, the limit. Crop it.')
            return np.asarray(image.convert('RGBA'))[::-1]
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise NavriskError(f'The image of the map {path} cannot be read: {error}') from None
