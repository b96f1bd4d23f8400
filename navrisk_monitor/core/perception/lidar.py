"""One lidar's scans, as the nearest believable obstacle point in each sector."""

from collections import deque

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.beams import NOTHING, Beams, flaw_of
from navrisk_monitor.core.perception.masked_sectors import MaskedSectors
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.scan_faults import ScanFaults
from navrisk_monitor.core.perception.self_hits import SelfHits
from navrisk_monitor.core.perception.sensor import Sensor
from navrisk_monitor.core.samples import NO_POINTS, Array, Pose, Scan
from navrisk_monitor.core.verdict import Fault, Reason

REACH = 5.0  # m
_SAME_SURFACE = 0.04  # m, before the beams' spread is added
_WITNESS_SCANS = 4
_WITNESSES = 2  # earlier points that must stand where a lone point does
_CROWDED = 0.5  # m; strays lie so close together this near the sensor that one more must
_BELIEVED_LATENCY = 0.3  # s; stamps that always trail the odometry's by more are on another clock
_LONGEST_DELAY = 1.0  # s
_MEMORY = 2.0  # s for which points that left a partial view are kept
_MEMORY_STEP = 0.287  # s


class Lidar(Sensor):
    """Scans are cleaned only when a verdict needs them, so a fast lidar costs no more."""

    PARAMETER, SWEEPS = 'scan_topics', True

    def __init__(self, name: str, parameters: Parameters) -> None:
        super().__init__(name, parameters)
        self.pending: Scan | None = None
        self._declared_hits = parameters.self_hits_of(name)
        self._beams: Beams | None = None
        self._self_hits = SelfHits()
        self._masked = MaskedSectors()
        self._last_stamp = 0.0
        self._usual_skew = 0.0
        self.forget()

    def take(self, reading: Scan, odometer: Odometer) -> None:
        self.pending = reading

    def forget(self) -> None:
        """Drop all that is tied to earlier poses."""
        self.points = NO_POINTS
        self._faults = ScanFaults()
        self._witnesses: deque[Array] = deque(maxlen=_WITNESS_SCANS)
        self._memory: deque[tuple[float, Array]] = deque()

    def digest(self, odometer: Odometer, now: float, arrival: float, footprint: Footprint) -> bool:
        """Clean the newest scan. Returns whether it could be used."""
        scan, self.pending = self.pending, None
        if scan is None:
            return False
        if self._beams is None or self._beams.key != Beams.key_of(scan):
            if flaw := flaw_of(scan):
                self.reject(Fault(Reason.SENSOR_MALFORMED, self.name, flaw))
                return False
            self._beams = Beams(scan, self._declared_hits)
        beams = self._beams
        arrived = now - (arrival - scan.time)
        pose = odometer.pose_at(arrived - self._age(scan.stamp, odometer.stamp_at(arrived)))
        ranges = self._ranges(scan, beams, pose, footprint)
        chosen = beams.nearest(ranges.take(beams.by_sector))
        nearest = ranges.take(chosen)
        if reason := self._faults.check(scan, beams, nearest, pose):
            self.reject(Fault(reason, self.name))
            return False
        self.accept()
        self._masked.update(scan, beams, nearest, pose)
        self.view = beams.view & ~(self._masked.mask | self._self_hits.hidden)
        self.points = self._without_strays(ranges, chosen[nearest < REACH], beams, pose)
        return True

    def remembered(self, now: float, pose: Pose, unseen: Array) -> Array:
        """Points of the last seconds that lie in the `unseen` sectors now."""
        while self._memory and self._memory[0][0] < now - _MEMORY:
            self._memory.popleft()
        if not self._memory or now - self._memory[-1][0] > _MEMORY_STEP:
            self._memory.append((now, self.points))
        points = np.concatenate([points for _, points in self._memory])
        offsets = pose.inward(points) - (self._beams.origin if self._beams else 0)
        hidden: Array = points[unseen[sectors.sectors_of(np.angle(offsets))]]
        return hidden[:: 1 + len(hidden) // 60]

    def _age(self, stamp: float, odometry_stamp: float | None) -> float:
        advanced, self._last_stamp = stamp > self._last_stamp, stamp
        if odometry_stamp is None or not advanced:
            return 0.0
        skew = odometry_stamp - stamp
        if not abs(skew - self._usual_skew) < _LONGEST_DELAY or not self._witnesses:
            self._usual_skew = skew
        self._usual_skew += min(max(skew - self._usual_skew, -0.05), 0.02)
        same_clock = -0.05 < self._usual_skew < _BELIEVED_LATENCY
        return max(skew if same_clock else skew - self._usual_skew, 0.0)

    def _ranges(self, scan: Scan, beams: Beams, pose: Pose, footprint: Footprint) -> Array:
        """The returns that are not the robot itself."""
        ranges = beams.returns(scan.ranges)
        if np.fmin.reduce(scan.ranges) == -np.inf:
            too_close = (scan.ranges == -np.inf) & (beams.shortest <= scan.range_min + 2e-3)
            ranges[:-1][too_close] = max(scan.range_min, 0.01)
        elif np.fmax.reduce(scan.ranges) <= scan.range_min * (1 + 1e-5):
            ranges[:] = NOTHING
        if self._self_hits.gathering:
            chosen = beams.nearest(ranges.take(beams.by_sector))
            points = beams.origin + ranges[chosen] * beams.directions.take(chosen, mode='clip')
            self._self_hits.gather(ranges[chosen], footprint.clearance(points), pose)
        own = self._self_hits.find(ranges.take(beams.by_sector), pose)
        if own is not None:
            ranges[beams.by_sector[own]] = NOTHING
        return ranges

    def _without_strays(self, ranges: Array, chosen: Array, beams: Beams, pose: Pose) -> Array:
        """A point needs a neighbouring beam, or earlier scans, to agree with it."""
        distances = ranges.take(chosen)
        sensor = Pose(pose.outward(beams.origin), pose.yaw)
        points: Array = sensor.outward(distances * beams.directions.take(chosen))
        gaps = np.minimum(
            np.abs(ranges.take(chosen - 1) - distances), np.abs(ranges.take(chosen + 1) - distances)
        )
        lone = (gaps > _SAME_SURFACE + 2 * beams.spacing * distances).nonzero()[0]
        self.lone_share += 0.3 * (len(lone) / (len(points) + 10) - self.lone_share)
        kept = points
        if len(lone):
            witnesses = np.concatenate([NO_POINTS, *self._witnesses])
            slack = _SAME_SURFACE + (0.02 + beams.spacing / 2) * distances[lone]
            agree = np.abs(points[lone, None] - witnesses) < slack[:, None]
            keep = np.ones(len(points), bool)
            keep[lone] = agree.sum(1) >= _WITNESSES + (distances[lone] < _CROWDED)
            kept = points[keep]
        self._witnesses.append(points)
        return kept
