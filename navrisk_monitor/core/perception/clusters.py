"""Groups a sweep's points into things that may move. Two legs are one person."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.perception.changes import Changes, Sighting
from navrisk_monitor.core.samples import Array

_GAP = 0.12  # m between neighbouring points of one surface
_GAP_PER_METRE = 0.1
_LARGEST = 1.8  # m; of anything larger, only what stands on free ground can be told to move
_LEG = 0.3  # m
_STRIDE = 0.8  # m between two legs
_TOUCHING = 0.4  # m between two pieces of one body; a side that is seen at a slant breaks up


class Cluster(NamedTuple):
    """Some of a sweep's points."""

    members: list[int]
    centre: complex  # between its ends, which is the middle of a box or of two legs
    size: float
    ends: tuple[complex, complex]

    @classmethod
    def of(cls, members: list[int], points: Sequence[complex]) -> 'Cluster':
        """`members` are indices into `points`."""
        own = [points[index] for index in members]
        mean = sum(own) / len(own)
        first = max(own, key=lambda point: abs(point - mean))
        last = max(own, key=lambda point: abs(point - first))
        return cls(members, (first + last) / 2, abs(last - first), (first, last))

    def joins(self, other: 'Cluster') -> bool:
        """Whether both are parts of one thing."""
        apart = abs(self.centre - other.centre)
        if self.size < _LEG and other.size < _LEG:
            return apart < _STRIDE
        touching = apart < _LARGEST and any(
            abs(x - y) < _TOUCHING for x in self.ends for y in other.ends
        )
        return (
            touching and self.size + other.size < _LARGEST and min(self.size, other.size) < 2 * _LEG
        )


def find_clusters(
    sighting: Sighting, changes: Changes, expected: Sequence[tuple[complex, float]], loose: set[int]
) -> list[Cluster]:
    """Those that have changed, or lie within one of the `expected` circles.

    The `loose` points may be outliers, and stay by themselves.
    """
    changed = changes.possible
    if not len(sighting.points) or not (changed or expected):
        return []
    points = sighting.points.tolist()
    # Only what lies about a change or a circle is looked at.
    circles = [*expected, *((points[index], 0.0) for index in changed)]
    centres, radii = np.array(circles).T
    near = (np.abs(sighting.points - centres[:, None]) < radii.real[:, None] + _STRIDE).any(0)
    pieces = list(_pieces(sighting, points, near, changes, loose))
    # Only the new joins the new, and the old the old.
    kinds = [
        None if loose.issuperset(piece.members) else changes.novel.isdisjoint(piece.members)
        for piece in pieces
    ]
    clusters: list[Cluster] = []
    free = dict(enumerate(pieces))
    for index, piece in enumerate(pieces):
        if index in free and (
            not changed.isdisjoint(piece.members)
            or any(abs(piece.centre - centre) < radius for centre, radius in expected)
        ):
            del free[index]
            alike = (n for n in free if kinds[n] == kinds[index] and kinds[n] is not None)
            parts = [n for n in alike if piece.joins(free[n])]
            members = [member for number in parts for member in free.pop(number).members]
            whole = not members and len(piece.members) <= 2
            clusters.append(piece if whole else Cluster.of(piece.members + members, points))
    return clusters


def _pieces(
    sighting: Sighting, points: list[complex], near: Array, changes: Changes, loose: set[int]
) -> Iterator[Cluster]:
    """Unbroken surfaces that are small enough to be one thing, and those with a `near` point."""
    # Outliers would cut a wall into pieces that seem to slide along it.
    aside = _before_a_surface(sighting, loose)
    wanted = set(near.nonzero()[0].tolist())
    for members in (*_surfaces(sighting, ~aside), *_surfaces(sighting, aside)):
        if wanted.isdisjoint(members):
            continue
        first, last, middle = (points[members[x]] for x in (0, -1, len(members) // 2))
        size = max(abs(last - first), abs(middle - first), abs(last - middle))
        if size <= _LARGEST:
            yield Cluster(members, (first + last) / 2, size, (first, last))
            continue
        run: list[int] = []
        for index in (index for index in members if index in changes.appeared):
            if run and abs(points[index] - points[run[-1]]) > _STRIDE:
                yield Cluster.of(run, points)
                run = []
            run.append(index)
        if run:
            yield Cluster.of(run, points)


def _before_a_surface(sighting: Sighting, loose: set[int]) -> Array:
    """Which points are loose, with one unbroken surface on both sides of them."""
    aside = np.zeros(len(sighting.points), bool)
    if 0 < len(loose) < len(aside):
        aside[list(loose)] = True
        firm, doubted = (~aside).nonzero()[0], aside.nonzero()[0]
        aside[doubted] = ~_gaps(sighting, firm).take(firm.searchsorted(doubted), mode='wrap')
    return aside


def _gaps(sighting: Sighting, chosen: Array) -> Array:
    """Whether each of those points is apart from the one before."""
    points = sighting.points.take(chosen)
    steps = np.abs(points - points.take(np.arange(-1, len(chosen) - 1)))
    apart: Array = steps > _GAP + _GAP_PER_METRE * sighting.ranges.take(chosen)
    return apart


def _surfaces(sighting: Sighting, among: Array) -> list[list[int]]:
    """Runs of those points that have no gap in them."""
    chosen = among.nonzero()[0]
    if not len(chosen):
        return []
    indices, starts = chosen.tolist(), _gaps(sighting, chosen).nonzero()[0].tolist()
    if not starts:
        return [indices]
    around = indices[starts[-1] :] + indices[: starts[0]]
    return [around, *(indices[start:end] for start, end in itertools.pairwise(starts))]
