"""Scans that arrive on time and still show nothing of the world: blank, covered or frozen."""

import math

import numpy as np

from navrisk_monitor.core.perception.beams import NOTHING, Beams
from navrisk_monitor.core.samples import Array, Pose, Scan
from navrisk_monitor.core.verdict import Reason

_FEW = 2  # sectors that strays may fill in a covered lidar
_MANY = 10  # sectors of near returns that cannot all leave between two scans
_NEAR = 4.0  # m
_FROZEN_AFTER = 0.47  # s; some drivers send each scan several times
_FROZEN_SHIFT = 0.03  # m
_FROZEN_TURN = 0.06  # rad


class ScanFaults:
    """Compares each scan with those before it."""

    def __init__(self) -> None:
        self._last_seen = np.empty(0)
        self._content = b''
        self._first_time = 0.0
        self._first_pose = Pose()
        self._frozen = False

    def check(self, scan: Scan, beams: Beams, nearest: Array, pose: Pose) -> Reason | None:
        """The fault of a scan whose least range in each sector is `nearest`, if it has one."""
        if np.count_nonzero(nearest < NOTHING) <= _FEW:
            near = np.count_nonzero(self._last_seen < min(_NEAR, 0.7 * scan.range_max))
            any_free = (scan.ranges >= beams.longest).any()
            if not any_free and nearest.min() == NOTHING:
                return Reason.SENSOR_BLANK
            if near >= _MANY:
                return Reason.SENSOR_COVERED
        self._last_seen = nearest
        content = scan.ranges.tobytes()
        if content != self._content:
            self._content, self._first_time, self._first_pose = content, scan.time, pose
            self._frozen = False
        elif not self._frozen and scan.time - self._first_time > _FROZEN_AFTER:
            self._frozen = _should_differ(scan, beams, self._first_pose.inverse().then(pose))
        return Reason.SENSOR_FROZEN if self._frozen else None


def _should_differ(scan: Scan, beams: Beams, move: Pose) -> bool:
    """A noiseless simulator rightly repeats its scan in the open or along a corridor."""
    if abs(move.position) < _FROZEN_SHIFT and abs(move.yaw) < _FROZEN_TURN:
        return False
    ranges = beams.returns(scan.ranges)[:-1]
    hit = ranges < NOTHING
    if np.count_nonzero(hit) * beams.spacing < 0.1:
        return False
    slopes = np.diff(ranges[hit])
    noisy = np.count_nonzero(slopes[1:] * slopes[:-1] < -1e-10) > 0.2 * len(slopes) + 4
    expected = move.inward(beams.origin + ranges[hit] * beams.directions[hit]) - beams.origin
    shown = np.interp(np.angle(expected), beams.angles, ranges, period=math.tau)
    compared = np.abs(expected) < 0.8 * ranges[hit].max() + 0.2 * ranges[hit].min() + 1e-3
    wrong = compared & (np.abs(shown - np.abs(expected)) > 0.03 + 0.02 * np.abs(expected))
    return bool(noisy or np.count_nonzero(wrong) > 0.1 * np.count_nonzero(hit))
