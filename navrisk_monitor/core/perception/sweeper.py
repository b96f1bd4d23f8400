"""A sensor that sweeps: from its returns to the nearest believable obstacle in each sector."""

from abc import abstractmethod
from collections import deque
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.view import Slopes, View
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.background import Background
from navrisk_monitor.core.perception.beams import NOTHING, Beams, declared_blind
from navrisk_monitor.core.perception.changes import Sighting, changes_since
from navrisk_monitor.core.perception.outliers import SAME_SURFACE, Outliers
from navrisk_monitor.core.perception.scan_clock import ScanClock
from navrisk_monitor.core.perception.scan_faults import ScanFaults
from navrisk_monitor.core.perception.scan_matching import Surfaces
from navrisk_monitor.core.perception.self_hits import NARROW, SelfHits
from navrisk_monitor.core.perception.sensor import Context, Sensor
from navrisk_monitor.core.samples import Array, Cloud, Pose, Scan
from navrisk_monitor.core.verdict import Fault, Reason

Sweep = TypeVar('Sweep', Scan, Cloud)

_BASELINE = 0.83  # s back to the sweep in which changes are looked for
_MATCHED = 0.43  # s back to the one that a new sweep is laid on
_TOLERATED_LAG = 0.625  # of sensor_timeout
_SEAM = 4  # sectors that an uneven sweep may leave out, and which hide nothing for long
_MOVED_MOUNT = 0.02  # m


class Returns(NamedTuple):
    """One sweep, flattened. Ranges are along the floor."""

    scan: Scan  # as its driver wrote it, or as a lidar would have
    beams: Beams
    ranges: Array  # as `Beams.returns`, of obstacles alone
    covered: int  # the sectors that it looks into
    near: Array  # m in each sector within which it measures nothing
    floor: Array | None = None  # each sector's nearest return that is no obstacle
    heights: Array | None = None  # of `ranges`; None where all are at the sensor's own
    slopes: Slopes | None = None


class _Earlier(NamedTuple):
    pose: Pose  # the base's, in the map
    surfaces: Surfaces
    sighting: Sighting
    moving: list[int]  # of its points


