"""A scene and the window before it, as the model's input.

Features are relative to the footprint and to the direction of travel, and mirrored so that the
threat is on the left. One model thus serves every size, reversing and sideways motion.
"""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.window import Step, Window
from navrisk_monitor.core.geometry import rollouts, sectors
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.geometry.rollouts import (
    COMMANDED,
    EXPECTED,
    MEASURED,
    PLAN,
    TIMES,
    Rollouts,
)
from navrisk_monitor.core.perception import movers
from navrisk_monitor.core.perception.intent import PLAN_SPACING
from navrisk_monitor.core.perception.odometry import DRIVING_SPEED
from navrisk_monitor.core.samples import Array, Velocity
from navrisk_monitor.core.scene import Scene

_LAGS = (2, 4, 8)  # steps
_LOOKS = np.array([1, 3, 5, 7, 8, 10, 11])  # indices into TIMES[1:]
_KNEE = 0.2  # m; clearances are told apart best below it
_SUPPORT = 0.2  # m; a thin leg or a stray point has no other point this near
_PATHS = ('measured', 'commanded', 'expected', 'trend', 'straight', 'toward', 'away', 'plan')
_ROWS = {
    1.0: np.array([0, 1, 2, 3, 4, 5, 6, 7, 8])[:, None] * (len(TIMES) - 1) + _LOOKS,
    -1.0: np.array([0, 1, 2, 3, 4, 6, 5, 7, 8])[:, None] * (len(TIMES) - 1) + _LOOKS,
}
_SUMMARY = (
    'speed',
    'wanted_speed',
    'clearance',
    'measured_clearance',
    'expected_clearance',
    'expected_far_clearance',
    'measured_urgency',
    'commanded_urgency',
)
_TURNS = ('turn', 'wanted_turn')

NAMES = (
    *(f'{path}_{TIMES[1 + look]:g}s' for path in (*_PATHS, 'mover') for look in _LOOKS),
    *_SUMMARY,
    *_TURNS,
    *(f'{name}_change_{lag}' for lag in _LAGS for name in _SUMMARY + _TURNS),
    *('radius', 'inner_radius', 'log_speed', 'rim_speed', 'has_command', 'has_lidar', 'history'),
    *('command_overdue', 'speed_unrest', 'turn_unrest', 'view', 'view_ahead'),
    *('threat_ahead', 'threat_aside', 'threat_gap', 'threat_time', 'threat_side_at_contact'),
    'threat_support',
    *('mover_belief', 'mover_ahead', 'mover_aside', 'changed_share', 'lone_share'),
    *('has_plan', 'plan_offset', 'plan_ahead', 'plan_aside', 'plan_time', 'plan_divergence'),
)


class Forecast(NamedTuple):
    """What the geometry says of one scene."""

    features: Array
    rollouts: Rollouts
    time_to_contact: float  # s, on the measured velocity
    commanded_time_to_contact: float
    threat: complex | None  # the point in the base frame that the robot comes nearest to
    threat_distance: float
    has_mover: bool


class Features:
    """Keeps the window."""

    def __init__(self) -> None:
        self._window = Window()

    def of(self, scene: Scene) -> Forecast:
        """Describe a scene, and remember it for those that follow."""
        self._window.expire(scene.time)
        past = [self._window.before(scene.time, lag) for lag in _LAGS]
        wanted = scene.command or scene.velocity
        heading = direction_of_travel(scene)
        distances = np.abs(scene.points)
        near = scene.points[distances < movers.REACH]
        change, mover = _changes(scene, wanted, near, past[1])
        rolled = rollouts.roll_out(scene, heading, change, distances)
        measured, commanded, expected = rolled.clearances[: EXPECTED + 1].tolist()
        contact = rollouts.time_to_contact(measured), rollouts.time_to_contact(commanded)
        threat = _threat(scene, rolled, measured, expected, heading)
        side = threat.side

        # A padded or guessed footprint may overlap a wall. Then going deeper is what counts.
        overlap = min(0.0, measured[0] - 0.01)
        passing = _passing(scene, rolled, mover)
        lowest = np.minimum.accumulate(np.vstack([rolled.clearances, passing])[:, 1:], axis=1)
        looks = lowest.take(_ROWS[side]).ravel() - overlap
        speed = abs(scene.velocity.linear)
        summary = [
            speed,
            (wanted.linear / heading).real,
            _squash(measured[0] - overlap),
            _squash(min(measured[1:8]) - overlap),
            _squash(min(expected[1:8]) - overlap),
            _squash(min(expected[1:11]) - overlap),
            1 / (0.5 + contact[0]),
            1 / (0.5 + contact[1]),
        ]
        turns = (scene.velocity.angular, wanted.angular)
        step = Step(scene.time, scene.pose, near, wanted, turns, summary)
        values = [*summary, side * turns[0], side * turns[1]]
        for before in past:
            before = before or step
            values += [now - then for now, then in zip(summary, before.summary, strict=True)]
            values += [side * (turns[0] - before.turns[0]), side * (turns[1] - before.turns[1])]
        footprint = scene.footprint
        drift = mover.velocity / heading * mover.belief
        values += [
            footprint.radius,
            footprint.inner_radius,
            math.log(speed + 0.05),
            abs(turns[0]) * (footprint.radius - footprint.inner_radius),
            scene.command is not None,
            scene.has_lidar,
            min(scene.time - (past[-1] or step).time, 0.7),
            scene.command_overdue,
            *map(_squash, self._window.unrest(wanted)),
            scene.view.bit_count() / sectors.COUNT,
            sectors.share_seen(scene.view, cmath.phase(heading), math.pi),
            *threat.features,
            mover.belief,
            drift.real,
            side * drift.imag,
            mover.changed_share,
            scene.lone_share,
            *_plan_features(scene, rolled, heading, side),
        ]
        self._window.push(step)
        features = np.empty((1, len(NAMES)), np.float32)
        features[0, : len(looks)] = looks / (np.abs(looks) + _KNEE)
        features[0, len(looks) :] = values
        return Forecast(
            features, rolled, *contact, threat.point, threat.distance, mover.belief > 0.3
        )


