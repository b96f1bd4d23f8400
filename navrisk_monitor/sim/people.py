"""Walking people, each a pair of legs."""

import cmath
import math

from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim.geometry import gap_to_robot, length, nearest_on
from navrisk_monitor.sim.jit import compiled
from navrisk_monitor.sim.specs import Robot

LEG_RADIUS = 0.055  # m
_BODY = 0.25  # m from a person's centre to the toe of a full stride


@compiled
def steer(
    people: Array, walls: Array, robot_position: complex, robot: Robot, rng: Generator
) -> None:
    """Once a step: each turns from the walls and, as far as they notice it, from the robot."""
    for person in people:
        person.rest -= 0.1
        if rng.random() < 0.008:
            person.rest = rng.uniform(0.5, 4.0)
        push = 0j
        for obstacle in walls:
            away = person.position - nearest_on(obstacle.a, obstacle.b, person.position)
            gap = length(away) - obstacle.radius
            if gap < 0.6:
                push += away * ((0.6 - gap) * 2.5 / (length(away) + 1e-6))
        away = person.position - robot_position
        gap = length(away) - robot.front - _BODY
        if gap < person.courtesy:
            side = 1j if (person.heading.conjugate() * away).imag < 0 else -1j
            push += away * (0.3 - 0.5 * side) * ((1 - gap / person.courtesy) / length(away))
        heading = person.heading * cmath.rect(1.0, rng.normal(0.0, 0.04)) + push
        person.heading = heading * (1 / (length(heading) + 1e-9))


@compiled
def walk(
    people: Array,
    legs: Array,
    time: float,
    duration: float,
    robot_position: complex,
    robot_heading: complex,
    robot: Robot,
) -> None:
    """Move them on. Nobody steps onto the robot, but they may stop right in its way."""
    for index, person in enumerate(people):
        speed = person.speed if person.rest <= 0 else 0.0
        ahead = person.position + person.heading * (speed * duration)
        back = robot_heading.conjugate()
        gap = gap_to_robot(robot, (ahead - robot_position) * back)
        gap_now = gap_to_robot(robot, (person.position - robot_position) * back)
        if gap > _BODY + 0.03 or gap > gap_now:
            person.position = ahead
        elif duration:
            continue
        stride = 0.13 * min(speed, 1.0) * math.sin(5.5 * time + index)
        for side in range(2):
            offset = person.heading * complex(stride, 0.09) * (2.0 * side - 1.0)
            legs[2 * index + side].a = legs[2 * index + side].b = person.position + offset
