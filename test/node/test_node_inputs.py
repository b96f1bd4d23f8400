"""How the node finds tf, the footprint, commands, plans and the clock."""

import itertools
import os

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from node_rig import READY, parked
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock

from navrisk_monitor.core.samples import Odom, Plan, Scan
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.node.paths import read_path
from navrisk_monitor.sensing.messages import path_of, stamp_of
from navrisk_monitor.sim.messages import Messages, installed_message

SIZE_ONLY = {'robot_radius': 0.22}


def test_standard_robot_needs_no_parameter(rig):
    rig.latch_mounts(parked())
    rig.start({})
    rig.play(parked())
    assert 'robot_radius' in rig.ok().message
    topic, circle = 'local_costmap/published_footprint', np.exp(2j * np.pi * np.arange(16) / 16)

    def send(sample):
        rig.robot.send(sample)
        if isinstance(sample, Odom):
            corners = sample.pose.outward(0.23 * circle)
            rig.robot.publish(topic, rig.robot.messages.footprint(sample.time, corners))

    rig.playback.send = send
    rig.ok(lambda alert: 'robot_radius' not in alert.message)
    assert rig.subscribers(topic)  # it may change


def test_a_mounting_may_come_on_tf_and_is_followed_there(rig):
    rig.start(SIZE_ONLY)
    rig.play(parked())
    assert 'scan_link' in rig.stale('no_mounting').message
    messages = rig.robot.messages

    def send(sample):
        rig.robot.send(sample)
        if isinstance(sample, Scan):
            rig.robot.publish('tf', messages.mounts(sample.time, {'scan': sample.mount}))

    rig.playback.send = send
    rig.ok()
    rig.playback.play(0.5)
    assert rig.subscribers('tf')


def test_tf_is_left_while_it_is_of_no_use_and_rejoined_for_odometry(rig):
    rig.latch_mounts(parked())
    rig.start(SIZE_ONLY)
    rig.play(parked())
    rig.ok()
    rig.until(lambda: not rig.subscribers('tf'))
    messages = rig.robot.messages
    rig.playback.send = lambda sample: (
        rig.robot.publish('tf', messages.odometry_transform(sample))
        if isinstance(sample, Odom)
        else rig.robot.send(sample)
    )
    rig.until(lambda: rig.subscribers('tf'))
    rig.ok()


@pytest.mark.parametrize(
    ('rule', 'topic'),
    [('/tf_static:=elsewhere', 'elsewhere'), ('tf_static:=/tf_static', '/tf_static')],
)
def test_tf_can_be_remapped(rig, rule, topic):
    rig.latch_mounts(parked(), topic)
    rig.start(SIZE_ONLY, '-r', rule)
    rig.play(parked())
    assert rig.ok().values['reason'] == 'clear'


def test_two_monitors_do_not_mix(new_rig):
    placed, unplaced = new_rig(), new_rig()
    placed.latch_mounts(parked())
    placed.latch_mounts(parked(), '/tf_static')
    for rig in (placed, unplaced):
        rig.start(SIZE_ONLY, '-r', '/tf:=tf', '-r', '/tf_static:=tf_static')
    placed.play(parked())
    placed.ok()
    unplaced.play(parked())
    unplaced.stale('no_mounting')
    assert {alert.level for alert in unplaced.robot.alerts} == {Level.STALE}
    for rig in (placed, unplaced):
        assert {alert.hardware_id for alert in rig.robot.alerts} == {rig.namespace[1:]}


def test_works_without_tf2_msgs_and_says_so(rig, tmp_path):
    (tmp_path / 'tf2_msgs.py').write_text('raise ModuleNotFoundError(name="tf2_msgs")')
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get('PYTHONPATH')]))
    rig.start(environment=os.environ | {'PYTHONPATH': path})
    rig.play(parked())
    rig.ok()
    assert 'tf2_msgs is not installed' in rig.node.output


def test_cmd_vel_is_heard_in_either_type_whenever_it_appears(rig):
    rig.start()
    rig.play(parked())
    rig.ok()
    forward = Twist(linear=Vector3(x=0.3))
    # A silent lidar is the quiet kind of STALE only while the robot is not told to move.
    for command in (forward, TwistStamped(twist=forward)):
        rig.send_only(lambda sample: isinstance(sample, Odom))
        rig.stale('sensor_off_parked')

        def send(sample, command=command):
            if isinstance(sample, Odom):
                rig.robot.send(sample)
                rig.robot.publish('cmd_vel', command)

        rig.playback.send = send
        assert 'scan' in rig.stale('sensor_silent').message
        rig.robot.withdraw('cmd_vel')


def test_a_plan_in_the_map_frame_brings_the_node_back_to_tf(rig):
    rig.start()
    rig.play(parked())
    rig.ok()
    rig.until(lambda: not rig.subscribers('tf'))
    in_map = Messages(installed_message, odom_frame='map')

    def send(sample):
        rig.robot.send(sample)
        if isinstance(sample, Scan):
            rig.robot.publish(*in_map.convert(Plan(sample.time, np.arange(5) * 0.1j)))

    rig.playback.send = send
    rig.until(lambda: rig.subscribers('tf'))
    assert 'dropped' not in rig.node.output


@pytest.mark.parametrize('count', [0, 1, 30])
@pytest.mark.parametrize('frame', ['', 'map', 'odom', 'robot_1/odom'])
def test_a_path_is_read_from_its_bytes(frame, count):
    points = np.arange(count) * (0.1 - 0.3j) + 2
    message = Messages(installed_message, odom_frame=frame).path(Plan(12.5, points))
    for index, pose in enumerate(message.poses):
        pose.header = type(pose.header)(frame_id='x' * index)
    path = read_path(serialize_message(message))
    assert (path.header.frame_id, stamp_of(path)) == (frame, 12.5)
    np.testing.assert_array_equal(path_of(path), points)


def test_simulated_time_that_is_absent_stops_and_jumps_back(rig):
    rig.latch_mounts(parked())
    rig.start(SIZE_ONLY | {'use_sim_time': True})
    rig.play(parked())
    assert '/clock' in rig.stale('clock_stopped').message
    for first in (1000.0, 5.0):
        steps = itertools.count()

        def send(sample, first=first, steps=steps):
            if isinstance(sample, Odom):
                now = first + 0.05 * next(steps)
                rig.robot.publish('/clock', Clock(clock=rig.robot.messages.header(now, '').stamp))
            rig.robot.send(sample)

        rig.playback.send = send
        rig.ok()
        rig.playback.send = rig.robot.send
        assert first <= rig.stale('clock_stopped').stamp < first + 120


def test_no_verdict_is_given_before_the_simulated_clock_runs(rig):
    rig.start(READY | {'use_sim_time': True})
    rig.play(parked())
    rig.until(lambda: len(rig.robot.alerts) >= 10)
    assert {alert.values['reason'] for alert in rig.robot.alerts} == {'clock_stopped'}
