"""Runs one world in IR-SIM, and logs each robot's drive as arrays."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import shapely
import yaml
from numpy.random import Generator

from navrisk_monitor.benchmark.irsim_worlds import Entry, Floor, World, draw_world
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array, Velocity, is_driving
from navrisk_monitor.scoring.track import steps

# On import it prints each plotting backend that it fails to load.
with contextlib.redirect_stdout(io.StringIO()):
    import irsim
    from irsim.lib.algorithm import kinematics
    from irsim.world.sensors.lidar2d import Lidar2D

INSTALLED_VERSION: str = irsim.__version__
TAIL = 4.5  # s before a collision: the longest lead, and time for the window and the hold to fill
FAR = 0.5  # m; greater clearances are logged as this
_SIGHT = 3.0  # m, up to which IR-SIM's velocity obstacles heed a neighbour
_PATIENCE = 2.0  # times as long as the straight way at top speed, before a goal is given up
_OUTLINE_TOLERANCE = 0.005  # m; a lidar sees a circle with about 16 sides, not IR-SIM's 64


class _Lidar(Lidar2D):  # type: ignore[misc]
    """IR-SIM's lidar, handed all outlines as one object: its time goes into unpacking each."""

    def sweep(self, state: Array, outlines: Array) -> Array:
        """The ranges, with infinities as REP 117 has them."""
        self._scene = SimpleNamespace(shape='', _geometry=shapely.multilinestrings(outlines))
        self.step(state)
        unseen = np.where(self.range_data <= self.range_min, -np.inf, np.inf)
        return np.where(self.valid, self.range_data, unseen)

    def _get_detected_objects(self, lidar_geometry: Any) -> list[Any]:
        return [self._scene]

    def _rebuild_scan_geometry(self, origin: Array, directions: Array) -> None:
        """The beams are not drawn."""


class _Mover:
    """A robot or a walker that goes from goal to goal, with a log of each step."""

    def __init__(self, body: Any, index: int) -> None:
        self.body, self.index = body, index
        self.states, self.velocities = [body.state.copy()], [np.zeros((2, 1))]
        self.commands: list[Array] = []
        self._deadline = 0.0

    @property
    def collided(self) -> bool:
        return bool(self.body.stop_flag) and is_driving(Velocity(*self.velocities[-1][:, 0]))

    def decide(self, neighbours: list[Any], floor: Floor, rng: Generator) -> None:
        body, now = self.body, len(self.commands) * STEP
        if body.arrive or now >= self._deadline:
            position = body.state[:2, 0]
            goal = floor.goal(rng, position, body.radius)
            body.set_goal(goal)
            self._deadline = now + _PATIENCE * np.linalg.norm(position - goal[:2]) / body.max_speed
        wish = body.obj_behavior.gen_vel(body, neighbours)
        self.commands.append(wish.clip(body.vel_min, body.vel_max))

    def move(self) -> None:
        # Clipped here as IR-SIM would, which formats a warning each time that it has to.
        self.body.step(self.commands[-1].clip(*self.body.get_vel_range()), sensor_step=False)
        self.states.append(self.body.state.copy())
        self.velocities.append(self.body.velocity.copy())


def drive(seed: int, duration: float, whole: bool) -> list[dict[str, Array]]:
    """The logs of a world's robots; unless `whole`, only of those that collided.

    A log has a row a step until the robot first touches something. `scans` and `clearances` hold
    the last steps: all of them if `whole`, else those of the `TAIL`.
    """
    rng = np.random.default_rng(seed)
    world = draw_world(rng)
    with _loaded(world, int(rng.integers(2**63))) as env:
        movers = [_Mover(body, index) for index, body in enumerate(env.objects) if not body.static]
        scenes = _run(env, movers, world.floor, rng, steps(duration))
        robots = [mover for mover in movers if mover.body.role == 'robot']
        outlines = _Outlines(scenes)
        count = len(scenes) if whole else steps(TAIL) + 1
        return [
            _log(robot, entry['shape'], lidar, outlines, count)
            for robot, entry, lidar in zip(robots, world.config['robot'], world.lidars, strict=True)
            if whole or robot.collided
        ]


