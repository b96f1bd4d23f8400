"""Samples in, assessments out: the one path that the node, replay and the benchmarks share."""

import math
from collections.abc import Sequence

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.decision.hold import Hold
from navrisk_monitor.core.decision.judge import judge
from navrisk_monitor.core.decision.levels import Scores, Thresholds
from navrisk_monitor.core.decision.zoning import is_expected
from navrisk_monitor.core.forecast.forecaster import Forecast, Forecaster
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.geometry.zones import Zones
from navrisk_monitor.core.intake import Intake, Observation
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.response import Measured
from navrisk_monitor.core.perception.surroundings import Surroundings
from navrisk_monitor.core.samples import Sample
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Fault, Level, Reason, Verdict


class Monitor:
    """Feed it samples in the order of their arrival, and call `tick` at 10 Hz.

    For a recording, `stream.play` is faster.
    """

    def __init__(self, parameters: Parameters, model: Model | None = None) -> None:
        self.model = model or Model(parameters.model)
        self._surroundings = Surroundings(parameters)
        self._intake = Intake(self._surroundings)
        self._forecaster, self._hold = Forecaster(self.model), Hold()
        self._pause = math.inf, -math.inf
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
        return self._at_once(self.observe(sample))

    def tick(self, now: float) -> Assessment | None:
        """Let time pass: notices dead inputs, and gives the verdicts of a sonar-only robot."""
        return self._at_once(self.observe_time(now))

    def observe(self, sample: Sample) -> Observation | None:
        """As `update`, but the observation is left for `assess`."""
        return self._intake.update(sample)

    def observe_time(self, now: float) -> Observation | None:
        """As `tick`, but the observation is left for `assess`."""
        return self._intake.tick(now)

    def assess(self, observations: Sequence[Observation]) -> list[Assessment]:
        """Take the next observations. Many together are faster, with the same results."""
        scenes = [(x.found, x.anew) for x in observations if isinstance(x.found, Scene)]
        forecasts = iter(self._forecaster.update(scenes))
        return [
            _stale(x, x.found) if isinstance(x.found, Fault) else self._decide(x, next(forecasts))
            for x in observations
        ]

    def _at_once(self, observation: Observation | None) -> Assessment | None:
        return self.assess([observation])[0] if observation else None

    def _decide(self, observation: Observation, forecast: Forecast) -> Assessment:
        now, _, place, notes, anew = observation
        if anew:
            self._hold = Hold()
        costs = self.model.metadata.costs
        verdict, scores = judge(now, forecast, self.parameters, self.thresholds, costs)
        if notes:
            verdict = verdict._replace(notes=notes)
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


def _stale(observation: Observation, fault: Fault) -> Assessment:
    now, _, place, notes, _ = observation
    reason, subject, detail = fault
    verdict = Verdict(now, Level.STALE, reason, subject=subject, detail=detail, notes=notes)
    return Assessment(verdict, whereabouts=place)
