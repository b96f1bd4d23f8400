"""Learns where a lidar sees the robot itself.

A part of the robot is there from the first scans on, and keeps its range. Only a thin band about
that range is ignored, so a real object that was taken for a part shows again as soon as the robot
moves a few centimetres, and one that comes later is never taken for a part.
"""

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.samples import Array, Pose

NEAR_BODY = 0.15  # m outside the footprint, up to which a return can be a part
_BAND = 0.03  # m
_FIRST_SCANS = 5
_NARROW = 8  # sectors
_TOUCHING = 0.04  # m; a real object this near would be hit before it left the band
_PROVING_SHIFT = 0.08  # m
_PROVING_TURN = 1.2  # rad; a wall keeps its range along a straight drive, but not in a turn
_FORGOTTEN = 0.05


class SelfHits:
    """The suspected parts of the robot, one range a sector."""

    def __init__(self) -> None:
        self.hidden = 0  # the sectors that parts block
        self._scans = 0
        self._start = Pose()
        self._ranges = np.full(sectors.COUNT, np.nan, np.float32)
        self._clearances = np.zeros(sectors.COUNT)
        self._presence = np.zeros(sectors.COUNT)
        self._narrow = np.zeros(sectors.COUNT, bool)
        self._ignored = np.zeros(sectors.COUNT, bool)
        self._suspects = False

    @property
    def gathering(self) -> bool:
        """Whether `gather` wants this scan."""
        return self._scans < _FIRST_SCANS

    def gather(self, ranges: Array, clearances: Array, pose: Pose) -> None:
        """Suspect whatever one of the first scans shows near the body. Arrays are by sector."""
        if not self._scans:
            self._start = pose
        self._scans += 1
        # While the robot moves, the world sweeps through sectors, and only the inside is safe.
        moved = abs(pose.position - self._start.position) > _BAND
        new = (clearances < (0.0 if moved else NEAR_BODY)) & np.isnan(self._ranges)
        if new.any():
            self._ranges[new], self._clearances[new] = ranges[new], clearances[new]
            self._presence[new] = 0.5
            for run in sectors.runs(self._presence > 0):
                self._narrow[run] = len(run) <= _NARROW
            self._ignored = (self._clearances < 0) | (self._narrow & (self._clearances > _TOUCHING))
            self._suspects = True

    def find(self, table: Array, pose: Pose) -> Array | None:
        """Which ranges of a table with one row a sector are the robot, or None for none."""
        if not self._suspects:
            return None
        in_band = np.abs(table - self._ranges[:, None]) < _BAND
        self._presence += 0.1 * (in_band.any(1) - self._presence)
        gone = self._presence < _FORGOTTEN
        self._ranges[gone] = np.nan
        self._suspects = not gone.all()
        if abs(pose.yaw - self._start.yaw) > _PROVING_TURN:
            self._ignored |= self._presence > 0.8
        elif abs(pose.position - self._start.position) > _PROVING_SHIFT:
            self._ignored |= self._narrow
        self.hidden = sectors.to_mask(self._ignored & (self._presence > 0.8))
        own: Array = in_band & self._ignored[:, None]
        return own
