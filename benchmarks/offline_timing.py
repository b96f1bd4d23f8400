"""Times the commands and the Python API. Run it on a quiet machine."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice, takewhile
from pathlib import Path

import psutil

from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Plan, Sample
from navrisk_monitor.core.stream import play
from navrisk_monitor.files import write_text
from navrisk_monitor.sim import scenes, specs, worlds
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.episode import delayed
from navrisk_monitor.sim.scenarios import Mix, draw
from navrisk_monitor.sim.simulation import Simulation

NAVRISK = (sys.executable, '-m', 'navrisk_monitor')
RADIUS = ('-p', 'robot_radius:=0.22')
DECODING = """
import pathlib, sys
from rosbags.highlevel import AnyReader
with AnyReader([pathlib.Path(sys.argv[1])]) as bag:
    for connection, _, data in bag.messages():
        bag.deserialize(data, connection.msgtype)
"""
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURING = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
API = 'import sys; from navrisk_monitor import api; api.{}(sys.argv[1], robot_radius=0.22)'
ARRAYS = """
import pathlib, sys
from rosbags.highlevel import AnyReader
from navrisk_monitor.api import ArrayMonitor
from navrisk_monitor.sensing.messages import odom_of
monitor = ArrayMonitor(robot_radius=0.22)
with AnyReader([pathlib.Path(sys.argv[1])]) as bag:
    for connection, stamp, data in bag.messages():
        x, time = bag.deserialize(data, connection.msgtype), (stamp - bag.start_time) / 1e9
        if connection.topic == '/scan':
            monitor.scan(time, x.ranges, x.angle_min, x.angle_increment, x.range_min, x.range_max)
        elif connection.topic == '/odom':
            _, (place, yaw), velocity, _ = odom_of(x, time)
            monitor.odometry(time, place.real, place.imag, yaw, *velocity)
        elif connection.topic == '/cmd_vel':
            monitor.command(time, x.linear.x, x.angular.z)
"""
BLOCK = 10_000  # scans
PARTS = 'simulation', 'cores', 'verbs', 'replay', 'endurance'


def driving(first_seed: int = 0) -> Iterator[Sample]:
    """Mission after mission in furnished rooms: 360 beams at 10 Hz, odometry at 20 Hz, cmd_vel."""
    mix, start = Mix({'dynamic_window': 1.0}, ((worlds.rooms, 1.0),), sonar=0.0), 0.0
    rig = {'robot': specs.Robot(), 'sensor': specs.Sensor(noise=0.01), 'publishes_command': True}
    for seed in count(first_seed):
        episode = Simulation(draw(seed, mix)._replace(**rig)).run()
        yield from (delayed(x, start) for x in episode.samples() if not isinstance(x, Plan))
        start += episode.duration


def bag_of(folder: Path, seconds: float, first_seed: int = 0) -> Path:
    """A bag of that length."""
    path = folder / f'{seconds:g}_{first_seed}'
    if not path.exists():
        write_bag(path, takewhile(lambda x: x.time < seconds, driving(first_seed)))
    return path


def timed(*command: object) -> tuple[float, float]:
    """A command's seconds, and its greatest memory in MB."""
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, '-c', MEASURING, *map(str, command)])
    return time.perf_counter() - start, int(peak) / 1e3


def replay(folder: Path, hours: float) -> dict[str, float]:
    """With the report, beside rosbags' decoding of the same messages."""
    figures = {}
    for name, seconds in {'1 min': 60, '1 h': 3600, f'{hours:g} h': 3600 * hours}.items():
        bag = bag_of(folder, seconds)
        took, memory = timed(*NAVRISK, 'replay', bag, *RADIUS, '--out', folder / 'out')
        figures |= {
            f'replay of {name}, s': took,
            f'replay of {name}, times decoding': took
            / timed(sys.executable, '-c', DECODING, bag)[0],
            f'replay of {name}, MB': memory,
            f'report of {name}, MB': (folder / 'out/report.html').stat().st_size / 1e6,
        }
    return figures


