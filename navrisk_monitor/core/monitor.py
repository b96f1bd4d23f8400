"""Samples in, verdicts out: the one path that the node, replay and the benchmarks share."""

import cmath
import math

from navrisk_monitor.core.decision.hold import Hold
from navrisk_monitor.core.forecast.features import Forecast, direction_of_travel
from navrisk_monitor.core.forecast.model import AT_HORIZON, IMMINENCE, KINDS, SCORE, Model
from navrisk_monitor.core.forecast.smoothing import Smoothing
from navrisk_monitor.core.observer import Observation, Observer
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.surroundings import SIZE_NOTE
from navrisk_monitor.core.samples import Sample
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import (
    ERROR_RISK,
    WARN_RISK,
    Fault,
    Level,
    Reason,
    Verdict,
    level_of,
    towards_error,
)

UNSURE = 0.5  # the uncertainty from which the geometric rule can raise the alarm too
_LIKELY = 0.7
_HIGHEST_WARNING = ERROR_RISK - 0.01
_FORECAST_REASONS = (Reason.COLLISION, Reason.NEAR_MISS, Reason.PATH_DEVIATION)


class Monitor:
    """Feed it samples in the order of their arrival, and call `tick` at 10 Hz."""

    def __init__(self, parameters: Parameters, model: Model | None = None) -> None:
        self.model = model or Model(parameters.model)
        self.observer = Observer(parameters)
        # These three describe the last verdict, and are None while it is STALE.
        self.scene: Scene | None = None
        self.forecast: Forecast | None = None
        self.observation: Observation | None = None
        self.score = self.imminence = 0.0  # the model's, before the thresholds and the hold
        self.floor = 0.0  # the risk from the checks alone
        self._hold, self._smoothing = Hold(), Smoothing()
        self._pause = math.inf, -math.inf
        self._costs = [self.model.metadata.costs[kind] for kind in KINDS]
        self.configure(parameters)

    def configure(self, parameters: Parameters) -> None:
        """Take new values of the parameters that may change at run time."""
        own = self.model.metadata
        self.parameters = self.observer.parameters = parameters
        self.thresholds = (
            parameters.warn_threshold or own.warn_threshold,
            parameters.error_threshold or own.error_threshold,
        )

    def pause(self, now: float, seconds: float) -> None:
        """Give no alarm for that long; 0 ends a pause. STALE is never silenced."""
        self._pause = now, now + seconds

    def update(self, sample: Sample) -> Verdict | None:
        """Take one sample. Returns a verdict if one is due."""
        seen = self.observer.update(sample)
        return None if seen is None else self._verdict(seen, sample.time)

    def tick(self, now: float) -> Verdict | None:
        """Let time pass: notices dead inputs, and gives the verdicts of a sonar-only robot."""
        seen = self.observer.tick(now)
        return None if seen is None else self._verdict(seen, now)

    def _verdict(self, seen: Observation | Fault, now: float) -> Verdict:
        if isinstance(seen, Fault) or not self.scene or seen.scene.time < self.scene.time:
            self._hold, self._smoothing = Hold(), Smoothing()
        if isinstance(seen, Fault):
            self.scene = self.forecast = self.observation = None
            notes = '' if self.observer.surroundings.footprint else SIZE_NOTE
            return Verdict(
                now, Level.STALE, seen.reason, subject=seen.subject, detail=seen.detail, notes=notes
            )
        self.scene, self.forecast, self.observation = seen.scene, seen.forecast, seen
        verdict = self._judge(seen, now)
        start, end = self._pause
        if start <= now < end:
            left = str(math.ceil(end - now))
            return verdict._replace(level=Level.OK, reason=Reason.PAUSED, risk=0.0, detail=left)
        self._pause = math.inf, -math.inf
        held = self._hold.update(verdict, self.parameters.hold_time)
        if held is verdict:
            return verdict
        if held.level is Level.OK or held.reason is verdict.reason:
            return verdict._replace(level=held.level, risk=held.risk)
        return held._replace(time=now, notes=verdict.notes)

    def _judge(self, seen: Observation, now: float) -> Verdict:
        scene, forecast, checks = seen
        outputs = self.model.probabilities(forecast.features)[0].tolist()
        uncertainty = self.model.uncertainty(forecast.features[0].tolist())
        chances = [outputs[index] if checks.active else 0.0 for index in AT_HORIZON]
        chances[-1] = max(chances[-1], checks.straying)
        costs = [cost * chance for cost, chance in zip(self._costs, chances, strict=True)]
        reason = _FORECAST_REASONS[costs.index(max(costs))]
        score = self._smoothing.update(scene.time, outputs[SCORE]) if checks.active else 0.0
        self.score, self.imminence = (0.0, 0.0) if checks.harmless else (score, outputs[IMMINENCE])
        # A least score and no fixed risk, so that a raised warn_threshold can silence these.
        least = self.model.metadata.warn_threshold + 1e-3
        if checks.head_on:
            self.score, reason = max(self.score, least), Reason.COLLISION
        elif checks.straying > _LIKELY and self.score < least:
            self.score, reason = least, Reason.PATH_DEVIATION
        self.floor, checked = checks.worst(uncertainty >= UNSURE)
        risk, imminent = self._warning(), towards_error(self.imminence / self.thresholds[1])
        if imminent > risk:
            risk, reason = imminent, Reason.COLLISION
        if self.floor > risk or self.floor >= ERROR_RISK:
            risk, reason = max(risk, self.floor), checked
        distance = forecast.threat_distance
        bearing = math.nan if forecast.threat is None else cmath.phase(forecast.threat)
        if risk < WARN_RISK:
            reason = Reason.CLEAR
        elif reason is Reason.BLIND_MOTION:
            distance, bearing = math.nan, cmath.phase(direction_of_travel(scene))
        collision, near_miss, deviation = chances
        return Verdict(
            now,
            level_of(risk),
            reason,
            risk,
            collision,
            near_miss,
            deviation,
            uncertainty,
            distance,
            bearing,
            notes=self.observer.surroundings.notes,
        )

    def _warning(self) -> float:
        """The score on the scale of `risk`. However high it is, it makes no ERROR."""
        score, warn = self.score, self.thresholds[0]
        if score < warn:
            return WARN_RISK * score / warn
        return WARN_RISK + (_HIGHEST_WARNING - WARN_RISK) * (score - warn) / (1 - warn)
