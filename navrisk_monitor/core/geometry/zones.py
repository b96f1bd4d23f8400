"""Polygons in the map frame, in which slow close approaches are expected."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import ParameterError

MAX_ZONES, MAX_CORNERS = 1000, 1000
_FARTHEST = 1e8  # m


class Zone(NamedTuple):
    """Any simple polygon."""

    name: str
    corners: tuple[complex, ...]

    def holds(self, point: complex) -> bool:
        """Whether a ray from the point crosses the outline an odd number of times."""
        inside, start = False, self.corners[-1] - point
        for corner in self.corners:
            end = corner - point
            if (start.imag < 0) != (end.imag < 0):
                inside ^= ((start.conjugate() * end).imag > 0) == (start.imag < 0)
            start = end
        return inside


class Zones:
    """From the parameter `zones`."""

    def __init__(self, entries: Sequence[str]) -> None:
        if len(entries) > MAX_ZONES:
            raise ParameterError(f'zones has over {MAX_ZONES} entries, the limit. Name fewer.')
        self.all = [_parse(entry, number) for number, entry in enumerate(entries, 1)]
        self._centres = np.array([np.mean(x.corners) for x in self.all], complex)
        offsets = (np.array(x.corners) - np.mean(x.corners) for x in self.all)
        self._radii = np.array([np.abs(x).max() for x in offsets])

    def at(self, point: complex) -> str:
        """The name of the first zone that holds the point, or ''."""
        if not self.all:
            return ''
        near = np.flatnonzero(np.abs(self._centres - point) <= self._radii).tolist()
        return next((self.all[i].name for i in near if self.all[i].holds(point)), '')


def _parse(entry: str, number: int) -> Zone:
    name, bracket, rest = entry.partition('[')
    try:
        pairs = np.array(ast.literal_eval(bracket + rest), float)
    except (TypeError, ValueError, SyntaxError, MemoryError, RecursionError):
        pairs = np.zeros(0)
    shaped = pairs.ndim == 2 and pairs.shape[1] == 2 and 3 <= len(pairs) <= MAX_CORNERS
    if not (shaped and np.abs(pairs).max() < _FARTHEST):
        raise ParameterError(
            f'zones has "{entry[:200]}". Write a name and 3 to {MAX_CORNERS} corners in m, as '
            '"dock [[1.0, 2.0], [2.5, 2.0], [2.5, 3.0], [1.0, 3.0]]".'
        )
    corners = pairs[:, 0] + 1j * pairs[:, 1]
    name = name.strip(' :=') or f'zone {number}'
    if _crosses_itself(corners):
        raise ParameterError(f'The zone {name} crosses itself. List its corners around it in turn.')
    return Zone(name, tuple(corners.tolist()))


def _crosses_itself(corners: Array) -> bool:
    edges = np.roll(corners, -1) - corners
    sides = (edges.conj()[:, None] * (corners - corners[:, None])).imag  # as [edge, corner]
    straddles = sides * np.roll(sides, -1, axis=1) < -1e-9
    return bool((straddles & straddles.T).any())
