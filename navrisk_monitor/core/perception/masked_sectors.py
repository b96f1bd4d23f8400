"""Tells a sector that a filter masks from one that looks into the open.

Filters write NaN or a range above `range_max`, and some drivers write the same for no return.
Such a sector is masked if the scan spells no return as +Inf elsewhere, or if it cuts near
surfaces off at the same beams while the robot moves, which no doorway does.
"""

import math

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.perception.beams import NOTHING, Beams
from navrisk_monitor.core.samples import Array, Pose, Scan

_PERIOD = 0.237  # s between looks
_NARROWEST = 8  # sectors; a narrower mask hides too little to matter
_FOR_GOOD = 30.0  # s of silence; the open end of a corridor answers now and then
_SHIFT = 0.2  # m
_TURN = 0.3  # rad
_CUT_OFF = 0.7  # of range_max
_FARTHEST_CUT = 6.0  # m; some drivers claim a range_max of 100 m
_UNANSWERED = np.zeros(1, bool)  # the beam past the last


class MaskedSectors:
    """The evidence so far."""

    def __init__(self) -> None:
        self.mask = 0
        self._looked = -math.inf
        self._heard = np.full(sectors.COUNT, -math.inf)  # when each sector last answered
        self._since: Pose | None = None
        self._always = self._ever = np.zeros(sectors.COUNT, bool)
        self._evidence = np.zeros(sectors.COUNT, int)

    def update(self, scan: Scan, beams: Beams, ranges: Array, pose: Pose) -> None:
        """Weigh one scan, whose returns are `ranges`."""
        if 0 <= scan.time - self._looked < _PERIOD:
            return
        self._looked = scan.time
        free = scan.ranges == np.inf
        answered = (scan.ranges <= min(scan.range_max, NOTHING)) | free
        heard: Array = np.concatenate([answered, _UNANSWERED]).take(beams.by_sector).any(1)
        self._heard[heard] = scan.time
        if (len(answered) - np.count_nonzero(answered)) * beams.spacing < sectors.WIDTH * 4:
            self._since, self.mask = None, 0
            return
        mute: Array = self._heard < scan.time - _FOR_GOOD
        if self._since is None:
            self._since, self._always, self._ever = pose, mute, ~heard
            self._evidence[:] = 0
        self._always, self._ever = self._always & mute, self._ever | ~heard
        moved = (
            abs(pose.position - self._since.position) > _SHIFT
            or abs(pose.yaw - self._since.yaw) > _TURN
        )
        spells_free = free.any()
        if moved or spells_free:
            nearest = ranges.take(beams.by_sector).min(1)
            for run in sectors.runs(self._always):
                if _NARROWEST <= len(run) < sectors.COUNT:
                    edges = [run[0] - 1, (run[-1] + 1) % sectors.COUNT]
                    cuts = nearest[edges].min() < min(_CUT_OFF * scan.range_max, _FARTHEST_CUT)
                    fixed = cuts and not self._ever[edges].any()
                    self._evidence[run] += 1 if spells_free or fixed else -1
            self._since, self._always, self._ever = pose, mute, ~heard
        self._evidence = np.where(mute, self._evidence.clip(0), 0)
        self.mask = sectors.to_mask(self._evidence > 0)
