"""One mission, driven with a guard or with none."""

from dataclasses import replace
from typing import NamedTuple

from navrisk_monitor.benchmark.guards import Driver
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.scoring.track import onsets
from navrisk_monitor.sim.hindsight import was_foreseeable
from navrisk_monitor.sim.scenarios import PLAIN, draw
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Scenario

# Those that have a goal. A person at a joystick outranks any guard.
_AUTONOMOUS = ('potential_field', 'dynamic_window', 'pure_pursuit')
_MIX = replace(PLAIN, controllers={x: PLAIN.controllers[x] for x in _AUTONOMOUS}, command=1.0)
_PATIENCE = 1.5  # times an episode's usual limit


class Outcome(NamedTuple):
    """How a mission ended."""

    collided: bool
    foreseeably: bool
    near_misses: int
    arrived: bool
    seconds: float
    driving_seconds: float


def mission(seed: int) -> Scenario:
    """An episode of the plain mix, on a stack with no guard of its own."""
    scenario = draw(seed, _MIX)
    driver = scenario.driver._replace(guard_time=0.0)
    return scenario._replace(driver=driver, duration=_PATIENCE * scenario.duration)


def drive(scenario: Scenario, driver: Driver | None) -> Outcome:
    """Run a mission to its end."""
    simulation = Simulation(scenario)
    while driver and not simulation.finished:
        driver.step(simulation)
    episode = simulation.run()
    return Outcome(
        episode.collided,
        was_foreseeable(episode, simulation.pose),
        len(onsets(episode.track().near_miss)),
        episode.arrived,
        episode.duration,
        STEP * int(episode.steps['driving'].sum()),
    )
