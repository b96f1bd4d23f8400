"""Times the node beside an empty rclpy node with the same topics. Run it on a quiet machine."""

import argparse
import json
import math
import platform
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from std_msgs.msg import Bool

from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import (
    Cloud,
    Echo,
    MapFix,
    Mount,
    Odom,
    Pose,
    Reading,
    Sample,
    Scan,
)
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.demo.child import MONITOR, Child, ros_args
from navrisk_monitor.demo.network import private_ros
from navrisk_monitor.demo.playback import Playback
from navrisk_monitor.demo.robot import Robot
from navrisk_monitor.files import write_text
from navrisk_monitor.sensing.messages import stamp_of
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.messages import frame_of
from navrisk_monitor.sim.scenes import scripted
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Scenario, Sensor
from navrisk_monitor.sim.worlds import box, disc

EMPTY = (sys.executable, str(Path(__file__).with_name('empty_node.py')))
SPEED = 0.5  # m/s
START_PATIENCE = 10.0  # s
STARTS = 4
WARM_UP = 2.5  # s, by when the monitor has found cmd_vel and left tf
SCAN_PERIOD = 0.1  # s
TF_RATE = 50  # Hz
ROWS = {
    'latency_ms': 'scan to alert, median, ms',
    'latency_p99_ms': 'scan to alert, 99th percentile, ms',
    'cpu_percent': 'CPU, % of a core',
    'memory_mb': 'memory, MB',
    'start_s': 'start to first verdict, s',
    'verdicts_per_s': 'verdicts a second',
}


class TimedRobot(Robot):
    """Measures from each scan's publication to the receipt of the verdict with its stamp."""

    def __init__(self, namespace: str) -> None:
        super().__init__(namespace)
        self.latencies: list[float] = []
        self._published: dict[float, float] = {}

    def send(self, sample: Sample) -> None:
        topic, message = self.messages.convert(sample)
        if isinstance(sample, Scan | Cloud):
            self._published[stamp_of(message)] = time.perf_counter()
        self.publish(topic, message)

    def on_alert(self, array: Any) -> None:
        received, published = time.perf_counter(), self._published.get(stamp_of(array))
        if published and ord(array.status[0].level) != Level.STALE:
            self.latencies.append(received - published)


def aisle(sensor: Sensor, seconds: float) -> Scenario:
    """A drive between walls and past pillars, so that every scan has near points."""
    duration = START_PATIENCE + WARM_UP + seconds
    length = SPEED * duration + 10
    pieces = box(complex(length / 2 - 2), complex(length, 2.4))
    for x in range(1, round(length) - 3):
        pieces += disc(complex(x, 0.7 if x % 2 else -0.7), 0.1)
    return scripted(pieces, SPEED, sensor=sensor, duration=duration)


def heavy_load(seconds: float) -> list[Sample]:
    """Two lidars of 3,200 beams at 40 Hz, and 24 sonars at 10 Hz."""
    lidar = Sensor(beams=3200, every=1, noise=0.01)
    front, rear, ring = (
        Simulation(aisle(sensor, seconds)).run().samples()
        for sensor in (lidar, lidar._replace(yaw=math.pi), Sensor(beams=24, cone=0.3))
    )
    half_period = 0.0125
    rear_scans = [
        x._replace(source='scan_rear', time=x.time + half_period, stamp=x.stamp + 1e-6)
        for x in rear
        if isinstance(x, Scan)
    ]
    return in_order([front, rear_scans, [x for x in ring if isinstance(x, Echo)]])


def cloud_load(seconds: float) -> list[Sample]:
    """A 3D lidar of 16 rings and 30,000 points at 10 Hz, half a metre up."""
    samples = Simulation(aisle(Sensor(beams=1875, noise=0.01), seconds)).run().samples()
    slopes = np.tan(np.radians(np.arange(-15, 16, 2)))[:, None]

    def lifted(scan: Scan) -> Cloud:
        ranges = np.minimum(scan.ranges, np.where(slopes < 0, -0.5 / slopes, np.inf))
        angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
        with np.errstate(invalid='ignore'):
            points = np.stack(
                [ranges * np.cos(angles), ranges * np.sin(angles), ranges * slopes], -1
            )
        return Cloud(
            scan.time, 'points', points.reshape(-1, 3).astype('f4'), Mount(z=0.5), scan.stamp
        )

    return [lifted(x) if isinstance(x, Scan) else x for x in samples]


def monitor_for(samples: list[Sample], incident_folder: str = '') -> list[str]:
    """The command for a monitor of these samples' sensors."""
    mounts = {x.source: x.mount for x in samples if isinstance(x, Reading)}
    parameters = {
        'robot_radius': 0.22,
        'incident_folder': incident_folder,
        'scan_topics': [topic for topic in mounts if topic.startswith('scan')] or [''],
        'cloud_topics': [topic for topic in mounts if topic == 'points'] or [''],
        'range_topics': [topic for topic in mounts if topic.startswith('sonar')] or [''],
        'sensor_mounts': [
            f'{frame_of(topic)} {mount.x:.4f} {mount.y:.4f} {mount.z:.4f} 0 0 {mount.yaw:.4f}'
            for topic, mount in mounts.items()
        ],
    }
    return [*MONITOR, *ros_args(parameters)]


