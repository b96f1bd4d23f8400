"""What the geometry says of one scene: where the robot may go, and what it would meet there."""

from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.threat import Threat, find_threat
from navrisk_monitor.core.forecast.window import Step, Window
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.geometry.rollouts import (
    EXPECTED,
    TIMES,
    Rollouts,
    roll_out,
    time_to_contact,
)
from navrisk_monitor.core.perception import movers
from navrisk_monitor.core.samples import Array, Velocity
from navrisk_monitor.core.scene import Scene

LAGS = (2, 4, 8)  # steps of the window
_KNEE = 0.2  # m; clearances are told apart best below it


class Outlook(NamedTuple):
    """The features and the checks both start from this."""

    scene: Scene
    heading: complex
    rollouts: Rollouts
    time_to_contact: float  # s, on the measured velocity
    commanded_time_to_contact: float
    threat: Threat
    overlap: float  # m, at most 0: a padded or guessed footprint may already reach into a wall
    mover: movers.Mover
    passing: Array  # the clearances from the mover along the expected path
    step: Step
    past: list[Step]  # for each of LAGS
    unrest: tuple[float, float]


def look_out(scene: Scene, window: Window) -> Outlook:
    """Roll the scene forward, and keep it in the window for those that follow."""
    window.expire(scene.time)
    past = [window.before(scene.time, lag) for lag in LAGS]
    wanted, heading = scene.command or scene.velocity, scene.heading()
    distances = np.abs(scene.points)
    near = scene.points[distances < movers.REACH]
    change, mover = _changes(scene, wanted, near, past[1])
    rolled = roll_out(scene, heading, change, distances)
    measured, commanded, expected = rolled.clearances[: EXPECTED + 1].tolist()
    contact = time_to_contact(measured), time_to_contact(commanded)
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
    }
    turns = {'turn': scene.velocity.angular, 'wanted_turn': wanted.angular}
    step, unrest = Step(scene.time, scene.pose, near, wanted, turns, summary), window.unrest(wanted)
    window.push(step)
    return Outlook(
        scene,
        heading,
        rolled,
        *contact,
        find_threat(scene, rolled, measured, expected, heading),
        overlap,
        mover,
        _passing(scene, rolled, mover),
        step,
        [before or step for before in past],
        unrest,
    )


def squash(clearance: Any) -> Any:
    """Distances as numbers from -1 to 1."""
    return clearance / (abs(clearance) + _KNEE)


def _changes(
    scene: Scene, wanted: Velocity, near: Array, before: Step | None
) -> tuple[Velocity, movers.Mover]:
    """How the robot's wish and its surroundings have changed."""
    if before is None:
        return Velocity(), movers.Mover()
    change = Velocity(wanted.linear - before.wanted.linear, wanted.angular - before.wanted.angular)
    if not scene.has_lidar:
        return change, movers.Mover()
    earlier = scene.pose.inverse().then(before.pose).outward(before.points)
    return change, movers.find_mover(near, earlier, scene.time - before.time)


def _passing(scene: Scene, rolled: Rollouts, mover: movers.Mover) -> Array:
    if not mover.belief:
        return np.full(len(TIMES), FAR)
    positions = rolled.positions[EXPECTED] - mover.velocity * TIMES
    sweep = scene.footprint.sweep(positions, rolled.yaws[EXPECTED], mover.points)
    clearances: Array = np.minimum(sweep.min(0), FAR)
    return clearances