class Sweeper(Sensor, Generic[Sweep]):
    """Sweeps are cleaned only when a verdict needs them, so a fast sensor costs no more."""

    SWEEPS = True

    def __init__(self, topic: str, parameters: Parameters) -> None:
        super().__init__(topic, parameters)
        self.pending: Sweep | None = None
        self._blind = declared_blind(parameters.blind_sectors)
        self._clock = ScanClock(_TOLERATED_LAG * parameters.sensor_timeout)
        self._faults = ScanFaults()
        self._self_hits: SelfHits | None = None
        self.forget()

    @abstractmethod
    def flatten(self, sweep: Sweep, context: Context, pose: Pose) -> Returns | str:
        """The sweep's returns, or what makes it unusable."""

    def forget(self) -> None:
        self._outliers, self._background = Outliers(), Background()
        self._earlier: deque[_Earlier] = deque()

    def digest(self, context: Context) -> bool:
        sweep, self.pending = self.pending, None
        if sweep is None:
            return False
        odometer, clock = context.odometer, self._clock
        arrived = context.time - (context.arrival - sweep.time)
        late = clock.is_late(sweep.time, sweep.stamp, odometer.stamp_at(arrived))
        time = arrived if late else arrived - clock.lag
        pose = odometer.pose_at(time)
        returns = self.flatten(sweep, context, pose)
        if isinstance(returns, str):
            self.reject(Fault(Reason.SENSOR_MALFORMED, self.name, returns))
            return False
        hidden, chosen = self._without_self_hits(returns, context, pose)
        nearest = returns.ranges.take(chosen)
        seen = nearest if returns.floor is None else np.minimum(nearest, returns.floor)
        if reason := self._faults.check(returns.scan, returns.beams, returns.ranges, seen, pose):
            self.reject(Fault(reason, self.name))
            return False
        beams = returns.beams
        local = beams.origin + nearest * beams.directions.take(chosen)
        hits = (nearest < context.reach).nonzero()[0]
        self._age(time)
        if late:
            self._try_the_clock(context, time, local[hits])
        else:
            self._align(context, time, pose, local[hits])
        pose = context.alignment.drift.then(pose)
        view, everywhere = self._view(returns, time, pose, nearest, hidden), pose.outward(local)
        sighting = Sighting.of(view, everywhere[hits], nearest[hits], hits)
        before = self._earlier[0].sighting if self._earlier else None
        self._earlier.append(_Earlier(pose, Surfaces.of(view, everywhere, nearest), sighting, []))
        if late:
            self.reject(Fault(Reason.SENSOR_LATE, self.name, f'{clock.lag:.1f}'))
            return False
        self.accept()
        self.view, self.sight = view.covered, view.far + abs(beams.origin)
        self._add(context, returns, chosen[hits], sighting, before)
        return True

    def _without_self_hits(
        self, returns: Returns, context: Context, pose: Pose
    ) -> tuple[Array | None, Array]:
        """Clears them. Gives the sectors that they hide, and each sector's nearest beam."""
        beams, own = returns.beams, self._self_hits
        same = own and own.footprint is context.footprint
        if not (own and same and abs(own.origin - beams.origin) < _MOVED_MOUNT):
            own = self._self_hits = SelfHits(context.footprint, beams.origin)
        table = returns.ranges.take(beams.by_sector)
        found = own.find(table, pose, abs(context.odometer.velocity().linear))
        if found is None:
            return beams.hidden, beams.nearest(table)
        returns.ranges[beams.by_sector[found]] = table[found] = NOTHING
        hidden = own.hidden if beams.hidden is None else own.hidden | beams.hidden
        return hidden, beams.nearest(table)

    def _age(self, time: float) -> None:
        """Let the oldest sweep that is kept be the one to compare with."""
        earlier = self._earlier
        while len(earlier) > 1 and earlier[1].sighting.view.time < time - _BASELINE:
            earlier.popleft()
        if earlier:
            _, _, sighting, moving = earlier[0]
            points = np.delete(sighting.points, moving) if moving else sighting.points
            self._background.add(sighting.view.time, points)

    def _reference(self, time: float) -> _Earlier:
        old = (x for x in reversed(self._earlier) if x.sighting.view.time < time - _MATCHED)
        return next(old, self._earlier[0])

    def _align(self, context: Context, time: float, pose: Pose, local: Array) -> None:
        correction, placed = None, context.alignment.drift.then(pose)
        if self._earlier:
            surfaces = self._reference(time).surfaces
            correction = surfaces.correction(placed.outward(local), placed.position)
        context.alignment.update(time, pose, correction)

    def _try_the_clock(self, context: Context, time: float, local: Array) -> None:
        """Once the robot's motion has changed, the sweeps show whether they are truly late."""
        if not self._earlier:
            return
        pose, surfaces, sighting, _ = self._reference(time)
        pose_at, overlaps = context.odometer.pose_at, []
        for lag in (0.0, self._clock.lag):
            move = pose_at(sighting.view.time - lag).inverse().then(pose_at(time - lag))
            overlaps.append(surfaces.overlap(pose.then(move).outward(local)))
        if max(overlaps) > 1.2 * min(overlaps) + 1.0:
            self._clock.weigh(overlaps[0] > overlaps[1])

    def _view(
        self, returns: Returns, time: float, pose: Pose, nearest: Array, hidden: Array | None
    ) -> View:
        beams, covered = returns.beams, returns.covered & ~self._blind
        free = np.minimum(nearest, beams.far if returns.slopes is None else beams.longest)
        if covered != sectors.ALL:
            free *= sectors.to_flags(covered)
        if hidden is not None:
            free[hidden] = 0.0
            covered &= sectors.bridged(~sectors.to_mask(hidden) & sectors.ALL, NARROW + 2)
        covered = sectors.bridged(covered, _SEAM)
        place = Pose(pose.outward(beams.origin), pose.yaw)
        return View(
            time, place, free, covered, returns.near, beams.far, beams.height, returns.slopes
        )

    def _add(
        self,
        context: Context,
        returns: Returns,
        chosen: Array,
        sighting: Sighting,
        before: Sighting | None,
    ) -> None:
        """Give what moves to the tracker, and the rest to the map."""
        beams, ranges, points = returns.beams, sighting.ranges, sighting.points
        gaps = np.abs(returns.ranges.take(chosen + beams.neighbours, mode='wrap') - ranges)
        lone = np.minimum(gaps[0], gaps[1]) > SAME_SURFACE + 2 * beams.spacing * ranges
        self.lone_share += 0.3 * (np.count_nonzero(lone) / (len(points) + 10) - self.lone_share)
        slack = SAME_SURFACE + 2 * beams.thinnest * ranges
        wider = gaps[2:6].min(0) < slack
        widths = wider * (1 + (gaps[6:].min(0) < 2 * slack))
        believed, missed = self._outliers.sift(points, ranges, widths, beams.spacing)
        if before:
            changes = changes_since(before, sighting, self._background)
            doubtful = ~(wider | believed)
            moving = context.tracker.update(
                sighting, changes, doubtful, context.odometer.velocity()
            )
            if moving:
                believed[moving] = False
                self._outliers.release(moving)
                self._earlier[-1].moving.extend(moving)
        heights = None if returns.heights is None else returns.heights.take(chosen)
        suspected = self._self_hits.suspected if self._self_hits else None
        fleeting = None if suspected is None else suspected.take(sighting.homes)
        context.map.add_sweep(self, sighting.view, points, heights, believed, fleeting, missed)
        context.map.add_lost(sighting.view, context.tracker.lost(sighting.view.time))
