"""Finds where a lidar sits from how well its scans overlay under odometry."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array, Mount, Pose

REACH = 5.0  # m; odometry's error in heading blurs anything further
LEAST_PAIRS = 4
_CELL = 0.025  # m
_SIDE = round(2 * REACH / _CELL) + 32  # cells
_BLUR = 0.045  # m, the standard deviation of a scanned surface
_POINTS = 96  # of each later scan
_LEAST_OVERLAY = 0.2  # share of points; below it the scans do not follow the odometry at all
_SIGNIFICANT, _SUGGESTIVE = 3.0, 2.0  # standard errors
_OTHER_DIRECTION = math.radians(40)  # from the best yaw, at which a rival's begins
_ALL_AROUND = np.radians(np.arange(-180, 180, 10))


class ScanPair(NamedTuple):
    """Two scans' points in the lidar's frame, and the later base pose in the earlier."""

    before: Array
    after: Array
    motion: Pose


class Fit(NamedTuple):
    """The best mounting. A drive with no turn shows neither the offset nor which side is up."""

    mount: Mount
    overlay: float  # the share of points that land on the earlier scan
    side_is_known: bool


class Overlay:
    """Scores mountings on some pairs of scans."""

    def __init__(self, pairs: Sequence[ScanPair]) -> None:
        self._maps = np.concatenate([_nearness_map(pair.before) for pair in pairs])
        self._map_starts = np.arange(len(pairs), dtype=np.int32)[:, None] * _SIDE**2
        picks = np.linspace(0, 1, _POINTS, endpoint=False)
        self._points = np.array([x.after[(picks * len(x.after)).astype(int)] for x in pairs])
        self._shifts = np.array([pair.motion.position for pair in pairs])
        self._turns = np.exp(1j * np.array([pair.motion.yaw for pair in pairs]))

    def fit(self) -> Fit | None:
        """The best mounting; None where the drive does not show which way the lidar faces."""
        upright, flipped = (self._search(side, _ALL_AROUND) for side in (False, True))
        best = flipped if self.is_better(flipped, upright) else upright
        around = best.yaw + np.linspace(_OTHER_DIRECTION, 2 * math.pi - _OTHER_DIRECTION, 29)
        rival = self._search(best.upside_down, around, refine_yaw=False)
        # A bare wall slides along itself, and overlays best if the robot is thought to stand.
        standing = self._overlaid(np.zeros((1, len(self._turns))), best.upside_down)[0]
        shows_travel = _exceeds(self._of(best), standing, _SUGGESTIVE)
        if self.share(best) < _LEAST_OVERLAY or not (shows_travel and self.is_better(best, rival)):
            return None
        side_is_known = best.upside_down or self.is_better(upright, flipped)
        best = self._simplest(best)
        return Fit(best, self.share(best), side_is_known)

    def share(self, mount: Mount) -> float:
        """The share of points that overlay under this mounting."""
        return float(self._of(mount).mean())

    def is_better(self, mount: Mount, other: Mount) -> bool:
        """Whether `mount` overlays better by more than chance."""
        return _exceeds(self._of(mount), self._of(other), _SIGNIFICANT)

    def _search(self, upside_down: bool, yaws: Array, refine_yaw: bool = True) -> Mount:
        offset, yaw = self._best(np.zeros(1, complex), yaws, upside_down)
        for step in (0.16, 0.05, 0.015):  # m
            axis = np.arange(-4, 5) * step if step > 0.1 else np.arange(-2, 3) * step
            offsets = offset + (axis[:, None] + 1j * axis).ravel()
            offset, _ = self._best(offsets, np.array([yaw]), upside_down)
            if step < 0.1 and refine_yaw:
                yaws = yaw + np.arange(-5, 6) * step * 0.7
            offset, yaw = self._best(np.array([offset]), yaws, upside_down)
        return Mount(offset.real, offset.imag, math.remainder(yaw, 2 * math.pi), upside_down)

    def _best(self, offsets: Array, yaws: Array, upside_down: bool) -> tuple[complex, float]:
        offsets, yaws = np.broadcast_arrays(offsets, yaws)
        # Where the drive leaves the offset open, the lidar stays at the centre.
        scores = self._scores(offsets, yaws, upside_down).mean(1) - 0.02 * np.abs(offsets)
        best = int(scores.argmax())
        return complex(offsets[best]), float(yaws[best])

    def _simplest(self, mount: Mount) -> Mount:
        """Builders mount lidars square and on the centre line, unless the scans say otherwise."""
        eighths = round(mount.yaw / (math.pi / 4))
        square = (4 if eighths == -4 else eighths) * math.pi / 4
        simple = mount
        for candidate in (mount._replace(yaw=square), mount._replace(yaw=square, y=0.0)):
            if not self.is_better(mount, candidate):
                simple = candidate
        return simple

    def _of(self, mount: Mount) -> Array:
        offsets = np.array([complex(mount.x, mount.y)])
        shares: Array = self._scores(offsets, np.array([mount.yaw]), mount.upside_down)[0]
        return shares

    def _scores(self, offsets: Array, yaws: Array, upside_down: bool) -> Array:
        """The share of points that overlay, as [mounting, pair]."""
        shifts = self._shifts + (self._turns - 1) * offsets[:, None]
        return self._overlaid(shifts * np.exp(-1j * yaws)[:, None], upside_down)

    def _overlaid(self, shifts: Array, upside_down: bool) -> Array:
        """The same, from how far the lidar moves in its own frame."""
        turns = self._turns
        if upside_down:
            turns, shifts = turns.conj(), shifts.conj()
        turned = _in_cells(self._points * turns[:, None]).astype(np.complex64)
        points = turned + (shifts / _CELL).astype(np.complex64)[:, :, None]
        cells = points.view(np.float32).clip(0, _SIDE - 1).astype(np.int32)
        nearness = self._maps.take(self._map_starts + cells[..., ::2] * _SIDE + cells[..., 1::2])
        shares: Array = nearness.mean(2) / 255
        return shares


def _exceeds(shares: Array, others: Array, errors: float) -> bool:
    gains = shares - others
    return bool(gains.mean() > max(0.01, errors * gains.std(ddof=1) / math.sqrt(len(gains))))


def _in_cells(points: Array) -> Array:
    return points / _CELL + _SIDE / 2 * (1 + 1j)


def _nearness_map(points: Array) -> Array:
    """255 on the scanned surfaces, falling off beside them."""
    steps = np.diff(points)
    joined = np.abs(steps) < 0.25  # m; neighbours this close lie on one surface
    between = points[:-1][joined, None] + steps[joined, None] * np.array([0.25, 0.5, 0.75])
    cells = _in_cells(np.concatenate([points, between.ravel()]))
    centres = np.unique(cells.real.astype(int) * _SIDE + cells.imag.astype(int))
    rows, columns = np.mgrid[-5:6, -5:6].reshape(2, -1)
    values = (255 * np.exp(-(rows**2 + columns**2) * _CELL**2 / (2 * _BLUR**2))).astype(np.uint8)
    order = values.argsort()
    nearness = np.zeros(_SIDE**2, np.uint8)
    for shift, value in zip((rows * _SIDE + columns)[order], values[order], strict=True):
        nearness[centres + shift] = value
    return nearness
