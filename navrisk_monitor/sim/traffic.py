"""Draws who else is about: strollers, and those who cross, come on, overtake or lead."""

import cmath
import math
from typing import Any

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim import specs
from navrisk_monitor.sim.geometry import room_at
from navrisk_monitor.sim.planning import ROUTE_SPACING
from navrisk_monitor.sim.specs import MOVER, Driver, Robot

_STROLLERS = 0.3  # of the episodes
_SMALLEST_ROBOT = 0.08  # m; a smaller one drives on a table
_ENCOUNTERS = {'crossing': 0.5, 'oncoming': 0.15, 'overtaking': 0.15, 'leading': 0.2}
_RESTS = 0.08  # a second


def mover(position: complex, heading: complex, speed: float, **fields: Any) -> Array:
    """One MOVER, a person unless it has a `half`."""
    one = np.zeros(1, MOVER)
    usual = {'stride': 0.13, 'wander': 0.04, 'rest_rate': _RESTS}
    for name, value in {
        'position': position,
        'heading': heading,
        'speed': speed,
        **usual,
        **fields,
    }.items():
        one[name] = value
    return one


def draw_traffic(
    rng: Generator, obstacles: Array, route: Array, robot: Robot, driver: Driver, share: float
) -> Array:
    """`share` of the episodes have encounters. A person follower's leader comes first."""
    crowd = [np.zeros(0, MOVER)]
    if driver.controller == specs.PERSON_FOLLOWER:
        index = min(int((robot.radius + 0.7) / ROUTE_SPACING), len(route) - 1)
        heading = cmath.rect(1.0, cmath.phase(route[index] - route[0]))
        speed = driver.speed * rng.uniform(0.5, 1.1)
        crowd.append(mover(route[index], heading, speed, courtesy=0.3, rest=1.0))
    if robot.radius > _SMALLEST_ROBOT:
        others = [
            _stroller(rng, route) for _ in range(rng.integers(1, 5) * (rng.random() < _STROLLERS))
        ]
        for _ in range(rng.integers(1, 4) * (rng.random() < share)):
            kind = str(rng.choice(list(_ENCOUNTERS), p=list(_ENCOUNTERS.values())))
            others.append(_encounter(rng, kind, obstacles, route, robot, driver))
        for other in others:
            spot, size = complex(other['position'][0]), abs(other['half'][0])
            if (
                room_at(obstacles, spot) > max(size, 0.3)
                and abs(spot - route[0]) > robot.radius + size + 0.6
            ):
                crowd.append(other)
    return np.concatenate(crowd, dtype=MOVER)


def _stroller(rng: Generator, route: Array) -> Array:
    spot = route[rng.integers(len(route))] + complex(*rng.normal(0, 0.7, 2))
    courtesy = rng.uniform(0.8, 2.0) if rng.random() < 0.8 else 0.2
    heading = cmath.rect(1.0, rng.uniform(0, math.tau))
    return mover(
        spot, heading, rng.uniform(0.4, 1.4), courtesy=courtesy, stride=rng.uniform(0.1, 0.25)
    )


def _encounter(
    rng: Generator, kind: str, obstacles: Array, route: Array, robot: Robot, driver: Driver
) -> Array:
    own, speed = min(driver.speed, robot.top_speed), rng.uniform(0.4, 1.7)
    half = rng.choice(
        [
            0j,
            complex(rng.uniform(0.25, 0.6), rng.uniform(0.18, 0.35)),
            complex(rng.uniform(0.15, 0.35)),
        ],
        p=[0.6, 0.25, 0.15],
    )
    fields = {
        'half': half,
        'stride': rng.uniform(0.1, 0.25),
        'phase': rng.uniform(0, math.tau),
        'wander': 0.0 if half else rng.uniform(0.0, 0.03),
        'courtesy': rng.choice([0.0, 0.2, rng.uniform(0.6, 1.8)], p=[0.35, 0.2, 0.45]),
        'rest_rate': 0.0,
    }
    index = int(len(route) * rng.uniform(0.25, 0.9))
    spot, along = route[index], (route[index] - route[index - 1]) / ROUTE_SPACING
    aside = rng.choice([-1, 1]) * (robot.inner_radius + 0.2 + rng.uniform(-0.1, 0.9))
    if kind == 'crossing':
        heading = along * cmath.rect(1.0, rng.choice([-1, 1]) * rng.uniform(0.6, 2.5))
        way = 0.5
        while way < 5 * speed and room_at(obstacles, spot - heading * (way + 0.3)) > 0.5:
            way += 0.3
        cue = max(own * (way / speed + rng.normal(0.2, 1.0)), 0.2) + robot.front
        return mover(spot - heading * way, heading, speed, meeting=spot, cue=cue, **fields)
    if kind == 'oncoming':
        start = spot + 1j * along * aside
        return mover(start, -along, speed, way=-1, lane=aside, meeting=spot, cue=6.0, **fields)
    first = (route[8] - route[0]) / abs(route[8] - route[0])
    if kind == 'overtaking':
        start = route[0] - first * (robot.radius + rng.uniform(0.8, 2.0)) + 1j * first * aside
        fields['rest'] = rng.uniform(1.0, 5.0)
        return mover(start, first, own + rng.uniform(0.3, 1.0), way=1, lane=aside, **fields)
    index = min(int((robot.front + rng.uniform(1.0, 2.2)) / ROUTE_SPACING), len(route) - 1)
    fields |= {'rest_rate': _RESTS, 'rest': driver.wait, 'courtesy': 0.0}
    return mover(route[index], first, own * rng.uniform(0.85, 1.1), way=1, **fields)
