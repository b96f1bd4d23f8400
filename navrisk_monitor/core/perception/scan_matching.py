"""Finds how a sweep must move to lie on the flat surfaces of an earlier one."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.view import View
from navrisk_monitor.core.samples import Array, Pose

_BEFORE, _AFTER = (np.roll(np.arange(sectors.COUNT), shift) for shift in (2, -2))
_LONGEST_PIECE = 0.3  # m of surface that one sector stands for
_LEAST_SURFACE = 1.5  # m that must face a direction; less may be one vehicle, which can move
_LEAST_HOLD = 0.4  # m of it, had it all been square to that direction
_LEVER = 1.0  # m at which a turn weighs as much as a shift
_FARTHEST_MATCH = 0.4  # m
_ON_SURFACE = 0.04  # m
_ROUNDS = 3
_SINGULAR = 1e-6  # a determinant that is mere rounding


class Surfaces(NamedTuple):
    """One entry a sector, in the map."""

    view: View
    points: Array
    normals: Array  # conjugated, so that a product's real part is the distance from the surface
    lengths: Array  # m; 0 where there is no flat surface

    @classmethod
    def of(cls, view: View, points: Array, ranges: Array) -> 'Surfaces':
        """From each sector's nearest point, and its range."""
        before, after = points.take(_BEFORE), points.take(_AFTER)
        chords = after - before
        spans = np.abs(chords) + 1e-9
        normals = chords.conj() * (1j / spans)
        bulges = np.abs(((points - before) * normals).real)
        flat = (bulges < 0.02 + 0.04 * spans) & (spans < ranges) & (ranges < view.far)
        return cls(view, points, normals, np.minimum(spans / 4, _LONGEST_PIECE) * flat)

    def overlap(self, points: Array) -> float:
        """The m of surface that the points lie on."""
        gaps, _, lengths = self._match(points)
        return float(lengths[np.abs(gaps) < _ON_SURFACE].sum())

    def correction(self, points: Array, centre: complex, least: float) -> Pose | None:
        """The move about `centre` that lays the points best, or None if it is under `least` m.

        It has no part in a direction that the surfaces leave open, as along a corridor.
        """
        total = None
        for _ in range(_ROUNDS):
            gaps, normals, weights = self._match(points)
            arms = (points - centre) * normals
            slopes = np.array([normals.real, -normals.imag, arms.imag * (-1 / _LEVER)])
            if total is None and _is_aligned(slopes, gaps, weights, least):
                return None
            step = _solve(slopes, gaps, weights)
            if total is None and step @ step < least**2:
                return None
            # What moves by itself fits no one motion of the robot, and drops out.
            for scale in (2 * _ON_SURFACE, _ON_SURFACE):
                misfits = (gaps + step @ slopes) / scale
                step = _solve(slopes, gaps, weights / (1 + misfits**2) ** 2)
            x, y, turn = step.tolist()
            move = Pose(
                centre + complex(x, y) - centre * cmath.rect(1, turn / _LEVER), turn / _LEVER
            )
            total = move if total is None else move.then(total)
            if step @ step < (2 * _ON_SURFACE) ** 2:
                break
            points = move.outward(points)
        return total

    def _match(self, points: Array) -> tuple[Array, Array, Array]:
        """Each point's distance from the surface in its sector, and its normal and length."""
        homes = sectors.wrapping(points - self.view.place.position, self.view.place.yaw % cmath.tau)
        normals = self.normals.take(homes, mode='wrap')
        gaps = ((points - self.points.take(homes, mode='wrap')) * normals).real
        return gaps, normals, self.lengths.take(homes, mode='wrap') * (abs(gaps) < _FARTHEST_MATCH)


def _is_aligned(slopes: Array, gaps: Array, weights: Array, least: float) -> bool:
    """A quick test that most sweeps pass: the plain least-squares move is under `least` m."""
    weighted = slopes * weights
    x, y, z = (weighted @ gaps).tolist()
    if math.hypot(x, y, z) < least * _LEAST_SURFACE:
        return True
    # By Cramer's rule, as a call into LAPACK takes far longer.
    (a, b, c), (_, d, e), (_, _, f) = (weighted @ slopes.T).tolist()
    p, q, r = d * f - e * e, c * e - b * f, b * e - c * d
    s, t, u = a * f - c * c, b * c - a * e, a * d - b * b
    move = math.hypot(p * x + q * y + r * z, q * x + s * y + t * z, r * x + t * y + u * z)
    return bool(move < least * (a * p + b * q + c * r - _SINGULAR))


def _solve(slopes: Array, gaps: Array, weights: Array) -> Array:
    weighted = slopes * weights
    surfaces, directions = np.linalg.eigh(weighted @ slopes.T)
    pulls = (weighted @ gaps) @ directions
    # The m of surface that share in fixing each direction, however long their lever is.
    sharing = surfaces**2 / (np.square(np.square(directions.T @ slopes)) @ weights + 1e-12)
    fixed = (surfaces > _LEAST_HOLD) & (sharing > _LEAST_SURFACE)
    step: Array = directions @ (pulls / np.where(fixed, -surfaces, np.inf))
    return step
