"""IR-SIM's drives as the monitor's samples, with their ground truth. Drives are kept on disk."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from navrisk_monitor.benchmark import irsim_driving
from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import (
    Array,
    Command,
    Mount,
    Odom,
    Pose,
    Sample,
    Scan,
    Velocity,
    is_driving,
)
from navrisk_monitor.files import replacing
from navrisk_monitor.scoring.track import NEAR_MISS_CLEARANCE, Track, steps

Log = dict[str, Array]

_DURATION = 30.0  # s of each world
_REVISION = 1  # raise it when worlds or logs change, so that no old cache is read


def episodes(
    seed: int, whole: bool, cache: Path
) -> Iterator[tuple[Parameters, list[Sample], Track]]:
    """Each robot of a world; unless `whole`, only the run-up of those that collided."""
    for log in _logs(seed, whole, cache):
        track = _track(log)
        yield _parameters(log), _samples(log), track if whole else track.unsafe()


def _logs(seed: int, whole: bool, cache: Path) -> list[Log]:
    folder = cache / f'{irsim_driving.INSTALLED_VERSION}-{_REVISION}'
    path = folder / f'{seed}-{"whole" if whole else "collisions"}.npz'
    try:
        logs: dict[str, Log] = {}
        with np.load(path, allow_pickle=False) as stored:
            for key in stored:
                robot, name = key.split('-')
                logs.setdefault(robot, {})[name] = stored[key]
        return list(logs.values())
    except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
        driven = irsim_driving.drive(seed, _DURATION, whole)
    arrays = {f'{i}-{name}': x for i, log in enumerate(driven) for name, x in log.items()}
    with replacing(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, **arrays)
    return driven


def _parameters(log: Log) -> Parameters:
    radius, length, width = log['size'].tolist()
    corners = [[x * length / 2, y * width / 2] for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
    return Parameters(
        robot_radius=radius,
        footprint='' if radius else str(corners),
        max_deceleration=float(log['deceleration']),
    )


def _samples(log: Log) -> list[Sample]:
    """Time starts at the first scan that was kept."""
    first = len(log['odometry']) - len(log['scans'])
    angle_min, increment, range_min, range_max = log['sweep'].tolist()
    mount, commands = Mount(*log['mount'].tolist()), log['commands'][first:].tolist()
    odometry = zip(
        log['odometry'][first:].tolist(), log['velocities'][first:].tolist(), strict=True
    )
    samples: list[Sample] = []
    for step, ((x, y, yaw), (speed, turn)) in enumerate(odometry):
        time, ranges = step * STEP, log['scans'][step].astype(np.float32)
        samples += [
            Odom(time, Pose(complex(x, y), yaw), Velocity(complex(speed), turn), time),
            Scan(time, 'scan', ranges, angle_min, increment, range_min, range_max, mount, time),
        ]
        if step < len(commands):
            samples.append(Command(time + 1e-4, Velocity(*commands[step])))
    return samples


def _track(log: Log) -> Track:
    """A drive that was cut off, or that someone ran into, has no safe time in its last 5 s."""
    clearances = log['clearances']
    velocities = log['velocities'][-len(clearances) :].tolist()
    driving = np.array([is_driving(Velocity(*velocity)) for velocity in velocities])
    near_miss = driving & (clearances < NEAR_MISS_CLEARANCE)
    collision = np.zeros_like(driving)
    collision[-1] = log['collided']
    driving[-steps(HORIZON) :] = False
    return Track(driving, collision, near_miss, np.zeros_like(driving))
