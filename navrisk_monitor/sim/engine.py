"""One step of 0.1 s: the stack decides, then the robot and the movers advance and are sensed."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import DRIVING_SPEED, DRIVING_TURN, Array
from navrisk_monitor.sim import movers, sensors, specs, stack
from navrisk_monitor.sim.geometry import clamp, clearance, distance_to, length
from navrisk_monitor.sim.jit import compiled
from navrisk_monitor.sim.nav2 import costmap
from navrisk_monitor.sim.nav2.costmap import Costmap
from navrisk_monitor.sim.specs import SUBSTEP, SUBSTEPS, Driver, Robot, Sensor


def _record(complexes: str, floats: str, integers: str = '', flags: str = '') -> 'np.dtype[Any]':
    groups = ((complexes, 'c16'), (floats, 'f8'), (integers, 'i8'), (flags, '?'))
    return np.dtype([(name, kind) for names, kind in groups for name in names.split()], align=True)


STATE = _record(
    'position odom_position error',
    'time yaw speed turn odom_yaw yaw_error wish_speed wish_turn speed_limit aim side stuck '
    'stalled_until busy_until busy_speed busy_turn recovery_until recovery_speed recovery_turn '
    'left wish_left mover_in_view',
    'step scans odometries progress path recoveries',
    'arrived touched finished',
)
# What one step held. Poses are those at its start; `clearance` is the least within it.
STEP = _record(
    'position believed odom_position',
    'yaw believed_yaw odom_yaw speed raw_speed raw_turn wish_speed wish_turn '
    'command_speed command_turn clearance raw_left wish_left command_left',
    'progress path',
    'published driving',
)
ODOMETRY = _record('position', 'time yaw speed left turn')


class Stage(NamedTuple):
    """The arrays of a running episode. The movers' pieces are the last of the obstacles."""

    state: Array
    obstacles: Array
    movers: Array
    route: Array
    paths: Array  # the route, and those that the stack takes in its place, as rows
    path_lengths: Array
    costmap: Costmap
    fan: Array
    mounts: Array
    sightings: Array
    steps: Array
    odometry: Array
    scan_times: Array
    scans: Array


@compiled
def decide(stage: Stage, robot: Robot, driver: Driver, rng: Generator) -> None:
    """Write the stack's wish for this step into the log."""
    state = stage.state[0]
    log, before = stage.steps[state.step], stage.steps[max(state.step - 1, 0)]
    stack.localise(driver, state, rng)
    believed = state.position + state.error
    walls = len(stage.obstacles) - movers.PIECES * len(stage.movers)
    sightings = stage.sightings
    if driver.overlooks:
        sightings = stack.on_the_map(sightings, stage.obstacles)
    _plan(stage, driver, walls, sightings, state)
    if rng.random() < 0.1 * driver.stall_rate and state.time > driver.wait:
        state.stalled_until = state.time + driver.stall_time * rng.uniform(0.4, 1.6)
    stalled = state.time < state.stalled_until
    points = stack.in_base_frame(sightings, state)
    log.raw_speed, log.raw_turn, log.raw_left = before.raw_speed, before.raw_turn, before.raw_left
    if state.time >= driver.wait and not stalled and state.step % driver.every == 0:
        route = stage.paths[state.path, : stage.path_lengths[state.path]]
        state.wish_left = 0.0
        twist = stack.wish(driver, robot, route, stage.movers, points, state, rng)
        twist = stack.steerable(driver, robot, twist)
        state.wish_speed, state.wish_turn = twist
        log.raw_left = state.wish_left
        log.raw_speed, log.raw_turn = stack.on_keys(driver, twist) if driver.keys else twist
    late = stage.steps[max(state.step - round(driver.reaction * 10), 0)]
    twist = (late.raw_speed, late.raw_turn)
    if driver.guard_time:
        twist = stack.guarded(robot, points, twist, driver.guard_time, driver.guard_margin)
    log.wish_speed, log.wish_turn = twist
    log.wish_left = late.raw_left
    # A busy computer sends nothing, while a held stick goes on sending.
    by_hand = driver.controller == specs.JOYSTICK or driver.controller == specs.WANDERER
    log.published = state.step % driver.every == 0 and (by_hand or not stalled)
    log.position, log.yaw, log.speed = state.position, state.yaw, state.speed
    log.believed, log.believed_yaw = believed, state.yaw + state.yaw_error
    log.odom_position, log.odom_yaw = state.odom_position, state.odom_yaw
    log.progress, log.path = state.progress, state.path


