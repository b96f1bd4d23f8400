"""What can stand between a simulated stack and its base: the arc rule, or the monitor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from navrisk_monitor.acting.guard import Guard
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.features import Features
from navrisk_monitor.core.forecast.model import SCORE, Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.perception.surroundings import Surroundings
from navrisk_monitor.core.samples import Command
from navrisk_monitor.scoring.rules import FAR_POINTS, POINT_COUNTS, arc_times
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Scenario

_NOISE = 0.012  # m nearer than now that a way out may seem to lead


class Driver(Protocol):
    """A stack with its guard."""

    def step(self, simulation: Simulation) -> None:
        """Drive the next 0.1 s."""


class RuleSetting(NamedTuple):
    """Settings of Collision Monitor's approach. One that `backs_away` passes a retreat."""

    look_ahead: float
    margin: float
    points: int = 1
    backs_away: bool = False


class RuleGuard:
    """Scales the command so that contact stays `look_ahead` away, on the monitor's clean points."""

    def __init__(self, scenario: Scenario, setting: RuleSetting) -> None:
        self._surroundings, self._setting = Surroundings(scenario.parameters()), setting

    def step(self, simulation: Simulation) -> None:
        """Drive 0.1 s. As Collision Monitor does, it stops the robot while sensors are silent."""
        surroundings, wish, scale = self._surroundings, simulation.wish(), 0.0
        look_ahead, margin, count, backs_away = self._setting
        surroundings.digest(simulation.time)
        if not surroundings.fault(simulation.time):
            scene = surroundings.scene(simulation.time)
            reach = abs(wish.linear) * look_ahead + scene.footprint.radius + 0.3
            points = np.append(scene.points[np.abs(scene.points) < reach], FAR_POINTS)
            if backs_away:
                margin = min(margin, float(scene.footprint.clearance(points).min()) - _NOISE)
            times = arc_times(scene, wish, points, margins=np.array([[margin]]))
            scale = min(times[0, POINT_COUNTS.index(count)] / look_ahead, 1.0)
        for sample in simulation.step(wish.scaled(scale)):
            surroundings.take(sample)


class NoModel(Model):
    """A model that foresees nothing, which leaves the checks and the guard."""

    def outputs(self, moments: Sequence[Features]) -> list[list[float]]:
        return [[0.0] * (SCORE + 1)] * len(moments)


class MonitorGuard:
    """The monitor and its guard: it `filters` the command, or has a speed limit and a lock."""

    def __init__(self, scenario: Scenario, model: Model, filters: bool = True) -> None:
        parameters = replace(scenario.parameters(), max_speed=scenario.driver.speed)
        self.monitor, self._filters = Monitor(parameters, model), filters
        self.guard = Guard(parameters, filters)
        self.latest: Assessment | None = None

    def step(self, simulation: Simulation) -> None:
        """Drive 0.1 s. STALE before the first verdict is hidden, as a node starts long before."""
        if not self._filters:
            simulation.limit_speed(self.guard.limit)
        self.guard.take(Command(simulation.time, simulation.wish()))
        for sample in simulation.step(self.guard.decide(simulation.time).command):
            self._see(self.monitor.update(sample))
        self._see(self.monitor.tick(simulation.time))

    def _see(self, assessment: Assessment | None) -> None:
        if assessment and (assessment.forecast or self.latest):
            self.latest = assessment
            self.guard.see(assessment)
