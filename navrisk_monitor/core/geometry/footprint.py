"""The robot's outline, and how far points are from it at many poses at once."""

import ast
import math
from abc import ABC, abstractmethod

import numpy as np

from navrisk_monitor.core.samples import Array, Velocity
from navrisk_monitor.errors import ParameterError

CAUTIOUS_RADIUS = 0.5  # m, for a robot whose size nobody gave
FAR = 1.2  # m; a sweep need not tell greater clearances apart
MAX_CORNERS = 256
_GRID_CELLS = 384
_LONGEST_STEP = 0.3  # m
_RIM_POINTS = 28


class Footprint(ABC):
    """An outline in the base frame. Clearances are negative inside it."""

    outline: Array  # its corners, or points around a circle
    radius: float  # of the circle around it, about the base frame
    inner_radius: float
    swing: float  # m/s at which its outline can close in on something, for each rad/s
    thickness: float  # m that it may step without passing over something
    rim: Array  # points all along its outline

    def pace(self, velocity: Velocity) -> float:
        """The most in m/s at which its outline advances."""
        return abs(velocity.linear) + abs(velocity.angular) * self.swing

    def reach_from(self, origin: complex, directions: Array) -> Array:
        """How far from a point each direction last crosses the outline; 0 if it never does."""
        starts = (self.outline - origin) * directions.conj()[:, None]
        ends = np.roll(starts, -1, axis=1)
        crosses = (starts.imag < 0) != (ends.imag < 0)
        shares = starts.imag / np.where(crosses, starts.imag - ends.imag, 1.0)
        reach: Array = ((starts.real + shares * (ends.real - starts.real)) * crosses).max(1)
        return np.maximum(reach, 0.0)

    def exact_sweep(self, positions: Array, yaws: Array, points: Array) -> Array:
        """As `sweep`, with no rounding. It is slower, so for a few points."""
        seen = (points[:, None] - positions) * np.exp(-1j * yaws)
        return self.clearance(seen.ravel()).reshape(seen.shape)

    @abstractmethod
    def clearance(self, points: Array) -> Array:
        """Each point's exact distance from the outline."""

    @abstractmethod
    def sweep(self, positions: Array, yaws: Array, points: Array) -> Array:
        """Clearances as [point, pose]. `points` are a column, or have a place for each pose."""


class Circle(Footprint):
    """A round robot."""

    def __init__(self, radius: float) -> None:
        self.radius = self.inner_radius = radius
        self.outline = radius * np.exp(1j * np.linspace(0, 2 * np.pi, 32, endpoint=False))
        self.swing, self.thickness, self.rim = 0.0, min(radius, _LONGEST_STEP), self.outline

    def clearance(self, points: Array) -> Array:
        distances: Array = np.abs(points) - self.radius
        return distances

    def sweep(self, positions: Array, yaws: Array, points: Array) -> Array:
        return self.clearance(points.astype(np.complex64) - positions.astype(np.complex64))


class Polygon(Footprint):
    """Any simple polygon, convex or not."""

    def __init__(self, corners: Array) -> None:
        self.outline = corners
        self.radius = float(np.abs(corners).max())
        edges = np.roll(corners, -1) - corners
        self._edges = corners[:, None], edges[:, None], 1 / edges[:, None]
        self.inner_radius = max(0.0, -float(self.clearance(np.zeros(1, complex))[0]))
        lengths = np.append(0.0, np.abs(edges).cumsum())
        # An edge closes in as fast as its far end lies along it from the foot of the centre.
        along = (np.array([corners, corners + edges]) * (edges / np.abs(edges)).conj()).real
        self.swing = max(float(np.abs(along).max()), self.radius - self.inner_radius)
        self.thickness = min(2 * _area(corners) / lengths[-1], _LONGEST_STEP)
        even = np.linspace(0, lengths[-1], _RIM_POINTS, endpoint=False)
        between = np.interp(even, lengths, np.append(corners, corners[0]))
        self.rim = np.append(between, corners[:: 1 + len(corners) // _RIM_POINTS])
        # A table makes a sweep cost the same for any outline. It is good to half a cell.
        self._half = self.radius + FAR
        self._scale = (_GRID_CELLS - 1) / (2 * self._half)
        axis = np.linspace(-self._half, self._half, _GRID_CELLS)
        rows = np.array_split((axis[:, None] + 1j * axis).ravel(), 8 * len(corners))
        self._table = np.concatenate([self.clearance(row) for row in rows], dtype=np.float32)

    def clearance(self, points: Array) -> Array:
        starts, edges, inverses = self._edges
        offsets = points - starts
        relative = offsets * inverses
        feet = np.minimum(np.maximum(relative.real, 0.0), 1.0)
        distances = np.abs(offsets - feet * edges).min(0)
        straddles = (offsets.imag < 0) != (offsets.imag < edges.imag)
        crosses = straddles & ((relative.imag > 0) == (edges.imag > 0))
        signed: Array = np.where(np.logical_xor.reduce(crosses), -distances, distances)
        return signed

    def sweep(self, positions: Array, yaws: Array, points: Array) -> Array:
        turns = np.exp(-1j * yaws) * self._scale
        shifts = (self._half * self._scale + 0.5) * (1 + 1j) - positions * turns
        cells = points.astype(np.complex64) * turns.astype(np.complex64)
        cells += shifts.astype(np.complex64)
        pairs = cells.view(np.float32)
        indices = pairs.clip(0, _GRID_CELLS - 1, out=pairs).astype(np.intp)
        clearances: Array = self._table.take(indices[:, ::2] * _GRID_CELLS + indices[:, 1::2])
        return clearances


def is_outline(corners: Array) -> bool:
    """Whether these corners outline a robot."""
    return _outline(corners) is not None


def make_polygon(corners: Array) -> Polygon | None:
    """The polygon with these corners, or None if they do not outline a robot."""
    outline = _outline(corners)
    return None if outline is None else Polygon(outline)


def parse_polygon(text: str) -> Array | None:
    """The corners in Nav2's `footprint` string, or None for an empty one."""
    try:
        pairs = np.array(ast.literal_eval(text.strip() or '[]'), float)
    except (TypeError, ValueError, SyntaxError, MemoryError, RecursionError):
        pairs = np.zeros(1)
    if not pairs.size:
        return None
    if pairs.ndim == 2 and pairs.shape[1] == 2:
        outline = _outline(pairs[:, 0] + 1j * pairs[:, 1])
        if outline is not None:
            return outline
    raise ParameterError(
        f'footprint must be 3 to {MAX_CORNERS} corners in order, in m and within 5 m of the base, '
        f'as "[[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]", not "{text[:200]}".'
    )


def footprint_of(polygon: str, radius: float) -> Footprint | None:
    """The footprint that the parameters give, if they give one."""
    corners = parse_polygon(polygon)
    if corners is not None:
        return Polygon(corners)
    return Circle(radius) if radius else None


def _outline(corners: Array) -> Array | None:
    corners = corners[corners != np.roll(corners, 1)]
    if not 3 <= len(corners) <= MAX_CORNERS or not np.all(np.abs(corners) <= 5.0):
        return None
    return corners if _area(corners) > math.pi * 0.01**2 else None


def _area(corners: Array) -> float:
    return abs(float((corners.conj() * np.roll(corners, -1)).imag.sum())) / 2
