"""Lidars and sonar rings, with their flaws."""

import cmath
import math

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.samples import Array
from navrisk_monitor.sim.geometry import cast
from navrisk_monitor.sim.jit import compiled
from navrisk_monitor.sim.movers import extent
from navrisk_monitor.sim.specs import Sensor

CONE_RAYS = 7
SIGHTINGS = 72  # points that a controller is given
WOBBLE = 0.12  # rad/s; a jittery lidar's motor is uneven, so its scans shift even at rest
_LOST = 0.45  # s
_POST = 0.006  # m of radius
_SPECULAR = 0.42  # the cosine of the incidence beyond which a flat wall returns no echo


def fan_of(sensor: Sensor) -> Array:
    """The directions of a sensor's rays, relative to its first."""
    angles = np.arange(sensor.beams) * (sensor.spread / sensor.beams)
    fan: Array = np.exp(1j * (np.linspace(0, sensor.cone, CONE_RAYS) if sensor.cone else angles))
    return fan


@compiled
def sweep_lidar(
    sensor: Sensor,
    obstacles: Array,
    position: complex,
    yaw: float,
    fan: Array,
    readings: Array,
    sightings: Array,
    rng: Generator,
) -> None:
    """Fill `readings` with a scan, and `sightings` with its nearest true points, in the world."""
    origin = position + cmath.rect(sensor.offset, yaw)
    first = yaw + sensor.yaw - sensor.spread / 2
    ranges, squareness = np.empty(sensor.beams), np.empty(sensor.beams)
    spacing = sensor.spread / sensor.beams
    cast(obstacles, origin, first, spacing, fan, sensor.range_max, ranges, squareness)
    turn = cmath.rect(1.0, first)
    sightings[:] = complex(1e4, 0.0)
    nearest = np.full(SIGHTINGS, math.inf)
    for beam in range(sensor.beams):
        distance, luck = ranges[beam], rng.random()
        weak = squareness[beam] < sensor.weakness * distance * (0.8 + 0.4 * luck)
        if luck < sensor.dropout or weak or not sensor.range_min < distance < sensor.range_max:
            distance = math.inf
        else:
            distance += rng.normal(0.0, sensor.noise)
            slot = beam * SIGHTINGS // sensor.beams
            if distance < nearest[slot]:
                nearest[slot], sightings[slot] = distance, origin + fan[beam] * turn * distance
        if luck > 1 - sensor.strays:
            distance = rng.uniform(sensor.range_min, min(ranges[beam], 4.0))
        readings[beam] = distance
    for _ in range(rng.poisson(sensor.ghosts)):
        beam = int(rng.random() * sensor.beams)
        readings[beam : beam + 2] = rng.uniform(sensor.range_min, min(ranges[beam], 3.0) + 0.1)
    for post in range(sensor.posts):
        middle = (post + 0.4) / sensor.posts * sensor.beams
        half = _POST / sensor.post_range / spacing
        for beam in range(max(int(middle - half), 0), min(int(middle + half) + 1, sensor.beams)):
            readings[beam] = sensor.post_range + rng.normal(0.0, sensor.noise + 0.003)


@compiled
def note_hidden(
    sensor: Sensor, movers: Array, time: float, position: complex, yaw: float, readings: Array
) -> None:
    """Mark the movers that no scan has lately had a return from."""
    origin, spacing = position + cmath.rect(sensor.offset, yaw), sensor.spread / sensor.beams
    for mover in movers:
        offset, size = mover.position - origin, extent(mover)
        angle = (cmath.phase(offset) - yaw - sensor.yaw + sensor.spread / 2) % math.tau
        half = math.atan2(size, abs(offset))
        first, last = max(int((angle - half) / spacing), 0), int((angle + half) / spacing) + 1
        if (np.abs(readings[first:last] - abs(offset)) < size).any():
            mover.seen_at = time
        elif time - mover.seen_at > _LOST:
            mover.hidden_at = time


@compiled
def ping_sonars(
    sensor: Sensor,
    obstacles: Array,
    position: complex,
    yaw: float,
    fan: Array,
    mounts: Array,
    readings: Array,
    sightings: Array,
    rng: Generator,
) -> None:
    """As `sweep_lidar`, for a ring whose `mounts` are rows of x, y and yaw."""
    ranges, squareness = np.empty(CONE_RAYS), np.empty(CONE_RAYS)
    sightings[:] = complex(1e4, 0.0)
    for index in range(sensor.beams):
        origin = position + complex(mounts[index, 0], mounts[index, 1]) * cmath.rect(1.0, yaw)
        axis, spacing = yaw + mounts[index, 2], sensor.cone / (CONE_RAYS - 1)
        first = axis - sensor.cone / 2
        cast(obstacles, origin, first, spacing, fan, sensor.range_max, ranges, squareness)
        distance, luck = math.inf, rng.random()
        for ray in range(CONE_RAYS):
            if ranges[ray] < distance and squareness[ray] > _SPECULAR:
                distance = ranges[ray]
        if luck < sensor.dropout or distance > sensor.range_max:
            distance = sensor.range_max
        else:
            distance = max(distance + rng.normal(0.0, sensor.noise), sensor.range_min * 1.01)
            for side in range(3):
                angle = axis + (side - 1) * sensor.cone / 3
                sightings[(3 * index + side) % SIGHTINGS] = origin + cmath.rect(distance, angle)
        if luck > 1 - sensor.strays:
            distance = rng.uniform(sensor.range_min, distance)
        readings[index] = distance
