"""Distances and rays."""

import cmath
import math
from typing import Any

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim.jit import compiled, inlined
from navrisk_monitor.sim.specs import Robot


@inlined
def length(z: complex) -> float:
    """abs(), without its costly care for overflow."""
    return math.sqrt(z.real * z.real + z.imag * z.imag)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    """The value, kept within the limits."""
    return min(max(value, low), high)


@inlined
def nearest_on(a: complex, b: complex, point: complex) -> complex:
    """The point of the segment from a to b that is nearest."""
    edge = b - a
    along = ((point - a) * edge.conjugate()).real / (edge.real**2 + edge.imag**2 + 1e-12)
    return a + edge * clamp(along, 0.0, 1.0)


@inlined
def distance_to(obstacle: Any, point: complex) -> float:
    """From a point to an obstacle's surface."""
    gap: float = length(point - nearest_on(obstacle.a, obstacle.b, point)) - obstacle.radius
    return gap


@inlined
def shows(sighting: complex, obstacle: Any) -> bool:
    """Whether a sensor's point lies on the obstacle, give or take its noise."""
    return distance_to(obstacle, sighting) < 0.07


@compiled
def room_at(obstacles: Array, point: complex) -> float:
    """From a point to the nearest obstacle."""
    room = math.inf
    for obstacle in obstacles:
        room = min(room, distance_to(obstacle, point))
    return room


@inlined
def gap_to_robot(robot: Robot, point: complex) -> float:
    """From a point of the base frame to the robot's outline."""
    if not robot.half_width:
        return length(point) - robot.front
    along = max(point.real - robot.front, -robot.rear - point.real)
    across = abs(point.imag) - robot.half_width
    return length(complex(max(along, 0.0), max(across, 0.0))) + min(max(along, across), 0.0)


@compiled
def clearance(robot: Robot, position: complex, heading: complex, obstacle: Any) -> float:
    """From the robot's outline to an obstacle; 0 or less at contact."""
    if not robot.half_width:
        return distance_to(obstacle, position) - robot.front
    a = (obstacle.a - position) * heading.conjugate()
    b = (obstacle.b - position) * heading.conjugate()
    gap = min(gap_to_robot(robot, a), gap_to_robot(robot, b))
    if not obstacle.radius:
        for x in (robot.front, -robot.rear):
            for y in (robot.half_width, -robot.half_width):
                gap = min(gap, gap_to_robot(robot, nearest_on(a, b, complex(x, y))))
    return float(gap - obstacle.radius)


@compiled
def cast(
    obstacles: Array,
    origin: complex,
    first: float,
    spacing: float,
    fan: Array,
    reach: float,
    ranges: Array,
    squareness: Array,
) -> None:
    """Fill `ranges`, and the cosine of each incidence, for rays at first + i * spacing.

    `fan` holds the rays' directions relative to the first. Each obstacle tries only the rays that
    can meet it.
    """
    ranges[:] = math.inf
    back = cmath.rect(1.0, -first)
    for obstacle in obstacles:
        if not obstacle.seen or distance_to(obstacle, origin) > reach:
            continue
        a, b = (obstacle.a - origin) * back, (obstacle.b - origin) * back
        if (a.conjugate() * b).imag < 0:
            a, b = b, a
        start = math.atan2(a.imag, a.real)
        if obstacle.radius:
            half = math.asin(min(obstacle.radius / length(a), 1.0))
            start, width = start - half, 2 * half
        else:
            width = cmath.phase(b * a.conjugate())
        edge = (b - a) * (1 / (length(b - a) + 1e-12))
        height = (a.conjugate() * edge).imag
        start %= math.tau
        for angle in (start, start - math.tau):
            last = min(math.floor((angle + width) / spacing), len(ranges) - 1)
            for ray in range(max(math.ceil(angle / spacing), 0), last + 1):
                if obstacle.radius:
                    centre = a * fan[ray].conjugate()
                    depth = math.sqrt(max(obstacle.radius**2 - centre.imag**2, 0.0))
                    distance, cosine = centre.real - depth, 1.0
                else:
                    cosine = (fan[ray].conjugate() * edge).imag
                    distance = height / cosine
                if 0 < distance < ranges[ray]:
                    ranges[ray], squareness[ray] = distance, abs(cosine)


@compiled
def arc_contact(
    robot: Robot, points: Array, speed: float, turn: float, horizon: float, margin: float
) -> float:
    """The first time at which the arc comes within `margin` of a point; inf if not by `horizon`."""
    position, heading, twist = 0j, 1 + 0j, cmath.rect(1.0, turn * 0.05)
    reach = abs(speed) * horizon + robot.front + robot.rear + robot.half_width + margin
    near = [point for point in points if length(point) < reach]
    for step in range(1, int(horizon / 0.1 + 1.5)):
        position += heading * twist * (speed * 0.1)
        heading *= twist * twist
        for point in near:
            gap = gap_to_robot(robot, (point - position) * heading.conjugate())
            if gap < margin and gap < gap_to_robot(robot, point):
                return (step - 1) * 0.1
    return math.inf
