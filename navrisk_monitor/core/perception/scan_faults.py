"""Scans that arrive on time and still show nothing of the world: blank, covered or frozen."""

import math

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.perception.beams import NOTHING, Beams
from navrisk_monitor.core.samples import Array, Pose, Scan
from navrisk_monitor.core.verdict import Reason

_FEW = 2  # sectors that outliers may fill in a covered lidar
_MANY = 10  # sectors of near returns that cannot all leave between two scans
_NEAR = 4.0  # m
_LEAVING = 0.7  # of range_max, from where a return may leave by range
_LASTING = 0.75  # s for which returns must stay to be missed; a tilting lidar glimpses the ground
_FROZEN_AFTER = 0.47  # s; some drivers send each scan several times
_FROZEN_SHIFT = 0.03  # m
_FROZEN_TURN = 0.06  # rad


class ScanFaults:
    """Compares each scan with those before it."""

    def __init__(self) -> None:
        self._last_seen: Array | None = None  # each sector's least range, when there were some
        self._seen_since: float | None = None
        self._scans = 0
        self._spells_free = False
        self._content = b''
        self._first_time = 0.0
        self._first_pose = Pose()
        self._frozen = False

    def check(
        self, scan: Scan, beams: Beams, obstacles: Array, nearest: Array, pose: Pose
    ) -> Reason | None:
        """`obstacles` are as `Beams.returns`, and `nearest` is each sector's least return."""
        self._scans += 1
        if np.count_nonzero(nearest < NOTHING) <= _FEW:
            self._seen_since = None
            if reason := self._emptiness(scan, beams, nearest):
                return reason
        else:
            self._remember(scan, beams, nearest)
        content = scan.ranges.tobytes()
        if content != self._content:
            self._content, self._first_time, self._first_pose = content, scan.time, pose
            self._frozen = False
        elif not self._frozen and scan.time - self._first_time > _FROZEN_AFTER:
            move = self._first_pose.inverse().then(pose)
            self._frozen = _should_differ(obstacles[:-1], beams, move)
            if (
                abs(move.position) > 10 * _FROZEN_SHIFT
            ):  # further, the two have too little in common
                self._first_time, self._first_pose = scan.time, pose
        return Reason.SENSOR_FROZEN if self._frozen else None

    def _remember(self, scan: Scan, beams: Beams, nearest: Array) -> None:
        if self._seen_since is None:
            # What it shows from the start has been there for long, as far as anyone knows.
            self._seen_since = scan.time - (_LASTING - 0.15 if self._scans == 1 else 0.0)
        if scan.time - self._seen_since >= _LASTING:
            self._last_seen = nearest
        if not self._spells_free and nearest.max() == NOTHING:
            self._spells_free = bool((scan.ranges >= beams.longest).any())

    def _emptiness(self, scan: Scan, beams: Beams, nearest: Array) -> Reason | None:
        last, leaving = self._last_seen, _LEAVING * scan.range_max
        if nearest.min() == NOTHING and not (scan.ranges >= beams.longest).any():
            if last is None or self._spells_free:
                return Reason.SENSOR_BLANK
            # This driver has no word for open space, so it matters how the last returns left.
            inner = sectors.to_flags(sectors.narrowed(beams.view, _MANY))
            if np.count_nonzero((last < leaving) & inner) > _FEW:
                return Reason.SENSOR_BLANK
        covered = last is not None and np.count_nonzero(last < min(_NEAR, leaving)) >= _MANY
        return Reason.SENSOR_COVERED if covered else None


def _should_differ(ranges: Array, beams: Beams, move: Pose) -> bool:
    """A noiseless simulator rightly repeats its scan in the open or along a corridor."""
    if abs(move.position) < _FROZEN_SHIFT and abs(move.yaw) < _FROZEN_TURN:
        return False
    hit = ranges < NOTHING
    if np.count_nonzero(hit) * beams.spacing < 0.1:
        return False
    slopes = np.diff(ranges[hit])
    noisy = np.count_nonzero(slopes[1:] * slopes[:-1] < -1e-10) > 0.2 * len(slopes) + 4
    expected = move.inward(beams.origin + ranges[hit] * beams.directions[:-1][hit]) - beams.origin
    shown = np.interp(np.angle(expected), beams.angles, ranges, period=math.tau)
    compared = np.abs(expected) < 0.8 * ranges[hit].max() + 0.2 * ranges[hit].min() + 1e-3
    wrong = compared & (np.abs(shown - np.abs(expected)) > 0.03 + 0.02 * np.abs(expected))
    return bool(noisy or np.count_nonzero(wrong) > 0.1 * np.count_nonzero(hit))