@compiled
def advance(
    stage: Stage, robot: Robot, sensor: Sensor, rng: Generator, linear: complex, turn: float
) -> None:
    """Send the base a command, and let the step pass."""
    state = stage.state[0]
    log = stage.steps[state.step]
    log.command_speed, log.command_left = linear.real, linear.imag
    log.command_turn, log.clearance = turn, math.inf
    walls = len(stage.obstacles) - movers.PIECES * len(stage.movers)
    movers.steer(stage.movers, stage.obstacles[:walls], stage.route, state.position, robot, rng)
    reach = robot.front + robot.rear + robot.half_width + 1.0
    near = [i for i, x in enumerate(stage.obstacles) if distance_to(x, state.position) < reach]
    for substep in range(1, SUBSTEPS + 1):
        _drive(stage, robot, state)
        count = state.step * SUBSTEPS + substep
        state.time = count * SUBSTEP
        heading, pieces = cmath.rect(1.0, state.yaw), stage.obstacles[walls:]
        speed = math.hypot(state.speed, state.left)
        movers.advance(stage.movers, pieces, SUBSTEP, state.position, heading, robot, speed)
        driving = speed > DRIVING_SPEED or abs(state.turn) > DRIVING_TURN
        log.driving = log.driving or driving
        for index in near:
            gap = clearance(robot, state.position, heading, stage.obstacles[index])
            log.clearance = min(log.clearance, gap)
            if gap <= 0 and (driving or index < walls):
                state.touched = True
                if index >= walls:
                    mover = stage.movers[(index - walls) // movers.PIECES]
                    state.mover_in_view = max(state.time - mover.hidden_at, SUBSTEP)
        _sense(stage, robot, sensor, state, count, rng)
        if state.touched:
            break
    state.step += 1
    parked = state.arrived and not log.driving and not linear and not turn
    state.finished = state.touched or parked or state.step == len(stage.steps)


@compiled
def run(stage: Stage, robot: Robot, sensor: Sensor, driver: Driver, rng: Generator) -> None:
    """Step to the episode's end, with the stack in command."""
    state = stage.state[0]
    while not state.finished:
        decide(stage, robot, driver, rng)
        log = stage.steps[state.step]
        advance(stage, robot, sensor, rng, complex(log.wish_speed, log.wish_left), log.wish_turn)


@compiled
def _plan(stage: Stage, driver: Driver, walls: int, sightings: Array, state: Any) -> None:
    """Nav2 plans anew. Another stack may have a detour, which takes over at its first point."""
    if driver.controller in specs.NAV2:
        costmap.mark(stage.costmap, driver, stage.obstacles, sightings, state.position)
        if state.step % specs.REPLAN == 0 and not state.arrived:
            pieces = stage.obstacles[walls:]
            path = costmap.replan(stage.costmap, driver, pieces, sightings, state.position)
            count = min(len(path), stage.paths.shape[1])
            if count > 0:
                state.path, state.progress = state.path + 1, 0
                # What the costmap marks shares the localisation's error, and so does the plan.
                turned = (path[:count] - state.position) * cmath.rect(1.0, state.yaw_error)
                stage.paths[state.path, :count] = turned + state.position + state.error
                stage.path_lengths[state.path] = count
        return
    branching = stage.path_lengths[1] > 0 and not state.path
    if branching and length(stage.paths[1, 0] - stage.route[state.progress]) < 0.2:
        state.path, state.progress = 1, 0


@compiled
def _drive(stage: Stage, robot: Robot, state: Any) -> None:
    sent = math.floor((state.time - robot.delay) * 10 + 1e-6)
    speed = left = turn = 0.0
    if sent >= 0:
        speed = clamp(stage.steps[sent].command_speed, -robot.top_speed, robot.top_speed)
        left, turn = stage.steps[sent].command_left, stage.steps[sent].command_turn
    response = SUBSTEP / max(robot.lag, SUBSTEP)
    state.speed += _change(robot, state.speed, (speed - state.speed) * response)
    state.left += _change(robot, state.left, (left - state.left) * response)
    limit = SUBSTEP * robot.turn_acceleration
    state.turn += clamp((turn - state.turn) * response, -limit, limit)
    if robot.curvature:
        sharpest = robot.curvature * abs(state.speed)
        state.turn = clamp(state.turn, -sharpest, sharpest)
    shift, swing = complex(state.speed, state.left) * SUBSTEP, state.turn * SUBSTEP
    true_swing = swing + robot.veer * shift.real
    state.position += shift * cmath.rect(1.0, state.yaw + true_swing / 2)
    state.yaw += true_swing
    scale = 1 + robot.odometry_error
    state.odom_position += shift * cmath.rect(scale, state.odom_yaw + swing / 2)
    state.odom_yaw += swing * (scale + robot.slip)


@compiled
def _change(robot: Robot, speed: float, wanted: float) -> float:
    limit = SUBSTEP * (robot.acceleration if wanted * speed >= 0 else robot.deceleration)
    return clamp(wanted, -limit, limit)


@compiled
def _sense(
    stage: Stage, robot: Robot, sensor: Sensor, state: Any, count: int, rng: Generator
) -> None:
    if (count - 1) % robot.odometry_every == 0:
        sample = stage.odometry[state.odometries]
        state.odometries += 1
        period = robot.odometry_every * SUBSTEP
        late = min(abs(rng.normal(0.0, robot.odometry_jitter)), 0.8 * period)
        noise = rng.normal(0.0, robot.odometry_jitter / period + abs(robot.odometry_error))
        sample.time, sample.position, sample.yaw = (
            state.time + late,
            state.odom_position,
            state.odom_yaw,
        )
        sample.speed, sample.turn = state.speed * (1 + noise), state.turn * (1 + noise)
        sample.left = state.left * (1 + noise)
    if count % sensor.every == 0:
        stage.scan_times[state.scans] = state.time + sensor.latency
        yaw = state.yaw + (abs(state.turn) + sensors.WOBBLE) * rng.normal(0.0, sensor.jitter)
        readings, place = stage.scans[state.scans], (state.position, yaw, stage.fan)
        state.scans += 1
        if sensor.cone:
            sensors.ping_sonars(
                sensor, stage.obstacles, *place, stage.mounts, readings, stage.sightings, rng
            )
        else:
            sensors.sweep_lidar(sensor, stage.obstacles, *place, readings, stage.sightings, rng)
            sensors.note_hidden(sensor, stage.movers, state.time, *place[:2], readings)