@contextmanager
def judging(
    name: str, command: Sequence[str], samples: list[Sample]
) -> Iterator[tuple[Child, TimedRobot, Playback]]:
    """Start a node while the robot drives, and wait for its first verdict."""
    with closing(TimedRobot(name)) as robot:
        playback = Playback(robot, samples)
        robot.advertise('bumper', Bool)
        with Child([*command, '--ros-args', '-r', f'__ns:=/{name}']) as node:
            if not playback.play(START_PATIENCE, until=lambda: robot.latencies):
                sys.exit(f'The {name} node gave no verdict. It printed:\n{node.output}')
            yield node, robot, playback


def time_node(
    name: str, command: Sequence[str], samples: list[Sample], seconds: float
) -> dict[str, float]:
    """Measure a node for `seconds`. Its start is the best of several, as discovery can stall."""
    starts = []
    for _ in range(STARTS):
        with judging(name, command, samples) as (_, _, playback):
            starts.append(time.time() - playback.start)
    with judging(name, command, samples) as (node, robot, playback):
        playback.play(WARM_UP)
        robot.latencies.clear()
        process = psutil.Process(node.process.pid)
        process.cpu_percent()
        playback.play(0.6 * seconds)
        robot.publish('bumper', Bool(data=True))  # which a black box saves as an incident
        playback.play(0.4 * seconds)
        cpu, memory = process.cpu_percent(), process.memory_info().rss
    return {
        'latency_ms': 1e3 * float(np.median(robot.latencies)),
        'latency_p99_ms': 1e3 * float(np.percentile(robot.latencies, 99)),
        'cpu_percent': cpu,
        'memory_mb': memory / 1e6,
        'start_s': min(starts),
        'verdicts_per_s': len(robot.latencies) / seconds,
    }


def time_inference(scenario: Scenario, samples: list[Sample], seconds: float) -> dict[str, float]:
    """The model alone, at the pace of the scans, which leaves the caches cold."""
    monitor = Monitor(scenario.parameters())
    rows = [x.forecast.features for x in map(monitor.update, samples) if x and x.forecast]
    durations = []
    for features in rows[: round(seconds / SCAN_PERIOD)]:
        time.sleep(SCAN_PERIOD)
        started = time.perf_counter()
        monitor.model.outputs([features])
        monitor.model.uncertainty(features)
        durations.append(1e3 * (time.perf_counter() - started))
    return {'median_ms': float(np.median(durations)), 'p99_ms': float(np.percentile(durations, 99))}


def measure(seconds: float) -> dict[str, Any]:
    """Every figure."""
    scenario = aisle(Sensor(beams=720, noise=0.01), seconds)
    samples = Simulation(scenario).run().samples()
    heavy, clouds = heavy_load(seconds), cloud_load(seconds)
    times = np.arange(0.0, scenario.duration, 1 / TF_RATE).tolist()
    with_tf = in_order([samples, [MapFix(time, Pose()) for time in times]])
    with private_ros(), tempfile.TemporaryDirectory() as folder:
        empty = time_node('empty', EMPTY, samples, seconds)
        monitor = time_node('monitor', monitor_for(samples), samples, seconds)
        boxed = time_node('box', monitor_for(samples, folder), with_tf, seconds)
        loaded = time_node('heavy', monitor_for(heavy), heavy, seconds)
        clouded = time_node('cloud', monitor_for(clouds), clouds, seconds)
    return {
        'machine': f'{platform.machine()}, {psutil.cpu_count()} cores',
        'python': platform.python_version(),
        'seconds': seconds,
        'odometry_hz': round(sum(isinstance(x, Odom) for x in samples) / scenario.duration),
        'empty': empty,
        'monitor': monitor,
        'ratios': {key: monitor[key] / empty[key] for key in ROWS},
        'extra_start_s': monitor['start_s'] - empty['start_s'],
        'box': boxed,
        'heavy': loaded,
        'cloud': clouded,
        'inference': time_inference(scenario, samples, seconds),
    }


def main() -> None:
    """Print the table, and write it as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--seconds', type=float, default=30.0, help='of each of the six runs')
    parser.add_argument('--out', type=Path, help='a JSON file to write')
    arguments = parser.parse_args()
    results = measure(arguments.seconds)
    columns = ('empty', 'monitor', 'ratios', 'box', 'heavy', 'cloud')
    print(' ' * 36, *(f'{column:>8}' for column in columns))
    for key, label in ROWS.items():
        print(f'{label:36}', *(f'{results[column][key]:8.2f}' for column in columns))
    print('empty, monitor: 720 beams at 10 Hz. heavy: 2 x 3,200 beams at 40 Hz, and 24 sonars.')
    print('cloud: 30,000 points at 10 Hz. box: the black box, with tf at 50 Hz and one incident.')
    print(f'The monitor starts {results["extra_start_s"]:.2f} s later than the empty node.')
    median, worst = results['inference'].values()
    print(f'Inference at 10 Hz: median {median:.3f} ms, 99th percentile {worst:.3f} ms.')
    if arguments.out:
        write_text(arguments.out, json.dumps(results, indent=2) + '\n')


if __name__ == '__main__':
    main()
