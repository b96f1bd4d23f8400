"""A finished episode: what the robot sent, and what truly happened."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import (
    Array,
    Command,
    Echo,
    MapFix,
    Odom,
    Plan,
    Pose,
    Sample,
    Scan,
    Velocity,
)
from navrisk_monitor.scoring.track import (
    DEVIATION_DISTANCE,
    NEAR_MISS_CLEARANCE,
    Track,
    flags_at,
    steps,
)
from navrisk_monitor.sim.planning import ROUTE_SPACING
from navrisk_monitor.sim.specs import Scenario


class Episode(NamedTuple):
    """The logs have the engine's record types."""

    scenario: Scenario
    steps: Array
    odometry: Array
    scan_times: Array
    scans: Array
    paths: Array  # as rows, which the log's `path` counts
    path_lengths: Array
    duration: float
    collided: bool = False
    arrived: bool = False
    mover_in_view: float = 0.0  # s for which the mover that it hit had been; 0 if it hit none

    def samples(self, start: float = 0.0) -> list[Sample]:
        """All that the monitor would receive from `start` on, in the order of its arrival."""
        streams = (*self.measurements(), self.commands(), self.plans())
        return [sample for sample in in_order(streams) if sample.time >= start]

    def clearances(self) -> Array:
        """The true clearance at each step of the track's grid."""
        least = np.minimum(self.steps['clearance'], 0.8)
        return np.concatenate([least[:1], least])

    def track(self) -> Track:
        """The ground truth. An episode that was cut off has no safe time in its last 5 s."""
        driving = np.concatenate([[False], self.steps['driving']])
        collision = flags_at([self.duration] if self.collided else [], len(driving))
        near_miss = driving & (self.clearances() < NEAR_MISS_CLEARANCE)
        if not (self.collided or self.arrived):
            driving[-steps(HORIZON) :] = False
        return Track(driving, collision, near_miss, np.append(self._deviations(), False))

    def commands(self, first_step: int = 0) -> Iterator[Command]:
        """The stack's commands, if it publishes them. The log begins at `first_step`."""
        if self.scenario.publishes_command:
            rows = self.steps[['published', 'wish_speed', 'wish_left', 'wish_turn']].tolist()
            for step, (published, speed, left, turn) in enumerate(rows, first_step):
                if published:
                    yield Command(step * STEP + 1e-4, Velocity(complex(speed, left), turn))

    def plans(self, first_step: int = 0) -> Iterator[Plan]:
        """The plan, placed in the odometry frame by the robot's faulty localisation."""
        count, every = int(self.scenario.plan_length / ROUTE_SPACING), self.scenario.plan_every
        if count and len(self.scenario.route):
            for index in range(-first_step % every, len(self.steps), every):
                log = self.steps[index]
                ahead = self._path(log['path'])[log['progress'] : log['progress'] + count]
                local = Pose(log['believed'], log['believed_yaw']).inward(ahead)
                in_odom = Pose(log['odom_position'], log['odom_yaw']).outward(local)
                yield Plan((first_step + index) * STEP + 2e-4, in_odom)

    def measurements(self) -> list[Iterable[Sample]]:
        """The odometry, and the range sensors' readings."""
        return [self._odometry(), self._readings()]

    def _odometry(self) -> Iterator[Odom]:
        for position, time, yaw, speed, left, turn in self.odometry.tolist():
            yield Odom(time, Pose(position, yaw), Velocity(complex(speed, left), turn), time)

    def _readings(self) -> Iterator[Scan | Echo]:
        sensor, mounts = self.scenario.sensor, self.scenario.mounts()
        limits = sensor.range_min, sensor.range_max
        for time, ranges in zip(self.scan_times.tolist(), self.scans, strict=True):
            if sensor.cone:
                for (name, mount), distance in zip(mounts.items(), ranges.tolist(), strict=True):
                    yield Echo(time, name, distance, sensor.cone, *limits, mount)
            else:
                angles = -sensor.spread / 2, sensor.spread / sensor.beams
                yield Scan(time, 'scan', ranges, *angles, *limits, mounts['scan'], time)

    def _deviations(self) -> Array:
        """Whether the robot is over 1 m from the path that was planned 5 s before."""
        deviating = np.zeros(len(self.steps), bool)
        planned_then = self.steps['path'][np.maximum(np.arange(len(deviating)) - steps(HORIZON), 0)]
        for index in np.unique(planned_then):
            if len(route := self._path(index)):
                chosen, marks = planned_then == index, np.append(route[::3], route[-1])
                gaps = np.abs(self.steps['position'][chosen, None] - marks)
                deviating[chosen] = gaps.min(1) > DEVIATION_DISTANCE
        return deviating

    def _path(self, index: int) -> Array:
        return self.paths[index, : self.path_lengths[index]]


def delayed(sample: Sample, seconds: float) -> Sample:
    """The same sample, later."""
    if isinstance(sample, Scan | Odom | MapFix):
        stamp = (sample.stamp or sample.time) + seconds
        return sample._replace(time=sample.time + seconds, stamp=stamp)
    return sample._replace(time=sample.time + seconds)


def in_order(streams: Iterable[Iterable[Sample]]) -> list[Sample]:
    """Samples by arrival; at equal times, in the order of their streams."""
    return sorted((sample for stream in streams for sample in stream), key=attrgetter('time'))
