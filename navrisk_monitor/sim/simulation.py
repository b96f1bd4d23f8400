"""Runs a scenario to its end, or a step at a time with commands from outside."""

import cmath
from typing import Any, TypeVar

import numpy as np

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array, Pose, Sample, Velocity
from navrisk_monitor.sim import engine, movers, sensors
from navrisk_monitor.sim.episode import Episode, in_order
from navrisk_monitor.sim.nav2.costmap import costmap_of
from navrisk_monitor.sim.specs import OBSTACLE, REPLAN, SUBSTEPS, Scenario

Spec = TypeVar('Spec')

_LONGEST_DETOUR = 200  # points more than twice the route


class Simulation:
    """The same scenario always gives the same episode."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._robot, self._sensor = _typed(scenario.robot), _typed(scenario.sensor)
        self._driver = _typed(scenario.driver)
        self._rng = np.random.default_rng(scenario.seed)
        self._stage = _stage(scenario, self._robot)
        self._state = self._stage.state[0]
        self._decided = False
        self._on_the_way: list[Sample] = []

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return float(self._state['time'])

    @property
    def finished(self) -> bool:
        """Whether the robot has collided, has parked at its goal, or is out of time."""
        return bool(self._state['finished'])

    @property
    def collided(self) -> bool:
        """Whether the robot has touched something."""
        return bool(self._state['touched'])

    @property
    def pose(self) -> Pose:
        """The robot's true pose."""
        return Pose(complex(self._state['position']), float(self._state['yaw']))

    def limit_speed(self, share: float) -> None:
        """Scale the controller's top speed, as a SpeedLimit does."""
        self._state['speed_limit'] = share

    @property
    def movers(self) -> tuple[Array, Array]:
        """The true positions and velocities of the things that move."""
        movers = self._stage.movers
        return movers['position'].copy(), movers['heading'] * movers['pace']

    def wish(self) -> Velocity:
        """The command that the robot's own stack gives for the coming step."""
        log = self._stage.steps[min(self._state['step'], len(self._stage.steps) - 1)]
        if not (self._decided or self.finished):
            engine.decide(self._stage, self._robot, self._driver, self._rng)
            self._decided = True
        return Velocity(complex(log['wish_speed'], log['wish_left']), float(log['wish_turn']))

    def step(self, command: Velocity | None = None, upstream: bool = False) -> list[Sample]:
        """Let 0.1 s pass under `command`, or the stack's own, and return what arrives in it.

        With `upstream`, the published command stays the stack's own, as before a mux.
        """
        if self.finished:
            return []
        wish = self.wish()
        linear, turn = complex((command or wish).linear), float((command or wish).angular)
        step, scans, odometries = (int(self._state[x]) for x in ('step', 'scans', 'odometries'))
        if command and not upstream:
            log = self._stage.steps[step]
            log['wish_speed'], log['wish_left'] = linear.real, linear.imag
            log['wish_turn'], log['published'] = turn, True
        engine.advance(self._stage, self._robot, self._sensor, self._rng, linear, turn)
        self._decided = False
        part = self._episode(step, odometries, scans)
        streams = (self._on_the_way, *part.measurements(), part.commands(step), part.plans(step))
        samples = in_order(streams)
        end = np.inf if self.finished else (step + 1) * STEP + 1e-6
        self._on_the_way = [sample for sample in samples if sample.time > end]
        return [sample for sample in samples if sample.time <= end]

    def run(self) -> Episode:
        """Let the stack drive to the end."""
        if self._decided:
            self.step()
        engine.run(self._stage, self._robot, self._sensor, self._driver, self._rng)
        return self.episode()

    def episode(self) -> Episode:
        """All that has happened so far."""
        return self._episode(0, 0, 0)

    def _episode(self, step: int, odometries: int, scans: int) -> Episode:
        stage, state = self._stage, self._state
        return Episode(
            self.scenario,
            stage.steps[step : state['step']],
            stage.odometry[odometries : state['odometries']],
            stage.scan_times[scans : state['scans']],
            stage.scans[scans : state['scans']],
            stage.paths,
            stage.path_lengths,
            self.time,
            self.collided,
            bool(state['arrived']) and not self.collided,
            float(state['mover_in_view']),
        )


def _typed(spec: Spec) -> Spec:
    """With a 1 for a 1.0, numba would compile everything again."""
    fields: Any = spec
    kinds = map(type, fields._field_defaults.values())
    return type(spec)(*(kind(value) for kind, value in zip(kinds, fields, strict=True)))


def _stage(scenario: Scenario, robot: Any) -> engine.Stage:
    count, sensor = max(round(scenario.duration / STEP), 1), scenario.sensor
    state = np.zeros(1, engine.STATE)
    state['position'], state['yaw'] = scenario.start
    state['speed_limit'], state['side'] = 1.0, 1.0 if scenario.seed % 2 else -1.0
    crowd = scenario.movers.copy()
    pieces = np.zeros(movers.PIECES * len(crowd), OBSTACLE)
    position, heading = complex(scenario.start.position), cmath.rect(1.0, scenario.start.yaw)
    movers.advance(crowd, pieces, 0.0, position, heading, robot, 0.0)
    scans = count * SUBSTEPS // sensor.every
    longest = 2 * max(len(scenario.route), len(scenario.detour)) + _LONGEST_DETOUR
    paths = np.zeros((count // REPLAN + 2, longest), np.complex128)
    lengths = np.zeros(len(paths), np.int64)
    for index, path in enumerate((scenario.route, scenario.detour)):
        paths[index, : len(path)], lengths[index] = path, len(path)
    return engine.Stage(
        state,
        np.concatenate([scenario.obstacles, pieces], dtype=OBSTACLE),
        crowd,
        np.array(scenario.route, np.complex128),
        paths,
        lengths,
        costmap_of(scenario),
        sensors.fan_of(sensor),
        np.array([mount[:3] for mount in scenario.mounts().values()], float),
        np.full(sensors.SIGHTINGS, 1e4 + 0j),
        np.zeros(count, engine.STEP),
        np.zeros(count * SUBSTEPS // scenario.robot.odometry_every + 1, engine.ODOMETRY),
        np.empty(scans),
        np.empty((scans, sensor.beams), np.float32),
    )