def verbs(folder: Path) -> dict[str, float]:
    """Each way to read a bag, on one core and on other missions than those of `replay`."""
    figures = {}
    for minutes in (1, 15):
        bag, out = bag_of(folder, 60 * minutes, 10**6), folder / f'verbs_{minutes}'
        out.mkdir()

        def verb(name: str, *options: object, bag: Path = bag) -> tuple[object, ...]:
            return *NAVRISK, name, bag, *RADIUS, *options

        commands = {
            'replay': verb('replay', '--out', out / 'replay'),
            'replay --alerts-bag': verb('replay', '--out', out / 'alerts', '--alerts-bag'),
            'review': verb('review', '--out', out / 'review'),
            'inspect': verb('inspect', '--out', out / 'robot.yaml'),
            'calibrate': verb('calibrate', '--budget', 6, '--out', out / 'fitted.yaml', '-j', 1),
            'certify': verb('certify'),
            'api.replay': (sys.executable, '-c', API.format('replay'), bag),
            'api.review': (sys.executable, '-c', API.format('review'), bag),
            'api.ArrayMonitor': (sys.executable, '-c', ARRAYS, bag),
        }
        figures |= {f'{name} of {minutes} min, s': timed(*x)[0] for name, x in commands.items()}
    return figures


def two_cores(folder: Path) -> dict[str, float]:
    """How much faster each command is on two cores than on one."""
    commands = {
        'replay': ['replay', *[bag_of(folder, 600)] * 8, *RADIUS, '--out', folder / 'out'],
        'simulate': ['simulate', '-n', 4000],
        'benchmark': ['benchmark', '--suites', 'b', '--scale', 0.3],
        'train': ['train', '-n', 2000, '--budget', 200, '--out', folder / 'model.onnx'],
    }
    figures = {}
    for name, words in commands.items():
        one, two = (timed(*NAVRISK, *words, '-j', jobs)[0] for jobs in (1, 2))
        figures |= {f'{name} on one core, s': one, f'{name} on two cores, times faster': one / two}
    return figures


def simulation() -> dict[str, float]:
    """The training mix, with every lidar at 180 beams and 10 Hz."""
    Simulation(scenes.parked()).run()
    scenarios = [draw(seed, Mix(sonar=0.0)) for seed in range(300)]
    scenarios = [x._replace(sensor=x.sensor._replace(beams=180, every=4)) for x in scenarios]
    start = time.perf_counter()
    steps = sum(len(Simulation(x).run().steps) for x in scenarios)
    return {'simulator, steps a second': steps / (time.perf_counter() - start)}


def endurance(scans: int) -> dict[str, float]:
    """One monitor, fed the same drive again and again on a clock that runs on."""
    drive = list(takewhile(lambda x: x.time < BLOCK / 10, driving()))
    laps = (delayed(x, shift) for shift in count(0.0, BLOCK / 10) for x in drive)
    verdicts, blocks = play(Monitor(scenes.parked().parameters()), laps), []
    for _ in range(max(scans // BLOCK, 2)):
        start = time.process_time()
        sum(1 for _ in islice(verdicts, BLOCK))
        blocks.append((time.process_time() - start, psutil.Process().memory_info().rss / 1e6))
    return {
        'first 10,000 scans, us each': 1e6 * blocks[0][0] / BLOCK,
        'last 10,000 scans, times the first': blocks[-1][0] / blocks[0][0],
        'memory gained between them, MB': blocks[-1][1] - blocks[0][1],
    }


def main() -> None:
    """Print each figure, and write them as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--hours', type=float, default=10.0, help='of the longest bag')
    parser.add_argument('--scans', type=int, default=10**6, help='through one monitor')
    parser.add_argument('--only', nargs='+', choices=PARTS, default=PARTS, help='parts to run')
    parser.add_argument('--out', type=Path, help='a JSON file to write')
    arguments, figures = parser.parse_args(), {}
    os.environ['OPENBLAS_NUM_THREADS'] = '1'  # so that one core means one
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            'simulation': simulation,
            'cores': lambda: two_cores(Path(folder)),
            'verbs': lambda: verbs(Path(folder)),
            'replay': lambda: replay(Path(folder), arguments.hours),
            'endurance': lambda: endurance(arguments.scans),
        }
        for part in arguments.only:
            for name, value in parts[part]().items():
                figures[name] = value
                print(f'{name:44}{value:10.2f}', flush=True)
    if arguments.out:
        write_text(arguments.out, json.dumps(figures, indent=2) + '\n')


if __name__ == '__main__':
    main()
