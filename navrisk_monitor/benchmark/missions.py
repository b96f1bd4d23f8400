"""One mission, driven with no guard, with the arc rule, or with the monitor."""

from typing import NamedTuple, Protocol

import numpy as np

from navrisk_monitor.acting.governor import Governor
from navrisk_monitor.acting.stop_guard import StopGuard
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.perception.surroundings import Surroundings
from navrisk_monitor.core.samples import Command, Sample, Velocity
from navrisk_monitor.scoring.rules import MARGINS, POINT_COUNTS, arc_times
from navrisk_monitor.scoring.track import onsets
from navrisk_monitor.sim.scenarios import TRAINING_CONTROLLERS, Mix, draw
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Scenario

# Those that have a goal. A person at a joystick outranks any guard.
_AUTONOMOUS = ('potential_field', 'dynamic_window', 'pure_pursuit')
_MIX = Mix({name: TRAINING_CONTROLLERS[name] for name in _AUTONOMOUS}, command=1.0)
_PATIENCE = 1.5  # times an episode's usual limit


class Outcome(NamedTuple):
    """How a mission ended."""

    collided: bool
    near_misses: int
    arrived: bool
    seconds: float


class Guard(Protocol):
    """What stands between the stack and the base."""

    def step(self, simulation: Simulation) -> None:
        """Drive the next 0.1 s."""


class RuleSetting(NamedTuple):
    """Of Collision Monitor's approach."""

    look_ahead: float
    margin: float
    points: int


class RuleGuard:
    """Scales the command so that contact stays `look_ahead` away, on the monitor's clean points."""

    def __init__(self, scenario: Scenario, setting: RuleSetting) -> None:
        self._surroundings = Surroundings(scenario.parameters())
        self._look_ahead = setting.look_ahead
        self._choice = MARGINS.index(setting.margin), POINT_COUNTS.index(setting.points)

    def step(self, simulation: Simulation) -> None:
        """As Collision Monitor does, it stops the robot while its sensors are silent."""
        perception, wish, scale = self._surroundings, simulation.wish(), 0.0
        perception.digest(simulation.time)
        if not perception.fault(simulation.time):
            scene = perception.scene(simulation.time)
            reach = abs(wish.linear) * self._look_ahead + scene.footprint.radius + 0.3
            points = np.append(scene.points[np.abs(scene.points) < reach], [1e3] * POINT_COUNTS[-1])
            scale = min(arc_times(scene, wish, points)[self._choice] / self._look_ahead, 1.0)
        for sample in simulation.step(Velocity(wish.linear * scale, wish.angular * scale)):
            perception.take(sample)


class MonitorGuard:
    """The node's speed limit goes to the controller, and its stop to a mux."""

    def __init__(self, scenario: Scenario, model: Model) -> None:
        self._monitor = Monitor(scenario.parameters(), model)
        self._governor, self._stop = Governor(), StopGuard(latching=True)
        self._judged = False

    def step(self, simulation: Simulation) -> None:
        """The limit counts from the first verdict, as a node starts long before a mission."""
        simulation.limit_speed(self._governor.share)
        self._stop.take(Command(simulation.time, simulation.wish()))
        samples: list[Sample] = simulation.step(Velocity() if self._stop.stop else None)
        for sample in samples:
            self._act(self._monitor.update(sample))
        self._act(self._monitor.tick(simulation.time))

    def _act(self, assessment: Assessment | None) -> None:
        self._judged = self._judged or bool(assessment and assessment.forecast)
        if assessment and self._judged:
            verdict = assessment.verdict
            self._stop.update(verdict, assessment.scene)
            self._governor.update(verdict, self._monitor.parameters.slowest_percent / 100)


def mission(seed: int) -> Scenario:
    """An episode of the training mix, on a stack with no guard of its own."""
    scenario = draw(seed, _MIX)
    driver = scenario.driver._replace(guard_time=0.0)
    return scenario._replace(driver=driver, duration=_PATIENCE * scenario.duration)


def drive(scenario: Scenario, guard: Guard | None) -> Outcome:
    """Run a mission to its end."""
    simulation = Simulation(scenario)
    while guard and not simulation.finished:
        guard.step(simulation)
    episode = simulation.run()
    near_misses = len(onsets(episode.track().near_miss))
    return Outcome(episode.collided, near_misses, episode.arrived, episode.duration)
