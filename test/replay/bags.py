"""Bags of every format, written from simulated drives."""

import csv
import functools
import json
from contextlib import contextmanager

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores

from navrisk_monitor.bags.decoding import standard_types
from navrisk_monitor.bags.writer import message_factory, typestore
from navrisk_monitor.cli.main import main
from navrisk_monitor.core.samples import Reading
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.messages import Messages
from navrisk_monitor.sim.scenarios import Mix, draw
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Robot, Sensor

EPOCH = 1_700_000_000
RADIUS = ('-p', 'robot_radius:=0.22')


@functools.cache
def crash(**sensor):
    sensor = Sensor(**{'noise': 0.005, 'offset': 0.1, 'yaw': 1.0, **sensor})
    return Simulation(scenes.wall_ahead(3.0, sensor=sensor)).run()


@functools.cache
def tour():
    """Through furnished rooms, with turns."""
    mix = Mix({'wanderer': 1.0}, sonar=0.0)
    scenario = next(x for x in (draw(seed, mix) for seed in range(99)) if x.world == 'rooms')
    driver = scenario.driver._replace(speed=0.3, size=0.22, stall_rate=0.0, foresight=2.0)
    sensor = Sensor(noise=0.005, offset=0.1, yaw=2.0)
    quiet = scenario._replace(robot=Robot(), movers=scenario.movers[:0], padding=0.0, duration=40.0)
    return Simulation(quiet._replace(driver=driver, sensor=sensor)).run()


def messages_of(kind='mcap'):
    if kind != 'ros1':
        humble = kind == 'humble'
        return Messages(message_factory(Stores.ROS2_HUMBLE if humble else Stores.ROS2_JAZZY), EPOCH)
    classes = standard_types('ros1').types
    return Messages(lambda name, /, **fields: classes[name](**fields), EPOCH)


def records(samples, kind='mcap', tf=True, prefix=''):
    """(topic, time, message) of each sample, after the mountings."""
    messages = messages_of(kind)
    mounts = {x.source: x.mount for x in samples if isinstance(x, Reading)}
    start = samples[0].time
    rows = [('tf_static', start, messages.mounts(start, mounts))] if tf else []
    for sample in samples:
        topic, message = messages.convert(sample)
        rows.append((topic, sample.time, message))
    return [(prefix + topic, time, message) for topic, time, message in rows]


def extra(topic, times, name, **fields):
    return [(topic, time, message_factory()(name, **fields)) for time in times]


@contextmanager
def _writer(path, kind, compression):
    if kind == 'ros1':
        writer, types = rosbag1.Writer(path), standard_types('ros1')
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        plugin = rosbag2.StoragePlugin['MCAP' if kind == 'mcap' else 'SQLITE3']
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        types = typestore(Stores.ROS2_HUMBLE if kind == 'humble' else Stores.ROS2_JAZZY)
        if compression:
            modes = rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            writer.set_compression(*modes)
    with writer:
        yield writer, types


def write(path, rows, kind='mcap', compression=None, sort=True):
    connections = {}
    with _writer(path, kind, compression) as (writer, types):
        serialize = types.serialize_ros1 if kind == 'ros1' else types.serialize_cdr
        for topic, time, message in sorted(rows, key=lambda row: row[1]) if sort else rows:
            name = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(f'/{topic}', name, typestore=types)
            writer.write(
                connections[topic], EPOCH * 10**9 + round(time * 1e9), serialize(message, name)
            )
    return path


def replayed(bag, *options, out=None):
    """One bag's entry in summary.json, and the rows of its timeline."""
    out = out or bag.with_name(f'{bag.name}-out')
    main(['replay', str(bag), *map(str, options), '--out', str(out)])
    (entry,) = json.loads((out / 'summary.json').read_text())['bags']
    if entry['error']:
        return entry, []
    with (out / entry['timeline']).open(newline='') as file:
        return entry, list(csv.DictReader(file))


def risks(rows):
    return np.array([float(row['risk']) for row in rows])


def levels(rows, start=0.5, end=np.inf):
    return {row['level'] for row in rows if start <= float(row['time']) < end}
