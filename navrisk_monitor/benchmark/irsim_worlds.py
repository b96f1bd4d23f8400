"""Seeded worlds for IR-SIM, in the terms of its own configuration file.

Nothing here comes from our simulator, so that a model cannot have learned these worlds' habits.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.random import Generator

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array

Entry = dict[str, Any]

_START_CLEARANCE = 0.6  # m
_GOAL_CLEARANCE = 0.25  # m
_SHORTEST_LEG = 2.5  # m
_ATTEMPTS = 100


class Floor(NamedTuple):
    """What stands still, as shapely geometries."""

    size: Array
    walls: Any
    solids: Any

    def goal(self, rng: Generator, position: Array, radius: float) -> list[float]:
        """A free place some way off. IR-SIM's behaviours do not plan, so no wall is in between."""
        places = rng.uniform(0, self.size, (_ATTEMPTS, 2))
        legs = shapely.linestrings(np.stack(np.broadcast_arrays(position, places), 1))
        free = ~shapely.dwithin(self.solids, shapely.points(places), radius + _GOAL_CLEARANCE)
        direct = ~shapely.intersects(self.walls, legs)
        far = shapely.length(legs) > _SHORTEST_LEG
        return [*places[np.argmax(4 * free + 2 * direct + far)].tolist(), 0.0]


class World(NamedTuple):
    """`config` is what IR-SIM loads. Each robot in it has the lidar of the same index."""

    config: Entry
    floor: Floor
    lidars: list[Entry]


def draw_world(rng: Generator) -> World:
    """A walled hall for social-force robots, or an open yard for velocity-obstacle ones.

    IR-SIM's velocity obstacles have no time horizon, so walls all round rule out every velocity.
    """
    size = rng.uniform(6.5, 11.0, 2)
    enclosed = bool(rng.random() < 0.5)
    walls = _hall(rng, size) if enclosed else _screens(rng, size)
    obstacles = [_outline(wall) for wall in walls]
    taken = list(walls)
    for _ in range(round(size.prod() * rng.uniform(0.05, 0.13))):
        if furniture := _furniture(rng, size, taken):
            obstacles.append(furniture)
    floor = Floor(size, shapely.GeometryCollection(walls), shapely.GeometryCollection(taken))
    shapely.prepare([floor.walls, floor.solids])
    robots = [_robot(rng, floor, taken, enclosed) for _ in range(rng.integers(4, 8))]
    walkers = [_walker(rng, floor, taken, enclosed) for _ in range(rng.integers(0, 3))]
    placed = [robot for robot in robots if robot]
    config = {
        'world': {
            'width': float(size[0]),
            'height': float(size[1]),
            'step_time': STEP,
            'collision_mode': 'unobstructed_obstacles',
        },
        'robot': placed,
        'obstacle': obstacles + [walker for walker in walkers if walker],
    }
    return World(config, floor, [_lidar(rng, robot['shape']) for robot in placed])


def _hall(rng: Generator, size: Array) -> list[Any]:
    """The outer walls, with up to three partitions that stand out from them."""
    outer = shapely.box(0, 0, *size).exterior
    walls = [outer]
    for _ in range(rng.integers(0, 4)):
        axis = rng.integers(2)
        ends = np.tile(rng.uniform(0.25, 0.75, 2), (2, 1))
        ends[:, axis] = abs(rng.integers(2) - np.array([0.0, rng.uniform(0.2, 0.5)]))
        partition = shapely.LineString(ends * size)
        if not any(partition.dwithin(wall, 1.6) for wall in walls[1:]):
            walls.append(partition)
    return walls


def _screens(rng: Generator, size: Array) -> list[Any]:
    """Up to three free-standing walls."""
    walls: list[Any] = []
    for _ in range(rng.integers(0, 4)):
        centre, angle = rng.uniform(0.1, 0.9, 2) * size, rng.uniform(0, math.pi)
        half = rng.uniform(0.6, 1.8) * np.array([math.cos(angle), math.sin(angle)])
        screen = shapely.LineString([centre - half, centre + half])
        if not any(screen.dwithin(wall, 1.6) for wall in walls):
            walls.append(screen)
    return walls


def _furniture(rng: Generator, size: Array, taken: list[Any]) -> Entry | None:
    """A post, a crate or an uneven block."""
    kind = rng.integers(3)
    radius = rng.uniform(0.08, 0.3) if kind == 0 else rng.uniform(0.3, 0.8)
    place = _claim(rng, size, taken, radius, rng.uniform(0.3, 1.2))
    if place is None:
        return None
    if kind == 0:
        return {'shape': {'name': 'circle', 'radius': radius}, 'state': place}
    if kind == 1:
        corner = rng.uniform(0.3, math.pi / 4)
        angles = np.array([-corner, corner, math.pi - corner, math.pi + corner])
    else:
        count = rng.integers(3, 7)
        angles = (np.arange(count) + rng.uniform(-0.25, 0.25, count)) * math.tau / count
    offsets = np.column_stack([np.cos(angles + place[2]), np.sin(angles + place[2])])
    return _outline(shapely.LinearRing(radius * offsets + place[:2]))


