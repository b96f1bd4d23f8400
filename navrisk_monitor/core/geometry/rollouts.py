"""Paths that the robot may take, and how near each comes to an obstacle."""

import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.samples import Array, Velocity
from navrisk_monitor.core.scene import PLAN_SPACING, Scene

TIMES = np.array([0.0, 0.15, 0.3, 0.5, 0.7, 0.9, 1.1, 1.35, 1.6, 2.0, 2.5, 3.0, 4.0])  # s
TWO_SECONDS = 10  # entries of TIMES
PATHS = ('measured', 'commanded', 'expected', 'trend', 'straight', 'left', 'right', 'plan')
MEASURED, COMMANDED, EXPECTED, TREND, STRAIGHT, LEFT, RIGHT, PLAN = range(len(PATHS))

_TIMES = TIMES.tolist()
_VEER = 0.5  # rad/s
_TREND = 1.0  # of the change over the last 0.4 s, carried on
_JOINING = np.exp(-TIMES / 1.0)  # how the robot's offset from its plan fades
_SLOWEST_PLAN = 0.1  # m/s
_SETTING_OFF = 0.3  # m/s
_DEEPER = 0.02  # m
_NOWHERE = np.array([1e3 + 0j])


class Rollouts(NamedTuple):
    """Arrays are [path, time], in the base frame."""

    positions: Array
    yaws: Array
    clearances: Array  # the least over the points, at most FAR
    points: Array  # those in reach of a path
    sweep: Array  # clearances as [point, path and time]


def arcs(linear: Array, angular: Array, times: Array) -> tuple[Array, Array]:
    """Positions and yaws as [velocity, time] along constant velocities."""
    turns = angular + 1e-6  # keeps a straight line finite
    yaws = turns[:, None] * times
    return (np.exp(1j * yaws) - 1) * (linear * -1j / turns)[:, None], yaws


def roll_out(scene: Scene, heading: complex, change: Velocity, distances: Array) -> Rollouts:
    """Sweep the footprint along each path. `distances` are the points' from the base."""
    measured = scene.velocity
    wanted = scene.command or measured
    # A base takes up a turn sooner than a speed, and may never reach the speed that it is told.
    linear, turn = (2 * measured.linear + wanted.linear) / 3, wanted.angular
    trend = wanted.linear + _TREND * change.linear
    if (trend * wanted.linear.conjugate()).real <= 0:
        trend = 0j
    turning = turn + _TREND * change.angular
    # A robot that turns on the spot may set off at any moment, so these look ahead even then.
    least = min(scene.footprint.radius + 0.05, _SETTING_OFF)
    probe = linear if abs(linear) > least else least * heading
    positions, yaws = arcs(
        np.array([measured.linear, wanted.linear, linear, trend, probe, probe, probe, linear]),
        np.array([measured.angular, turn, turn, turning, 0.0, turn + _VEER, turn - _VEER, turn]),
        TIMES,
    )
    speed = max(abs(measured.linear), abs(wanted.linear), _SLOWEST_PLAN)
    if scene.plan is not None and len(scene.plan) > 1:
        positions[PLAN], yaws[PLAN] = _along(scene.plan, speed, linear.real < 0)
    points = scene.points[
        distances < max(speed, least) * _TIMES[-1] + scene.footprint.radius + FAR / 2
    ]
    if not len(points):
        points = _NOWHERE
    sweep = scene.footprint.sweep(positions.ravel(), yaws.ravel(), points)
    clearances = np.minimum(sweep.min(0), FAR).reshape(positions.shape)
    return Rollouts(positions, yaws, clearances, points, sweep)


def time_to_contact(clearances: list[float]) -> float:
    """When one path's clearances reach 0, or sink further where they are there already."""
    level = min(0.0, clearances[0] - _DEEPER)
    for step, clearance in enumerate(clearances):
        if clearance < level:
            before = clearances[step - 1]
            share = (before - level) / (before - clearance)
            return float(_TIMES[step - 1] + share * (_TIMES[step] - _TIMES[step - 1]))
    return math.inf


def _along(plan: Array, speed: float, backwards: bool) -> tuple[Array, Array]:
    steps = np.minimum((TIMES * (speed / PLAN_SPACING)).astype(np.intp), len(plan) - 1)
    tangents = plan.take(steps + 3, mode='clip') - plan.take(steps - 3, mode='clip')
    yaws = np.angle(-tangents if backwards else tangents)
    return plan.take(steps) - plan[0] * _JOINING, yaws * (1 - _JOINING**2)
