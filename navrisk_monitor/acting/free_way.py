"""How far the robot can go along a command before it meets an obstacle or unseen ground."""

import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry.ground import BRUSHING
from navrisk_monitor.core.geometry.rollouts import arcs
from navrisk_monitor.core.samples import Array, Pose, Velocity
from navrisk_monitor.core.scene import Scene

_MARGIN = 0.025  # m that a path must keep, unless the robot is already nearer
_SMALL = 0.2  # of the footprint's thickness, which is the most that the margin is
_SLACK = 0.005  # m nearer than now that a path may come, besides the noise
_SMOOTHED = 0.05  # m about a point, within which it is averaged with others
_KEEP = 0.105  # m of clearance at which a blocked path is best given up, if the robot has that much
_OVERSHOOT = 0.03  # m under _KEEP at which a robot still counts as well clear
_STEP = 0.02  # m between the poses of a path
_MOST_STEPS = 48
_GLANCING = 0.08  # m; a path that cuts no deeper into something needs only a little steering
_SHARE_UNSEEN = 4  # steps, for each one at which the ground is looked at


class Way(NamedTuple):
    """The free part of a path. Lengths are those that the footprint's fastest point covers."""

    length: float = math.inf
    obstacle: complex | None = None  # in the base frame; None for unseen ground
    squareness: float = 1.0  # near 0 for a path that would only graze it
    wide: float = math.inf  # the length up to which it stays well clear


class Surveyor:
    """Measures ways in one scene. What moves counts as standing, as it may stop."""

    def __init__(self, scene: Scene, reach: float, doubt: float = 0.0) -> None:
        """Ways are up to `reach` long, and may lie `doubt` metres off."""
        self._scene, footprint = scene, scene.footprint
        points = scene.points[np.abs(scene.points) < footprint.radius + reach]
        self._points, noise = _denoised(points, min(_SMOOTHED, footprint.thickness / 2))
        now = float(footprint.clearance(self._points).min(initial=1.0))
        margin = min(_MARGIN, _SMALL * footprint.thickness) + doubt
        # A path that cuts below the second ends at the first, so no robot edges in bit by bit.
        self._level = min(margin, now)
        slack, touching = _SLACK + 4 * noise, _SLACK - 3 * noise
        self._deepest = min(margin - 2 * noise, max(now - slack, min(touching, now - slack / 2)))

    def along(self, start: Pose, velocity: Velocity, length: float, unseen: bool = True) -> Way:
        """The free part of an arc of that length. Without `unseen`, only obstacles end it."""
        pace = self._scene.footprint.pace(velocity)
        lengths = np.linspace(0, length, min(math.ceil(length / _STEP), _MOST_STEPS) + 1)
        (positions,), (yaws,) = arcs([velocity], lengths / pace)
        positions, yaws = start.outward(positions), start.yaw + yaws
        way = self.through(positions, yaws, lengths)
        if unseen and self._scene.ground.views:
            reached = lengths < way.length
            blind = self._until_unseen(positions[reached], yaws[reached], lengths[reached])
            way = way if blind == math.inf else Way(blind)
        return way

    def through(self, positions: Array, yaws: Array, lengths: Array) -> Way:
        """The free part of any path, whose poses lie at these lengths."""
        if not len(self._points):
            return Way()
        sweep = self._scene.footprint.exact_sweep(positions, yaws, self._points)
        clearances = sweep.min(0)
        cut = int((clearances < self._deepest).argmax())
        if clearances[cut] >= self._deepest:
            return Way()
        step = int(np.flatnonzero(clearances[:cut] >= self._level).max(initial=0)) + bool(cut)
        before = max(step - 1, 0)
        share = max(clearances[before] - self._level, 0) / (
            clearances[before] - clearances[step] + 1e-9
        )
        length = float(lengths[before] + share * (lengths[step] - lengths[before]))
        depth = self._level - clearances[lengths <= lengths[step] + 2 * _GLANCING].min()
        obstacle = complex(self._points[sweep[:, cut].argmin()])
        wide = math.inf
        if clearances[0] > _KEEP - _OVERSHOOT:
            wide = float(lengths[np.flatnonzero(clearances[:cut] >= _KEEP).max(initial=0)])
        return Way(length, obstacle, min(float(depth) / _GLANCING, 1.0), wide)

    def _until_unseen(self, positions: Array, yaws: Array, lengths: Array) -> float:
        footprint, looks = self._scene.footprint, slice(len(lengths) - 1, 0, -_SHARE_UNSEEN)
        positions, yaws, lengths = positions[looks], yaws[looks], lengths[looks]
        swept = footprint.rim[:, None] * np.exp(1j * yaws) + positions
        blind = lengths[
            self._scene.ground.unseen(footprint, swept.ravel()).reshape(swept.shape).any(0)
        ]
        if not len(blind):
            return math.inf
        return max(float(lengths[lengths < blind.min()].max(initial=0.0)) - BRUSHING, 0.0)


def _denoised(points: Array, radius: float) -> tuple[Array, float]:
    """The points with their noise taken out, and that noise in m.

    The nearest of many noisy returns lies well before the wall, and their mean does not. But the
    mean about a corner lies behind it, so no point moves further than noise explains.
    """
    if not len(points):
        return points, 0.0
    together = np.abs(points[:, None] - points) < radius
    ranges = np.abs(points) + 1e-9
    shifts = together @ ranges / together.sum(1) - ranges
    noise = float(np.median(np.abs(shifts)))
    return points * (1 + shifts.clip(-5 * noise, 5 * noise) / ranges), noise