def _outline(line: Any) -> Entry:
    """The behaviours see a line's true shape, but take any polygon for a disc."""
    vertices = shapely.get_coordinates(line).tolist()
    return {'shape': {'name': 'linestring', 'vertices': vertices}, 'state': [0.0, 0.0, 0.0]}


def _claim(
    rng: Generator, size: Array, taken: list[Any], radius: float, clearance: float
) -> list[float] | None:
    """The pose of a free disc, which joins `taken`; None if the floor is full."""
    for _ in range(_ATTEMPTS):
        centre = shapely.Point(rng.uniform(0, size))
        if not shapely.dwithin(taken, centre, radius + clearance).any():
            taken.append(centre.buffer(radius, 4))
            return [centre.x, centre.y, rng.uniform(-math.pi, math.pi)]
    return None


def _robot(rng: Generator, floor: Floor, taken: list[Any], enclosed: bool) -> Entry | None:
    if rng.random() < 0.5:
        radius = rng.uniform(0.12, 0.35)
        shape = {'name': 'circle', 'radius': radius}
    else:
        length = rng.uniform(0.3, 0.8)
        width = length * rng.uniform(0.6, 0.9)
        radius = math.hypot(length, width) / 2
        shape = {'name': 'rectangle', 'length': length, 'width': width}
    speed, turn = rng.uniform(0.4, 1.4), rng.uniform(1.0, 2.0)
    # The social-force behaviour caps its turn rate both ways by the highest one within reach, so
    # under a limit on angular acceleration it could hardly turn right.
    turn_acceleration = math.inf if enclosed else rng.uniform(3.0, 8.0)
    slip = rng.uniform(0.01, 0.06) ** 2
    state = _claim(rng, floor.size, taken, radius, _START_CLEARANCE)
    if state is None:
        return None
    return {
        'kinematics': {'name': 'diff', 'noise': True, 'alpha': [slip, 0.0, slip / 4, slip]},
        'shape': shape,
        'state': state,
        'vel_min': [-speed, -turn],
        'vel_max': [speed, turn],
        'acce': [rng.uniform(0.4, 2.0), turn_acceleration],
        'behavior': _behaviour(rng, enclosed, speed, radius),
        'goal_threshold': 0.4,
    }


def _walker(rng: Generator, floor: Floor, taken: list[Any], enclosed: bool) -> Entry | None:
    radius, speed = rng.uniform(0.18, 0.28), rng.uniform(0.5, 1.3)
    state = _claim(rng, floor.size, taken, radius, 2 * _START_CLEARANCE)
    if state is None:
        return None
    return {
        'kinematics': {'name': 'omni'},
        'shape': {'name': 'circle', 'radius': radius},
        'state': state,
        'vel_min': [-speed, -speed],
        'vel_max': [speed, speed],
        'acce': [2.0, 2.0],
        'behavior': _behaviour(rng, enclosed, speed, radius),
        'goal_threshold': 0.4,
    }


def _behaviour(rng: Generator, enclosed: bool, speed: float, radius: float) -> Entry:
    if enclosed:
        return {
            'name': 'sfm',
            'vmax': speed,
            'force_factor_social': rng.uniform(2.0, 5.0),
            'force_factor_obstacle': rng.uniform(2.0, 5.0),
            'sigma_obstacle': rng.uniform(0.15, 0.35),
            # It measures to a neighbour's centre, less twice this.
            'safety_radius': (radius + 0.3) / 2,
        }
    return {
        'name': 'rvo',
        'mode': str(rng.choice(['rvo', 'hrvo', 'vo'])),
        'vxmax': speed,
        'vymax': speed,
        'acce': rng.uniform(0.3, 0.6),
    }


def _lidar(rng: Generator, shape: Entry) -> Entry:
    beams = int(rng.choice([120, 180, 270]))
    all_round = rng.random() < 0.7
    return {
        'number': beams,
        # IR-SIM puts a beam on both ends of the view.
        'angle_range': math.tau * (1 - 1 / beams) if all_round else 1.5 * math.pi,
        'range_min': 0.03,
        'range_max': rng.uniform(4.0, 10.0),
        'noise': True,
        'std': rng.uniform(0.005, 0.025),
        'offset': [shape.get('length', 0.0) * rng.uniform(0.0, 0.35), 0.0, 0.0],
    }
