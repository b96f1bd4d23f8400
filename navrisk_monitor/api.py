"""The monitor for scripts and notebooks, with no ROS. docs/python.md shows it in use."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import (
    Cloud,
    Command,
    Echo,
    Mount,
    Odom,
    Plan,
    Pose,
    Scan,
    Velocity,
)
from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.errors import NavriskError, ParameterError
from navrisk_monitor.parallel import Workers
from navrisk_monitor.replay.events.occurrences import Occurrence
from navrisk_monitor.replay.playing.batch import jobs_for, with_every_robot
from navrisk_monitor.replay.playing.run import assessments_of
from navrisk_monitor.review.fleet import Fleet

__all__ = [
    'ArrayMonitor',
    'Level',
    'NavriskError',
    'Occurrence',
    'Reason',
    'Verdict',
    'replay',
    'review',
]


def replay(bag: str | Path, namespace: str | None = None, **parameters: Any) -> list[Verdict]:
    """A bag's alerts. Parameters that are not given are found in the bag."""
    return [x.verdict for x in assessments_of(Path(bag).expanduser(), parameters, namespace)]


def review(
    bags: str | Path | Iterable[str | Path],
    namespace: str | None = None,
    jobs: int = 1,
    **parameters: Any,
) -> list[Occurrence]:
    """The rows of `navrisk review`'s events.csv. `jobs` are processes, and 0 is one a core."""
    paths = [str(Path(x).expanduser()) for x in ([bags] if isinstance(bags, str | Path) else bags)]
    results = with_every_robot(jobs_for(paths, parameters, namespace), Workers(jobs))
    for bag in (x.summary for x in results if x.summary['error']):
        raise NavriskError(f'{bag["path"]}: {bag["error"]}')
    return Fleet.of(results).events


class ArrayMonitor:
    """The monitor, with the node's parameters. Feed it in time order, in SI and REP 103 axes."""

    def __init__(self, **parameters: Any) -> None:
        checked = Parameters().updated(parameters)
        self._monitor, self._mounts = Monitor(checked), checked.mounts()
        self._latest = Verdict(0.0, Level.STALE, Reason.STARTING, subject=checked.odom_topic)

    def odometry(
        self, time: float, x: float, y: float, yaw: float, speed: complex = 0, turn_rate: float = 0
    ) -> None:
        """The base's pose. Without a speed and a turn rate, they come from the poses."""
        velocity = Velocity(complex(speed), float(turn_rate))
        self._monitor.update(Odom(float(time), Pose(complex(x, y), float(yaw)), velocity))

    def command(self, time: float, speed: complex, turn_rate: float) -> None:
        """What the base was told. A speed to the left is the imaginary part."""
        self._monitor.update(Command(float(time), Velocity(complex(speed), float(turn_rate))))

    def plan(self, time: float, points: npt.ArrayLike) -> None:
        """The path being followed, as rows of x and y in the odometry's frame."""
        rows = np.asarray(points, float)
        if rows.ndim != 2 or rows.shape[1] != 2:
            raise ParameterError(f'The plan has the shape {rows.shape}. Give rows of x and y.')
        self._monitor.update(Plan(float(time), rows[:, 0] + 1j * rows[:, 1]))

    def scan(
        self,
        time: float,
        ranges: npt.ArrayLike,
        angle_min: float,
        angle_increment: float,
        range_min: float = 0.0,
        range_max: float = math.inf,
        topic: str = 'scan',
    ) -> Verdict:
        """One sweep, with the fields of a LaserScan. Returns the verdict in force."""
        values, mount = np.asarray(ranges, np.float32), self._mounts.get(topic, Mount())
        if values.ndim != 1:
            raise ParameterError(f'The ranges have the shape {values.shape}. Give one scan a call.')
        scan = Scan(
            float(time), topic, values, angle_min, angle_increment, range_min, range_max, mount
        )
        return self._in_force(self._monitor.update(scan) or self._monitor.tick(scan.time))

    def cloud(self, time: float, points: npt.ArrayLike, topic: str = 'points') -> Verdict:
        """One cloud, as rows of x, y and z in its sensor's frame. Returns the verdict in force."""
        rows = np.asarray(points, np.float32)
        if rows.ndim not in (2, 3) or rows.shape[-1] != 3:
            raise ParameterError(f'The cloud has the shape {rows.shape}. Give rows of x, y and z.')
        cloud = Cloud(float(time), topic, rows.reshape(-1, 3), self._mounts.get(topic, Mount()))
        return self._in_force(self._monitor.update(cloud) or self._monitor.tick(cloud.time))

    def sonar(
        self, time: float, topic: str, distance: float, field_of_view: float, range_max: float
    ) -> None:
        """One reading of a sonar that `sensor_mounts` places. `tick` gives the verdicts."""
        if topic not in self._mounts:
            raise ParameterError(f"'{topic}' has no place. Add '{topic} X Y YAW' to sensor_mounts.")
        limits, mount = (0.0, range_max), self._mounts[topic]
        self._monitor.update(Echo(float(time), topic, distance, field_of_view, *limits, mount))

    def tick(self, time: float) -> Verdict:
        """The verdict in force, which turns STALE when an input has stopped."""
        return self._in_force(self._monitor.tick(float(time)))

    def _in_force(self, assessment: Assessment | None) -> Verdict:
        if assessment:
            self._latest = assessment.verdict
        return self._latest
