"""Decides when a verdict is due, and makes all that goes into it but the model's score."""

import math
from typing import NamedTuple

from navrisk_monitor.core.decision.checks import Checks, check
from navrisk_monitor.core.forecast.features import Features, Forecast
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.surroundings import Surroundings
from navrisk_monitor.core.samples import Sample, Scan
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Fault

MAX_RATE = 20.0  # verdicts a second
_BURST = 8.0  # verdicts; scans that Wi-Fi held back are all judged, so the newest one is
_SONAR_PERIOD = 0.083  # s, so that a jittery 10 Hz tick never skips one
_STALE_PERIOD = 0.183  # s
_JUMP_BACK = 0.5  # s


class Observation(NamedTuple):
    """A moment that can be judged."""

    scene: Scene
    forecast: Forecast
    checks: Checks


class Observer:
    """`update` and `tick` return an Observation, a Fault, or None when no verdict is due."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.surroundings = Surroundings(parameters)
        self._features = Features()
        self._restarts = 0
        self._latest = self._spoke = self._credited = -math.inf
        self._credit = 1.0
        self._fault: Fault | None = None

    def update(self, sample: Sample) -> Observation | Fault | None:
        """Take one sample."""
        now = sample.time
        self._follow_clock(now)
        self.surroundings.take(sample)
        if not isinstance(sample, Scan):
            return None
        earned = max(now - self._credited, 0.0) * MAX_RATE
        self._credit = 1.0 if self._fault else min(self._credit + earned, _BURST)
        self._credited = now
        if self._credit < 0.99:
            return None
        usable = self.surroundings.digest(now)
        if fault := self.surroundings.fault(now):
            return self._stale(fault, now)
        if not usable:
            return None
        self._credit -= 1.0
        return self._observe(now)

    def tick(self, now: float) -> Observation | Fault | None:
        """Let time pass. Call it at 10 Hz."""
        self._follow_clock(now)
        if self._fault or not self.surroundings.has_lidar(now):
            usable = self.surroundings.digest(now)
            if fault := self.surroundings.fault(now):
                return self._stale(fault, now)
            on_sonar = not self.surroundings.has_lidar(now) and now - self._spoke > _SONAR_PERIOD
            return self._observe(now) if usable or on_sonar else None
        fault = self.surroundings.fault(now)
        return self._stale(fault, now) if fault else None

    def _follow_clock(self, now: float) -> None:
        if now < self._latest - _JUMP_BACK:
            self.surroundings = Surroundings(self.parameters, self.surroundings.footprint)
            self._restarts, self._spoke = 0, -math.inf
        self._latest = now

    def _stale(self, fault: Fault, now: float) -> Fault | None:
        known = self._fault is not None and self._fault.reason is fault.reason
        if known and now - self._spoke < _STALE_PERIOD:
            return None
        self._fault, self._spoke = fault, now
        return fault

    def _observe(self, now: float) -> Observation:
        if self._restarts != self.surroundings.motion.restarts:
            self._restarts, self._features = self.surroundings.motion.restarts, Features()
        self._fault, self._spoke = None, now
        scene = self.surroundings.scene(now)
        forecast = self._features.of(scene)
        return Observation(scene, forecast, check(scene, forecast, self.parameters))