def direction_of_travel(scene: Scene) -> complex:
    """A unit vector in the base frame; forward for a robot that stands or turns on the spot."""
    for velocity in (scene.velocity, scene.command):
        if velocity and abs(velocity.linear) > DRIVING_SPEED:
            return velocity.linear / abs(velocity.linear)
    return 1 + 0j


def _squash(clearance: float) -> float:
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
    """The clearances from the mover along the expected path, with both under way."""
    if not mover.belief:
        return np.full(len(TIMES), FAR)
    positions = rolled.positions[EXPECTED] - mover.velocity * TIMES
    sweep = scene.footprint.sweep(positions, rolled.yaws[EXPECTED], mover.points)
    clearances: Array = np.minimum(sweep.min(0), FAR)
    return clearances


class _Threat(NamedTuple):
    point: complex | None = None
    distance: float = math.nan
    side: float = 1.0
    features: tuple[float, ...] = (0.0, 0.0, 1.0, 1.0, 0.0, 0.0)


def _threat(
    scene: Scene, rolled: Rollouts, measured: list[float], expected: list[float], heading: complex
) -> _Threat:
    """The point that is touched first, or passed closest, with nearer moments counting more."""
    path, clearances = EXPECTED, expected
    if min(measured[:8]) < min(0.0, *expected[:8]):
        path, clearances = MEASURED, measured
    floor = min(0.0, clearances[0] - 0.02)
    costs = [max(c, floor) + 0.002 * step**1.5 for step, c in enumerate(clearances)]
    step = costs.index(min(costs[1:]), 1)
    index = rolled.sweep[:, path * len(TIMES) + step].argmin()
    point = complex(rolled.points[index])
    if abs(point) > 100:
        return _Threat()
    distance = max(float(rolled.sweep[index, 0]), abs(point) - scene.footprint.radius)
    # Seen from the step before, as the footprint has not yet run over it there.
    turned = heading * cmath.rect(1.0, rolled.yaws[path, step - 1])
    offset = (point - complex(rolled.positions[path, step - 1])) / turned
    side = 1.0 if offset.imag >= 0 else -1.0
    bearing = point / heading / (abs(point) + 1e-6)
    features: tuple[Any, ...] = (
        bearing.real,
        side * bearing.imag,
        distance / (abs(distance) + 0.5),
        step / (len(TIMES) - 1),
        abs(offset.imag) / (abs(offset) + 1e-6),
        1 / np.count_nonzero(np.abs(rolled.points - point) < _SUPPORT),
    )
    return _Threat(point, max(distance, 0.0), side, features)


def _plan_features(scene: Scene, rolled: Rollouts, heading: complex, side: float) -> list[float]:
    plan = scene.plan
    if plan is None:
        return [0.0] * 6
    speed = abs(scene.velocity.linear)
    nearest = complex(plan[0]) / heading
    carrot = complex(plan[min(int((0.3 + speed) / PLAN_SPACING), len(plan) - 1)]) / heading
    carrot /= abs(carrot) + 0.01
    divergence = complex(rolled.positions[PLAN, 8] - rolled.positions[COMMANDED, 8]) / heading
    return [
        1.0,
        _squash(side * math.copysign(abs(nearest), nearest.imag)),
        carrot.real,
        side * carrot.imag,
        1 / (0.5 + (len(plan) - 1) * PLAN_SPACING / (speed + 0.05)),
        _squash(side * divergence.imag),
    ]
