"""Paths that the robot may take, and how near each comes to an obstacle, which may move too."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.samples import Array, Velocity
from navrisk_monitor.core.scene import PLAN_SPACING, Scene

TIMES = np.array([0.0, 0.15, 0.3, 0.5, 0.7, 0.9, 1.1, 1.35, 1.6, 2.0, 2.5, 3.0, 4.0])  # s
TWO_SECONDS = 10  # entries of TIMES
PATHS = ('measured', 'commanded', 'expected', 'trend', 'straight', 'left', 'right', 'plan')
MEASURED, COMMANDED, EXPECTED, TREND, STRAIGHT, LEFT, RIGHT, PLAN = range(len(PATHS))

_VEER = 0.5  # rad/s
_TREND = 1.0  # of the change over the last 0.4 s, carried on
_JOINING = 1.0  # s in which the robot's offset from its plan fades
_SLOWEST_PLAN = 0.1  # m/s
_SETTING_OFF = 0.3  # m/s
_DEEPER = 0.02  # m
_MOST_STEPS = 120
_LONGEST = 30.0  # s
_NOWHERE = np.array([1e3 + 0j])


class Grid(NamedTuple):
    """TIMES, with as many steps between them as the pace needs."""

    times: Array
    marks: Array  # where TIMES stand among them
    starts: Array  # the first step after each of TIMES but the last, with 0 before them
    tiled: Array  # `times` again and again, for all the paths in one row
    clear: Array  # FAR for each path and step


class Rollouts(NamedTuple):
    """Arrays are [path, step of the grid], in the base frame. Clearances are at most FAR."""

    grid: Grid
    positions: Array
    yaws: Array
    points: Array  # those that stand in reach of a path, and then those that move
    velocities: Array  # of those that move
    sweep: Array  # clearances as [point, path and step]
    standing: Array  # the least clearance from what stands,
    moving: Array  # from what moves,
    clearances: Array  # and from both

    def place(self, path: int, mark: int) -> tuple[complex, float]:
        """The robot's position and yaw at one of TIMES."""
        step = self.grid.marks[mark]
        return complex(self.positions[path, step]), float(self.yaws[path, step])

    def marked(self, clearances: Array) -> Array:
        """For each of TIMES, the least of the clearances since the one before."""
        within = clearances[..., : self.grid.marks[-1] + 1]
        least: Array = np.minimum.reduceat(within, self.grid.starts, axis=-1)
        return least


def arcs(velocities: Sequence[tuple[complex, float]], times: Array) -> tuple[Array, Array]:
    """Positions and yaws as [velocity, time] along constant velocities."""
    spins = [1j * (turn + 1e-6) for _, turn in velocities]  # which keeps a straight line finite
    arms = [linear / spin for (linear, _), spin in zip(velocities, spins, strict=True)]
    columns = np.array([spins, arms])[:, :, None]
    turned = columns[0] * times.astype(complex)
    return (np.exp(turned) - 1) * columns[1], turned.imag.copy()


def roll_out(scene: Scene, heading: complex, change: Velocity, horizon: float) -> Rollouts:
    """Sweep the footprint along each path, for TIMES or the `horizon` if that is longer."""
    measured, footprint = scene.velocity, scene.footprint
    wanted = scene.command or measured
    # A base takes up a turn sooner than a speed, and may never reach the speed that it is told.
    linear, turn = (2 * measured.linear + wanted.linear) / 3, wanted.angular
    trend = wanted.linear + _TREND * change.linear
    if (trend * wanted.linear.conjugate()).real <= 0:
        trend = 0j
    turning = turn + _TREND * change.angular
    # A robot that turns on the spot may set off at any moment, so these look ahead even then.
    least = min(footprint.radius + 0.05, _SETTING_OFF)
    probe = linear if abs(linear) > least else least * heading
    speed = max(abs(measured.linear), abs(wanted.linear), _SLOWEST_PLAN)
    pace = max(footprint.pace(measured), footprint.pace(wanted), least)
    pace = max([pace, *(abs(track.velocity - linear) for track in scene.tracks)])
    grid = grid_for(pace / footprint.thickness, horizon)
    likely = measured, (wanted.linear, turn), (linear, turn), (trend, turning)
    probing = (probe, 0.0), (probe, turn + _VEER), (probe, turn - _VEER)
    positions, yaws = arcs((*likely, *probing, (linear, turn)), grid.times)
    if scene.plan is not None and len(scene.plan) > 1:
        positions[PLAN], yaws[PLAN] = _along(scene.plan, grid.times, speed, linear.real < 0)
    points = scene.standing()
    reach = max(speed, least) * float(grid.times[-1]) + footprint.radius + FAR / 2
    points = points[np.abs(points) < reach]
    if not len(points):
        points = _NOWHERE
    sweep = footprint.sweep(positions.ravel(), yaws.ravel(), points[:, None])
    standing = clearances = np.minimum(sweep.min(0), FAR).reshape(positions.shape)
    velocities, moving = scene.velocities(), grid.clear
    if scene.tracks:
        movers = scene.points[-len(velocities) :]
        places = movers[:, None] + velocities[:, None] * grid.tiled
        passing = footprint.sweep(positions.ravel(), yaws.ravel(), places)
        moving = np.minimum(passing.min(0), FAR).reshape(positions.shape)
        points, sweep = np.concatenate([points, movers]), np.concatenate([sweep, passing])
        clearances = np.minimum(standing, moving)
    return Rollouts(grid, positions, yaws, points, velocities, sweep, standing, moving, clearances)


def grid_for(steps_a_second: float, horizon: float) -> Grid:
    """No step is longer than that rate allows, so no rollout passes through a thin thing."""
    return _grid(math.ceil(min(steps_a_second, 100.0)), math.ceil(min(horizon, _LONGEST)))


def time_to_contact(clearances: list[float], times: list[float]) -> float:
    """When one path's clearances reach 0, or sink further where they are there already."""
    level = min(0.0, clearances[0] - _DEEPER)
    if min(clearances) < level:
        for step, clearance in enumerate(clearances):
            if clearance < level:
                before = clearances[step - 1]
                share = (before - level) / (before - clearance)
                return times[step - 1] + share * (times[step] - times[step - 1])
    return math.inf


@functools.lru_cache(256)
def _grid(steps_a_second: int, horizon: int) -> Grid:
    ends = np.append(TIMES, horizon) if horizon > TIMES[-1] else TIMES
    rate = min(steps_a_second, _MOST_STEPS / ends[-1])
    counts = np.maximum(np.ceil(np.diff(ends) * rate - 0.2), 1).astype(int)
    marks = np.append(0, counts.cumsum())
    times = np.interp(np.arange(marks[-1] + 1), marks, ends)
    starts, tiled = np.append(0, marks[: len(TIMES) - 1] + 1), np.tile(times + 0j, len(PATHS))
    return Grid(times, marks[: len(TIMES)], starts, tiled, np.full((len(PATHS), len(times)), FAR))


def _along(plan: Array, times: Array, speed: float, backwards: bool) -> tuple[Array, Array]:
    steps = np.minimum((times * (speed / PLAN_SPACING)).astype(np.intp), len(plan) - 1)
    tangents = plan.take(steps + 3, mode='clip') - plan.take(steps - 3, mode='clip')
    yaws, offset = np.angle(-tangents if backwards else tangents), np.exp(times / -_JOINING)
    return plan.take(steps) - plan[0] * offset, yaws * (1 - offset**2)
