"""Learns where a sensor sees the robot itself.

What the first sweeps show inside the footprint is a part. What they show just outside it is an
obstacle, until it has kept its place on the robot through a move. What comes later is a part only
if it rides along well inside the footprint.
"""

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.samples import Array, Pose

NEAR_BODY = 0.15  # m outside the footprint, up to which a return can be a part
NARROW = 8  # sectors
_NOISE = 0.06  # m about a part's range
_STEADY = 0.04  # m within which a suspect must keep its range
_FIRST_SWEEPS = 5
_PROVING_SHIFT = 0.08  # m
_PROVING_TURN = 1.2  # rad; a wall keeps its range along a straight drive, but not in a turn
_SOON = 0.25  # s; a suspect that the robot's speed will have tried by then raises no alarm
_RIDE = 0.8  # m
_DEEP = 0.05  # m inside the footprint
_FORGOTTEN = 0.05  # of the sweeps


class SelfHits:
    """Arrays have one entry a sector."""

    def __init__(self, footprint: Footprint, origin: complex) -> None:
        self.footprint, self.origin = footprint, origin
        self.hidden: Array = np.zeros(sectors.COUNT, bool)  # parts block these
        self.suspected: Array | None = None  # these show what may yet prove a part
        self._edge = footprint.reach_from(origin, sectors.DIRECTIONS)
        self._sweeps = 0
        self._start = self._last = Pose()
        self._ranges = np.full(sectors.COUNT, np.nan)
        self._presence = np.zeros(sectors.COUNT)
        self._parts, self._inside, self._narrow = np.zeros((3, sectors.COUNT), bool)
        self._ridden = np.zeros(sectors.COUNT)
        self._any = False

    def find(self, table: Array, nearest: Array, pose: Pose, speed: float) -> Array | None:
        """Which ranges of a table with one row a sector are the robot, or None for none."""
        if self._sweeps < _FIRST_SWEEPS:
            self._gather(nearest, pose)
        elif np.count_nonzero(nearest < self._edge):
            self._ride(nearest, abs(pose.position - self._last.position))
        else:
            self._ridden.fill(0.0)
        self._sweeps, self._last = self._sweeps + 1, pose
        if not self._any:
            return None
        steady = np.abs(nearest - self._ranges) < _STEADY
        shift = abs(pose.position - self._start.position)
        if abs(pose.yaw - self._start.yaw) > _PROVING_TURN:
            self._parts[steady & (self._presence > 0.8)] = True
        elif shift > _PROVING_SHIFT:
            self._parts[steady & self._narrow & (self._presence > 0.45)] = True
        ignored: Array = self._parts.copy()
        if shift <= _PROVING_SHIFT < speed * _SOON and self._sweeps <= _FIRST_SWEEPS:
            ignored[steady & self._narrow] = True
        own = self._within(table, ignored)
        self.hidden = np.any(own, axis=1).ravel()
        self._presence += 0.1 * (np.logical_or(steady, self.hidden & self._parts) - self._presence)
        gone = self._presence < _FORGOTTEN
        self._ranges[gone], self._parts[gone] = np.nan, False
        self._any = not gone.all()
        self.suspected = steady & ~ignored if self._any else None
        return own

    def _within(self, table: Array, parts: Array) -> Array:
        """A narrow part may give any range up to the robot's edge, as mixed returns do."""
        whole = self._inside & self._narrow
        low = np.where(parts, np.where(whole, 0.0, self._ranges - _NOISE), np.inf)
        high = np.where(whole, np.fmax(self._edge - _NOISE / 2, self._ranges), self._ranges)
        high = np.where(parts, high + _NOISE, 0.0)
        low, high = sectors.spread(low, np.minimum), sectors.spread(high, np.maximum)
        own: Array = (table > low[:, None]) & (table < high[:, None])
        return own

    def _gather(self, nearest: Array, pose: Pose) -> None:
        if not self._sweeps:
            self._start = pose
        # While the robot moves, the world sweeps through sectors, and only the inside is safe.
        moved = abs(pose.position - self._start.position) > _STEADY / 2
        clearances = self._clearances(nearest)
        self._suspect(clearances < (0.0 if moved else NEAR_BODY), nearest, clearances < 0)

    def _ride(self, nearest: Array, way: float) -> None:
        deep = self._clearances(nearest) < -_DEEP
        self._ridden = np.where(deep, self._ridden + way, (self._ridden - way / 2).clip(0))
        self._suspect(self._ridden > _RIDE, nearest, deep, True)

    def _clearances(self, nearest: Array) -> Array:
        return self.footprint.clearance(self.origin + nearest * sectors.DIRECTIONS)

    def _suspect(self, found: Array, nearest: Array, inside: Array, anew: bool = False) -> None:
        new = found & (inside & ~self._parts if anew else np.isnan(self._ranges))
        if new.any():
            self._ranges[new], self._presence[new], self._any = nearest[new], 0.5, True
            self._inside[new] = self._parts[new] = inside[new]
            for run in sectors.runs(~np.isnan(self._ranges)):
                self._narrow[run] = len(run) <= NARROW