@contextlib.contextmanager
def _loaded(world: World, seed: int) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'world.yaml')
        path.write_text(yaml.safe_dump(world.config), encoding='utf-8')
        env = irsim.make(str(path), headless=True, log_level='CRITICAL', seed=seed)
    try:
        yield env
    finally:
        env.end()


def _run(env: Any, movers: list[_Mover], floor: Floor, rng: Generator, length: int) -> Array:
    """Return every object's true geometry, as [step, object].

    This is `env.step()` without its work on what stands still, and with each behaviour shown
    only what is near.
    """
    objects = env.objects
    scenes = [[body.geometry for body in objects]]
    for _ in range(length):
        centres = shapely.points([mover.body.state[:2, 0] for mover in movers])
        in_sight = shapely.dwithin(centres[:, None], scenes[-1], _SIGHT)
        for mover, seen in zip(movers, in_sight, strict=True):
            seen[mover.index] = False
            mover.decide([objects[index] for index in np.flatnonzero(seen)], floor, rng)
        for mover in movers:
            mover.move()
        env.build_tree()
        scenes.append([body.geometry for body in objects])
        for mover in movers:
            mover.body.check_status()
            if mover.body.stop_flag:
                mover.body.set_velocity()  # or the others would expect it to drive on
        movers = [mover for mover in movers if not mover.body.stop_flag]
        if not any(mover.body.role == 'robot' for mover in movers):
            break
    return np.array(scenes)


class _Outlines:
    """What lidars see of each scene, worked out when it is first asked for."""

    def __init__(self, scenes: Array) -> None:
        self.scenes = scenes
        self._lines: dict[int, Any] = {}

    def at(self, step: int) -> Array:
        for geometry in self.scenes[step]:
            if id(geometry) not in self._lines:
                line = geometry.boundary if isinstance(geometry, shapely.Polygon) else geometry
                self._lines[id(geometry)] = line.simplify(
                    _OUTLINE_TOLERANCE, preserve_topology=False
                )
        return np.array([self._lines[id(geometry)] for geometry in self.scenes[step]])


def _log(
    robot: _Mover, shape: Entry, settings: Entry, outlines: _Outlines, count: int
) -> dict[str, Array]:
    """No behaviour reads a lidar, so it is swept afterwards, and only for the last steps."""
    lidar = _Lidar(robot.states[0], **settings)
    kept = range(len(robot.states))[-count:]
    others = np.arange(outlines.scenes.shape[1]) != robot.index
    scans = [lidar.sweep(robot.states[step], outlines.at(step)[others]) for step in kept]
    # IR-SIM's noise is slip: it moves the true pose, and the wheels know nothing of it.
    odometry = [np.zeros((3, 1))]
    for wheels in robot.velocities[1:]:
        odometry.append(kinematics.differential_kinematics(odometry[-1], wheels, STEP))
    scenes = outlines.scenes[kept]
    return {
        'size': np.array([shape.get(name, 0.0) for name in ('radius', 'length', 'width')]),
        'deceleration': np.array(robot.body.info.acce[0, 0]),
        'sweep': np.array([lidar.angle_min, lidar.angle_inc, lidar.range_min, lidar.range_max]),
        'mount': np.array(lidar.get_offset()),
        'odometry': np.hstack(odometry).T,
        'velocities': np.hstack(robot.velocities).T,
        'commands': np.hstack(robot.commands).T,
        'collided': np.array(robot.collided),
        'clearances': _clearances(scenes[:, robot.index], scenes[:, others]),
        'scans': np.array(scans, np.float16),  # good to 2 mm up to 8 m
    }


def _clearances(own: Array, others: Array) -> Array:
    """For each step, the gap between `own` and the nearest of `others`, up to `FAR`."""
    ours, theirs = shapely.bounds(own)[:, None], shapely.bounds(others)
    apart = np.maximum(theirs[..., :2] - ours[..., 2:], ours[..., :2] - theirs[..., 2:]).max(-1)
    rows, columns = np.nonzero(apart < FAR)
    gaps = np.full(len(own), FAR)
    np.minimum.at(gaps, rows, shapely.distance(own[rows], others[rows, columns]))
    return gaps
