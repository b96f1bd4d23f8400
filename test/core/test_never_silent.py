"""Over random robots, rigs and scenes, nothing that was in view is hit under an OK."""

import numpy as np
from drives import model

from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sim.hindsight import showed_the_spot
from navrisk_monitor.sim.scenarios import Mix, draw
from navrisk_monitor.sim.simulation import Simulation

RUN_UP = 10.0  # s


def held_its_course(scenario):
    """Whether the mover that was hit neither set off nor swerved in its last second."""
    simulation, velocities = Simulation(scenario), []
    while not simulation.finished:
        simulation.step()
        velocities.append(simulation.movers[1])
    last = np.array(velocities[-11:])[
        :, abs(simulation.movers[0] - simulation.pose.position).argmin()
    ]
    return abs(last[-1]) > 0.2 and abs(last - last[-1]).max() < 0.25


def was_in_view(episode, pose):
    """A steady mover for its last second; else if several readings lay on the part that was hit."""
    if episode.mover_in_view:
        by_lidar = episode.mover_in_view >= 1.0 and not episode.scenario.sensor.cone
        return by_lidar and held_its_course(episode.scenario)
    return showed_the_spot(episode, pose)


def crash_from(seed):
    """The first episode from this seed on that ends against something that was in view."""
    while True:
        simulation = Simulation(draw(seed, Mix(encounters=0.3)))
        episode = simulation.run()
        if episode.collided and episode.duration > 1.5 and was_in_view(episode, simulation.pose):
            return episode
        seed += 1


def last_levels(episode):
    monitor = Monitor(episode.scenario.parameters(), model())
    verdicts = [
        x.verdict for x in play(monitor, episode.samples(max(episode.duration - RUN_UP, 0)))
    ]
    return {x.level for x in verdicts if episode.duration - 0.5 <= x.time <= episode.duration}


def test_no_contact_with_what_was_in_view_is_ok_for_the_last_half_second():
    crashes = map(crash_from, np.random.default_rng(0).integers(10**9, size=100).tolist())
    assert [x.scenario.seed for x in crashes if last_levels(x) == {Level.OK}] == []
