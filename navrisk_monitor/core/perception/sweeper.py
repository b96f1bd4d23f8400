"""A sensor that sweeps: from its returns to the nearest believable obstacle in each sector."""

from abc import abstractmethod
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.view import Slopes, View
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.beams import NOTHING, Beams, declared_blind
from navrisk_monitor.core.perception.changes import Sighting
from navrisk_monitor.core.perception.history import History
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.outliers import SAME_SURFACE, Outliers
from navrisk_monitor.core.perception.scan_clock import ScanClock
from navrisk_monitor.core.perception.scan_faults import ScanFaults
from navrisk_monitor.core.perception.scan_matching import Surfaces
from navrisk_monitor.core.perception.self_hits import NARROW, SelfHits
from navrisk_monitor.core.perception.sensor import Context, Sensor
from navrisk_monitor.core.samples import Array, Cloud, Pose, Scan, is_driving
from navrisk_monitor.core.verdict import Fault, Reason

Sweep = TypeVar('Sweep', Scan, Cloud)

_TOLERATED_LAG = 0.625  # of sensor_timeout
_CLEARLY = 1.2  # times the overlap, and a metre more, by which one timing must fit better
_NOTICED, _DRIFT = 0.012, 0.003  # m, the least corrections that are made
_LEG = 0.075  # m; two beams that span this are a thing of some size, however few they are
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
        self._outliers, self._history = Outliers(), History()
        self._corrected = False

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
        hidden, chosen, nearest = self._without_self_hits(returns, context, pose)
        seen = nearest if returns.floor is None else np.minimum(nearest, returns.floor)
        if reason := self._faults.check(returns.scan, returns.beams, returns.ranges, seen, pose):
            self.reject(Fault(reason, self.name))
            return False
        beams, due = returns.beams, self._history.is_due(time)
        local = beams.origin + nearest * beams.directions.take(chosen)
        hits = (nearest < context.reach).nonzero()[0]
        if late:
            self._try_the_clock(odometer, time, local.take(hits))
        elif due or self._corrected:
            self._align(context, time, pose, local.take(hits))
        pose = context.alignment.drift.then(pose)
        view, everywhere = self._view(returns, time, pose, nearest, hidden), pose.outward(local)
        sighting = Sighting(view, everywhere.take(hits), nearest.take(hits), hits)
        moving = [] if late else self._add(context, returns, chosen.take(hits), sighting, due)
        if due:
            self._history.keep(pose, Surfaces.of(view, everywhere, nearest), sighting, moving)
        if late:
            self.reject(Fault(Reason.SENSOR_LATE, self.name, f'{clock.lag:.1f}'))
            return False
        self.accept()
        self.view, self.sight = view.covered, view.far + abs(beams.origin)
        return True

    def _without_self_hits(
        self, returns: Returns, context: Context, pose: Pose
    ) -> tuple[Array | None, Array, Array]:
        """Clears them. Gives the sectors that they hide, and each one's nearest beam and range."""
        beams, own = returns.beams, self._self_hits
        same = own and own.footprint is context.footprint
        if not (own and same and abs(own.origin - beams.origin) < _MOVED_MOUNT):
            own = self._self_hits = SelfHits(context.footprint, beams.origin)
        table = returns.ranges.take(beams.by_sector)
        chosen, hidden = beams.nearest(table), beams.hidden
        nearest = returns.ranges.take(chosen)
        found = own.find(table, nearest, pose, abs(context.odometer.velocity().linear))
        if found is None:
            return hidden, chosen, nearest
        returns.ranges[beams.by_sector[found]] = table[found] = NOTHING
        chosen = beams.nearest(table)
        hidden = own.hidden if hidden is None else own.hidden | hidden
        return hidden, chosen, returns.ranges.take(chosen)

    def _align(self, context: Context, time: float, pose: Pose, local: Array) -> None:
        # Slow drift matters where much is remembered. At rest, following noise would cause it.
        remembers = self.view != sectors.ALL and is_driving(context.odometer.velocity())
        placed, least = context.alignment.drift.then(pose), _DRIFT if remembers else _NOTICED
        correction = self._history.correction(time, placed, local, least)
        context.alignment.update(time, pose, correction)
        shift = abs(correction.outward(placed.position) - placed.position) if correction else 0.0
        self._corrected = bool(correction and shift + abs(correction.yaw) > 2 * _NOTICED)

    def _try_the_clock(self, odometer: Odometer, time: float, local: Array) -> None:
        """Once the robot's motion has changed, the sweeps show whether they are truly late."""
        lag = self._clock.lag
        now = self._history.overlap(time, local, odometer.pose_at)
        then = self._history.overlap(time, local, lambda moment: odometer.pose_at(moment - lag))
        if max(now, then) > _CLEARLY * min(now, then) + 1.0:
            self._clock.weigh(now > then)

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
        due: bool,
    ) -> list[int]:
        """Give what moves to the tracker, and the rest to the map. Returns the first."""
        beams, ranges, points = returns.beams, sighting.ranges, sighting.points
        gaps = np.abs(returns.ranges.take(chosen + beams.neighbours, mode='wrap') - ranges)
        beside, near, near_too, far, far_too = np.minimum(gaps[:5], gaps[5:])
        lone = beside > SAME_SURFACE + 2 * beams.spacing * ranges
        self.lone_share += 0.3 * (np.count_nonzero(lone) / (len(points) + 10) - self.lone_share)
        slack = SAME_SURFACE + 2 * beams.thinnest * ranges
        wider = (np.minimum(near, near_too) < slack) | (ranges > _LEG / (2 * beams.spacing))
        thin = lone | ~wider
        wide = (np.minimum(far, far_too) < slack + slack) & ~thin
        believed, missed = self._outliers.sift(points, ranges, thin, wide, beams.spacing)
        moving: list[int] = []
        # While nothing stirs, the sweeps that are kept are enough to notice what begins to.
        if (due or context.tracker.is_busy()) and (changes := self._history.changes(sighting)):
            doubtful = thin & ~believed
            moving, followed = context.tracker.update(
                sighting, changes, doubtful, context.odometer.velocity()
            )
            if followed:
                believed[followed] = True
            if moving:
                believed[moving] = False
                self._outliers.release(moving)
        heights = None if returns.heights is None else returns.heights.take(chosen)
        suspected = self._self_hits.suspected if self._self_hits else None
        fleeting = None if suspected is None else suspected.take(sighting.homes)
        context.map.add_sweep(self, sighting.view, points, heights, believed, fleeting, missed)
        context.map.add_lost(sighting.view, context.tracker.lost(sighting.view.time))
        return moving
