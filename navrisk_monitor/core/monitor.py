"""Samples in, assessments out: the one path that the node, replay and the benchmarks share."""

import math

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.decision.hold import Hold
from navrisk_monitor.core.decision.judge import judge
from navrisk_monitor.core.decision.levels import Scores, Thresholds
from navrisk_monitor.core.decision.zoning import is_expected
from navrisk_monitor.core.forecast.forecaster import Forecaster
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.geometry.zones import Zones
from navrisk_monitor.core.pacing import Pacing
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.response import Measured
from navrisk_monitor.core.perception.surroundings import SIZE_NOTE, Surroundings
from navrisk_monitor.core.samples import Sample
from navrisk_monitor.core.verdict import Fault, Level, Reason, Verdict

_BEYOND = 1.4  # times the way to a standstill, for which the rollouts last at least
_JUMP_BACK = 0.5  # s; a smaller step back of the clock is jitter


class Monitor:
    """Feed it samples in the order of their arrival, and call `tick` at 10 Hz."""

    def __init__(self, parameters: Parameters, model: Model | None = None) -> None:
        self.model = model or Model(parameters.model)
        self._surroundings = Surroundings(parameters)
        self._forecaster, self._pacing, self._hold = Forecaster(self.model), Pacing(), Hold()
        self._pause = math.inf, -math.inf
        self._latest = self._scene_time = -math.inf
        self.configure(parameters)

    def configure(self, parameters: Parameters) -> None:
        """Take new values of the parameters that may change at run time."""
        self.parameters = parameters
        self._surroundings.configure(parameters)
        self._zones = Zones(parameters.zones)
        self.thresholds = Thresholds.of(
            self.model.metadata, parameters.warn_threshold, parameters.error_threshold
        )

    @property
    def size_source(self) -> str:
        """The parameter or the topic that gives the robot's size, or 'guessed'."""
        return self._surroundings.size_source

    @property
    def measured(self) -> Measured:
        """What the driving has shown of the base."""
        return self._surroundings.measured

    def pause(self, now: float, seconds: float) -> None:
        """Give no alarm for that long; 0 ends a pause. STALE is never silenced."""
        self._pause = now, now + seconds

    def update(self, sample: Sample) -> Assessment | None:
        """Take one sample. Returns an assessment if one is due."""
        now = sample.time
        self._follow_clock(now)
        if not (self._surroundings.take(sample) and self._pacing.admits_sweep(now)):
            return None
        usable = self._surroundings.digest(now)
        if fault := self._surroundings.fault(now):
            return self._stale(fault, now)
        return self._assess(now, True) if usable else None

    def tick(self, now: float) -> Assessment | None:
        """Let time pass: notices dead inputs, and gives the verdicts of a sonar-only robot."""
        self._follow_clock(now)
        surroundings, usable = self._surroundings, False
        if self._pacing.fault or not surroundings.is_swept(now):
            usable = surroundings.digest(now)
            usable |= not surroundings.is_swept(now) and self._pacing.admits_tick(now)
        if fault := surroundings.fault(now):
            return self._stale(fault, now)
        return self._assess(now, False) if usable else None

    def _follow_clock(self, now: float) -> None:
        if now < self._latest - _JUMP_BACK:
            self._surroundings.restart()
            self._forecaster, self._pacing = Forecaster(self.model), Pacing()
        self._latest = now

    def _stale(self, fault: Fault, now: float) -> Assessment | None:
        if not self._pacing.admits_fault(fault, now):
            return None
        self._scene_time = math.inf
        notes = '' if self._surroundings.footprint else SIZE_NOTE
        reason, subject, detail = fault
        verdict = Verdict(now, Level.STALE, reason, subject=subject, detail=detail, notes=notes)
        return Assessment(verdict, whereabouts=self._surroundings.whereabouts(now))

    def _assess(self, now: float, on_sweep: bool) -> Assessment:
        self._pacing.judged(now, on_sweep)
        scene = self._surroundings.scene(now)
        if scene.time < self._scene_time:  # after STALE or a restart, nothing before counts
            self._hold = Hold()
            self._forecaster.interrupt()
        self._scene_time = scene.time
        pace = scene.footprint.pace(scene.velocity) + 1e-3
        forecast = self._forecaster.update(scene, _BEYOND * scene.brakes.time(pace))
        costs = self.model.metadata.costs
        verdict, scores = judge(now, forecast, self.parameters, self.thresholds, costs)
        verdict = verdict._replace(notes=self._surroundings.notes)
        place = self._surroundings.whereabouts(now)
        zone = self._zones.at(place.pose.position) if place and place.fresh else ''
        if zone and is_expected(forecast.outlook, self.parameters.zone_speed):
            verdict = verdict._replace(level=Level.OK, reason=Reason.ZONE, risk=0.0, subject=zone)
            scores = Scores(0.0, 0.0, 0.0)
        verdict = self._paused(verdict) or self._held(verdict)
        return Assessment(verdict, forecast, scores, place)

    def _paused(self, verdict: Verdict) -> Verdict | None:
        start, end = self._pause
        if not start <= verdict.time < end:
            self._pause = math.inf, -math.inf
            return None
        left = str(math.ceil(end - verdict.time))
        return verdict._replace(level=Level.OK, reason=Reason.PAUSED, risk=0.0, detail=left)

    def _held(self, verdict: Verdict) -> Verdict:
        held = self._hold.update(verdict, self.parameters.hold_time)
        if held is verdict:
            return verdict
        if held.level is Level.OK or held.reason is verdict.reason:
            return verdict._replace(level=held.level, risk=held.risk)
        return held._replace(time=verdict.time, notes=verdict.notes)
