"""What the geometry says of one scene: where the robot may go, and what it would meet there."""

import math
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.blockage import Blockage
from navrisk_monitor.core.forecast.threat import Threat, find_threat
from navrisk_monitor.core.forecast.window import Step, Window
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.geometry.rollouts import (
    COMMANDED,
    EXPECTED,
    MEASURED,
    PATHS,
    TIMES,
    Rollouts,
    roll_out,
    time_to_contact,
)
from navrisk_monitor.core.samples import Array, Velocity
from navrisk_monitor.core.scene import Scene

LAGS = (2, 4, 8)  # steps of the window
_NO_MOVERS = np.full((len(PATHS), len(TIMES)), FAR)
_BEYOND = 1.4  # times the way to a standstill, for which the rollouts last at least
_KNEE = 0.2  # m; clearances are told apart best below it


class Outlook(NamedTuple):
    """The features and the checks both start from this."""

    scene: Scene
    heading: complex
    rollouts: Rollouts
    clearances: Array  # as [path, TIMES]
    passing: Array  # the same, from movers alone
    time_to_contact: float  # s, on the measured velocity
    commanded_time_to_contact: float
    threat: Threat
    overlap: float  # m, at most 0: a padded or guessed footprint may already reach into a wall
    step: Step
    past: list[Step]  # for each of LAGS
    unrest: tuple[float, float]
    blockage: Blockage
    on_course: float  # s for which the commanded arc has led into the threat


def look_out(scene: Scene, window: Window) -> Outlook:
    """Roll the scene forward, and keep it in the window for those that follow."""
    window.expire(scene.time, scene.run)
    past = [window.before(scene.time, lag) for lag in LAGS]
    wanted, heading = scene.command or scene.velocity, scene.heading()
    before = past[1].wanted if past[1] else wanted
    change = Velocity(wanted.linear - before.linear, wanted.angular - before.angular)
    stopping = scene.brakes.time(scene.footprint.pace(scene.velocity) + 1e-3)
    rolled = roll_out(scene, heading, change, _BEYOND * stopping)
    clearances = rolled.marked(rolled.clearances)
    passing = rolled.marked(rolled.moving) if scene.tracks else _NO_MOVERS
    measured, expected = clearances[MEASURED].tolist(), clearances[EXPECTED].tolist()
    times = rolled.grid.times.tolist()
    contact = [time_to_contact(x, times) for x in rolled.clearances[: COMMANDED + 1].tolist()]
    overlap = min(0.0, measured[0] - 0.01)
    summary = {
        'speed': abs(scene.velocity.linear),
        'wanted_speed': (wanted.linear / heading).real,
        'clearance': squash(measured[0] - overlap),
        'measured_clearance': squash(min(measured[1:8]) - overlap),
        'expected_clearance': squash(min(expected[1:8]) - overlap),
        'expected_far_clearance': squash(min(expected[1:11]) - overlap),
        'measured_urgency': 1 / (0.5 + contact[0]),
        'commanded_urgency': 1 / (0.5 + contact[1]),
        'mover_clearance': squash(min(passing[EXPECTED, 1:11].tolist())),
    }
    turns = {'turn': scene.velocity.angular, 'wanted_turn': wanted.angular}
    step, unrest = Step(scene.time, wanted, measured, turns, summary), window.unrest(wanted)
    window.push(step)
    threat, on_course = find_threat(scene, rolled, measured, expected, heading), 0.0
    if threat.point is not None and contact[1] < math.inf:
        on_course = window.course.update(scene, threat.point)
    return Outlook(
        scene,
        heading,
        rolled,
        clearances,
        passing,
        contact[0],
        contact[1],
        threat,
        overlap,
        step,
        [before or step for before in past],
        unrest,
        window.plan.update(scene),
        on_course,
    )


def squash(clearance: Any) -> Any:
    """Distances as numbers from -1 to 1."""
    return clearance / (abs(clearance) + _KNEE)
