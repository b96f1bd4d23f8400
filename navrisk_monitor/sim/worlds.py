"""Generated worlds. Gaps are sized to the robot, as people size robots to their buildings."""

import cmath
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim.specs import OBSTACLE

Piece = tuple[complex, complex, float, bool, bool]


class World(NamedTuple):
    """Obstacles, and the rectangle in which missions are drawn."""

    name: str
    obstacles: Array
    size: complex
    corner: complex = 0j
    free: Array | None = None  # points known to lie indoors, where not all of the rectangle does


def obstacles_of(pieces: Iterable[Piece]) -> Array:
    """Pieces as the simulator's array."""
    return np.array(list(pieces), OBSTACLE)


def wall(a: complex, b: complex) -> list[Piece]:
    """A straight wall."""
    return [(a, b, 0.0, True, True)]


def disc(centre: complex, radius: float, mapped: bool = True, seen: bool = True) -> list[Piece]:
    """A pillar, a bin or a leg."""
    return [(centre, centre, radius, mapped, seen)]


def box(centre: complex, size: complex, yaw: float = 0.0, mapped: bool = True) -> list[Piece]:
    """A rectangle's four sides."""
    halves = (size, -size.conjugate(), -size, size.conjugate(), size)
    corners = [centre + half / 2 * cmath.rect(1.0, yaw) for half in halves]
    return [(a, b, 0.0, mapped, True) for a, b in pairwise(corners)]


def arena(rng: Generator, radius: float = 0.0) -> World:
    """Ferzana's open arena: 20 by 20 m with eight round obstacles."""
    pieces = box(10 + 10j, 20 + 20j)
    for _ in range(8):
        pieces += disc(complex(*rng.uniform(3, 17, 2)), rng.uniform(0.4, 1.3))
    return World('arena', obstacles_of(pieces), 20 + 20j)


def rooms(rng: Generator, radius: float) -> World:
    """Furnished rooms joined by doorways, some of them tight."""
    scale = _scale(rng, radius)
    xs, ys = (np.cumsum([0, *rng.uniform(2.8, 4.6, count) * scale]) for count in (3, 2))
    size = complex(xs[-1], ys[-1])
    pieces = box(size / 2, size)
    for x in xs[1:-1]:
        for low, high in pairwise(ys):
            pieces += _doorway(rng, complex(x, low), complex(x, high), radius)
    for left, right in pairwise(xs):
        pieces += _doorway(rng, complex(left, ys[1]), complex(right, ys[1]), radius)
    pieces += _clutter(rng, size, scale, rng.integers(3, 14))
    return World('rooms', obstacles_of(pieces), size)


def corridors(rng: Generator, radius: float) -> World:
    """Corridors around blocks, with corners and junctions."""
    scale = _scale(rng, radius)
    width = 2 * radius + rng.uniform(0.3, 1.8) * scale
    block = complex(rng.uniform(2.5, 7), rng.uniform(1.5, 4)) * scale
    size = complex(2 * block.real + 3 * width, block.imag + 2 * width)
    pieces = box(size / 2, size)
    for x in (width, 2 * width + block.real):
        pieces += box(complex(x, width) + block / 2, block)
    pieces += _clutter(rng, size, 0.6 * scale, rng.integers(0, 10))
    free = np.linspace(0.05, 0.95, 30) * size.real + 0.5j * width
    return World('corridors', obstacles_of(pieces), size, free=free)


def shelving(rng: Generator, radius: float) -> World:
    """Aisles between shelves, which are solid or stand on thin uprights."""
    scale = _scale(rng, radius)
    aisle, depth = 2 * radius + rng.uniform(0.35, 1.5) * scale, rng.uniform(0.5, 1.0) * scale
    bay = rng.uniform(2.5, 4.5) * scale
    size = complex(2 * bay + 3 * aisle, 3 * depth + 4 * aisle)
    pieces, solid = box(size / 2, size), rng.random() < 0.6
    for x in (aisle, 2 * aisle + bay):
        for row in range(3):
            corner = complex(x, aisle + row * (aisle + depth))
            sides = box(corner + complex(bay, depth) / 2, complex(bay, depth))
            if solid:
                pieces += sides
                continue
            for along in np.linspace(0, bay, max(int(bay / (1.6 * radius + 0.2)), 2)):
                pieces += disc(corner + along, 0.025) + disc(corner + complex(along, depth), 0.025)
    pieces += _clutter(rng, size, 0.6 * scale, rng.integers(0, 7))
    free = np.linspace(0.05, 0.95, 30) * size.real + 0.5j * aisle
    return World('shelving', obstacles_of(pieces), size, free=free)


def hall(rng: Generator, radius: float) -> World:
    """An open floor with clutter, from sparse to dense."""
    scale = _scale(rng, radius)
    size = complex(*rng.uniform(6, 12, 2)) * scale
    pieces = box(size / 2, size) + _clutter(rng, size, scale, rng.integers(4, 40))
    return World('clutter', obstacles_of(pieces), size)


GENERATORS: dict[str, Callable[[Generator, float], World]] = {
    'arena': arena,
    'rooms': rooms,
    'corridors': corridors,
    'shelving': shelving,
    'clutter': hall,
}


def furniture(rng: Generator, centre: complex, scale: float, mapped: bool) -> list[Piece]:
    """A box, a bin, a post, or a chair or table on thin legs."""
    kind, yaw = rng.random(), rng.uniform(0, np.pi)
    if kind < 0.4:
        return box(centre, complex(*rng.uniform(0.15, 0.9, 2)) * scale, yaw, mapped)
    if kind < 0.65:
        # A few things that no map shows lie below the sensors' plane too.
        return disc(centre, rng.uniform(0.05, 0.3) * scale, mapped, mapped or rng.random() > 0.1)
    thickness = rng.uniform(0.008, 0.03)
    if kind < 0.75:
        return disc(centre, thickness, mapped)
    frame = box(centre, complex(*rng.uniform(0.35, 0.9, 2)) * scale, yaw)
    return [leg for side in frame for leg in disc(side[0], thickness, mapped)]


def _scale(rng: Generator, radius: float) -> float:
    return float(np.clip((radius / 0.22) ** 0.6 * rng.uniform(0.8, 1.3), 0.3, 3.0))


def _doorway(rng: Generator, a: complex, b: complex, radius: float) -> list[Piece]:
    span = abs(b - a)
    width = min(2 * radius + rng.choice([rng.uniform(0.2, 0.4), rng.uniform(0.4, 1.0)]), span - 0.2)
    start, along = rng.uniform(0.1, span - width - 0.1 + 1e-6), (b - a) / span
    thickness = rng.uniform(0.04, 0.2)
    pieces = []
    for low, high in ((0.0, start), (start + width, span)):
        centre = a + along * (low + high) / 2
        pieces += box(centre, complex(high - low, thickness), cmath.phase(along))
    return pieces


def _clutter(rng: Generator, size: complex, scale: float, count: int | np.integer) -> list[Piece]:
    pieces = []
    for _ in range(count):
        centre = complex(rng.uniform(0, size.real), rng.uniform(0, size.imag))
        pieces += furniture(rng, centre, scale, rng.random() < 0.85)
    return pieces
