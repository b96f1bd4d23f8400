"""Picks places that the robot drove through, and paints an obstacle there in the scans before.

The robot does not react, as it would not if its stack were blind to the thing.
"""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.samples import (
    DRIVING_SPEED,
    Array,
    Odom,
    Outline,
    Pose,
    Reading,
    Sample,
)
from navrisk_monitor.painting.rays import painted

_SHORTEST, LONGEST = 4.5, 6.0  # s of a run-up
_KEPT = 10.0  # s of samples
_UNDER_WAY = 2.0  # s before the contact from which the robot drives; a parked one gets no alarm
_JUMP, _GAP = 0.6, 1.5  # m and s between two poses, beyond which the odometry has broken
_SAME_CLOCK = 0.5  # s within which a stamp must match its arrival
_STEP, _MOMENT = 0.05, 0.25  # s between poses of the path, and between checks that it is seen
_HEADING = 0.5  # s of travel that show which way the robot goes
_RADII = 0.03, 0.25  # m, from a table's leg to a bin
_LEG, _STANCE = 0.06, 0.1  # m: a leg's radius, and its offset to the side
_CARTS, _LEAST_CART = 0.3, 0.15  # the share of movers that are one disc, and its radius in m
_CROSSING = 0.8  # rad at least between a mover's heading and the robot's
_SPEEDS = 0.4, 1.4  # m/s
_MOVING = 0.25  # of the obstacles
_IN_VIEW = 0.85  # of the last readings must show a mover, or it came through a wall


class RunUp(NamedTuple):
    """The samples that lead to one contact."""

    samples: list[Sample]
    contact: float
    moves: bool


class _Path(NamedTuple):
    """Where the odometry had the robot, by when a pose would arrive with the usual delay."""

    times: Array
    positions: Array
    yaws: Array
    delay: float  # s from a stamp to its arrival; NaN for useless stamps

    def at(self, times: Array) -> tuple[Array, Array]:
        return np.interp(times, self.times, self.positions), np.interp(times, self.times, self.yaws)

    def pose_of(self, reading: Reading) -> Pose:
        time = getattr(reading, 'stamp', 0.0) + self.delay
        time = time if abs(time - reading.time) < _SAME_CLOCK else reading.time
        (position,), (yaw,) = self.at(np.array([time]))
        return Pose(complex(position), float(yaw))


class Painter:
    """Makes run-ups from a recording's samples, which it takes as they come."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._samples: deque[Sample] = deque()
        self._outline: Outline | None = None  # the latest that is no longer kept

    def take(self, sample: Sample) -> None:
        """Keep a sample for a while. The size outlasts that."""
        self._samples.append(sample)
        while not 0 <= sample.time - self._samples[0].time < _KEPT:
            if isinstance(old := self._samples.popleft(), Outline):
                self._outline = old

    def run_up(self, footprint: Footprint) -> RunUp | None:
        """A run-up that ends about where the robot now is, if the driving allows it."""
        rng, path = self._rng, _path_of([x for x in self._samples if isinstance(x, Odom)])
        if path is None:
            return None
        times = np.arange(path.times[0], path.times[-1], _STEP)
        positions, yaws = path.at(times)
        travel = positions[-1] - positions[-1 - round(_HEADING / _STEP)]
        if abs(travel) < _HEADING * DRIVING_SPEED:
            return None
        along = travel / abs(travel)
        spot = positions[-1] + 1j * along * footprint.inner_radius * rng.uniform(-1, 1)
        moves = bool(rng.random() < _MOVING)
        discs, radius, velocity = _draw(rng, along, moves)

        def centres(time: Array | float) -> Array:
            places: Array = spot + discs[:, None] + velocity * (time - times[-1])
            return places

        seen = (centres(times) - positions) * np.exp(-1j * yaws)
        touching = footprint.clearance(seen.ravel()).reshape(seen.shape).min(0) <= radius
        first, steps = int(touching.argmax()), round(_UNDER_WAY / _STEP)
        contact = float(times[first])
        if contact - times[0] < _SHORTEST:
            return None
        before = slice(first - steps, first + 1, steps // 4)
        shifts, turns = (np.abs(np.diff(x[before])) for x in (positions, yaws))
        if (shifts + turns * footprint.radius).min() < DRIVING_SPEED * _UNDER_WAY / 4:
            return None
        samples = self._lead_in(contact - LONGEST)
        shown: dict[int, bool] = {}  # for each _MOMENT
        for sample in self._samples:
            if contact - LONGEST <= sample.time <= contact:
                if isinstance(sample, Reading):
                    local = path.pose_of(sample).inward(centres(sample.time)[:, 0])
                    plain, sample = sample, painted(sample, local, radius, rng)
                    if sample.time > contact - _UNDER_WAY:
                        moment = round(sample.time / _MOMENT)
                        shown[moment] = shown.get(moment, False) or sample is not plain
                samples.append(sample)
        if not any(shown.values()) or (moves and sum(shown.values()) < _IN_VIEW * len(shown)):
            return None
        return RunUp(samples, contact, moves)

    def _lead_in(self, start: float) -> list[Sample]:
        earlier = (x for x in self._samples if isinstance(x, Outline) and x.time < start)
        outline = max(earlier, key=lambda x: x.time, default=self._outline)
        return [outline._replace(time=start)] if outline else []


def _path_of(odometry: list[Odom]) -> _Path | None:
    if len(odometry) < 4 or odometry[-1].time - odometry[0].time < _SHORTEST:
        return None
    times, stamps = np.array([(x.time, x.stamp) for x in odometry]).T
    positions = np.array([x.pose.position for x in odometry], complex)
    yaws = np.array([x.pose.yaw for x in odometry])
    if not (np.abs(np.diff(positions)).max() < _JUMP and np.isfinite(yaws).all()):
        return None
    delay = float(np.median(times - stamps))
    if np.abs(times - stamps - delay).max() < _SAME_CLOCK and (np.diff(stamps) >= 0).all():
        times = stamps + delay
    else:
        delay = math.nan
    return _Path(times, positions, np.unwrap(yaws), delay) if np.diff(times).max() < _GAP else None


def _draw(rng: Generator, along: complex, moves: bool) -> tuple[Array, float, complex]:
    """The discs about the spot, their radius and their velocity. Most movers are two legs."""
    radius = math.exp(rng.uniform(*np.log(_RADII)))
    if not moves:
        return np.zeros(1, complex), radius, 0j
    heading = along * cmath.rect(1.0, rng.choice([-1, 1]) * rng.uniform(_CROSSING, math.pi))
    velocity = heading * rng.uniform(*_SPEEDS)
    if rng.random() < _CARTS:
        return np.zeros(1, complex), max(radius, _LEAST_CART), velocity
    return np.array([1j, -1j]) * heading * _STANCE, _LEG, velocity
