"""Episodes unlike any in training: faulty lidars, and robots out of its range."""

from dataclasses import replace

import numpy as np

from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.scenarios import Mix, draw
from navrisk_monitor.sim.simulation import Simulation

KINDS = (
    'too fast',
    'too large',
    'heavy noise',
    'ghost returns',
    'loose mounting',
    'scrambled beams',
)


def episode(kind: str, seed: int, mix: Mix) -> Episode:
    """An episode of one of KINDS. A fault spoils only what the monitor receives."""
    rng = np.random.default_rng([seed, 4])
    large = Circle(rng.uniform(2.6, 3.2)) if kind == 'too large' else None
    scenario = draw(seed, replace(mix, sonar=0.0, footprint=large))
    if kind == 'too fast':
        speed = rng.uniform(4.0, 5.0)
        robot = scenario.robot._replace(top_speed=speed, acceleration=3.0, deceleration=3.5)
        scenario = scenario._replace(robot=robot, driver=scenario.driver._replace(speed=speed))
    ran = Simulation(scenario).run()
    scans = ran.scans
    if kind == 'heavy noise':
        scans = scans + rng.normal(0, rng.uniform(0.1, 0.3), scans.shape)
    elif kind == 'ghost returns':
        ghosts = rng.random(scans.shape) < rng.uniform(0.1, 0.3)
        scans = np.where(ghosts, rng.uniform(0.2, 3.0, scans.shape), scans)
    elif kind == 'loose mounting':
        shifts = rng.normal(0, 0.5 / scenario.sensor.spread * scans.shape[1], len(scans))
        scans = np.array([np.roll(x, round(n)) for x, n in zip(scans, shifts, strict=True)])
    elif kind == 'scrambled beams':
        scans = rng.permuted(scans, axis=1)
    return ran._replace(scans=scans.astype(np.float32))
