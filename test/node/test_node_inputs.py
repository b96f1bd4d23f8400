"""How the node finds tf, the footprint, commands, plans and the clock."""

import itertools
import os

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from node_rig import LONG, READY, parked
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from visualization_msgs.msg import MarkerArray

from navrisk_monitor.core.samples import Cloud, Echo, Mount, Odom, Plan, Scan
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.node.paths import read_path
from navrisk_monitor.sensing.messages import path_of, stamp_of
from navrisk_monitor.sim.messages import Messages, frame_of, installed_message
from navrisk_monitor.sim.scenes import corridor
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Sensor
from navrisk_monitor.sim.traffic import mover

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


def test_a_cloud_is_judged(rig):
    def as_cloud(scan):
        angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
        flat = np.c_[scan.ranges * np.cos(angles), scan.ranges * np.sin(angles), 0 * angles]
        points = np.concatenate([flat, flat * (0.5, 0.5, 0) - (0, 0, 0.3)])
        return Cloud(scan.time, 'points', points.astype('f4'), Mount(z=0.3), scan.stamp)

    samples = [as_cloud(x) if isinstance(x, Scan) else x for x in parked()]
    rig.latch_mounts(samples)
    rig.start(SIZE_ONLY | {'scan_topics': [''], 'cloud_topics': ['points']})
    rig.play(samples)
    assert float(rig.ok().values['threat_distance']) == pytest.approx(0.5, abs=0.02)


def test_sonars_on_one_topic_are_all_heard(rig):
    samples = parked(beams=12, cone=0.5, yaw=0.26)
    rig.latch_mounts(samples)
    rig.start(SIZE_ONLY | {'scan_topics': [''], 'range_topics': ['sonars']})
    rig.play(
        x._replace(source='sonars', frame=frame_of(x.source)) if isinstance(x, Echo) else x
        for x in samples
    )
    rig.ok(lambda alert: abs(float(alert.values['threat_distance']) - 0.5) < 0.02)
    rig.send_only(lambda x: not (isinstance(x, Echo) and x.frame == 'sonar_7_link'))
    rig.ok(lambda alert: 'No usable data on sonars (sonar_7_link):' in alert.message)


def test_a_mover_is_shown_with_its_speed(rig):
    arrays = rig.listen(MarkerArray, 'navrisk/markers')
    rig.start()
    rig.until(lambda: arrays)
    leader = mover(1.2 + 0j, 1 + 0j, 0.4, half=0.2, wander=0.0, rest_rate=0.0)
    scenario = corridor(3.0, 0.4, duration=LONG, movers=leader, sensor=Sensor(noise=0.005))
    rig.play(Simulation(scenario).run().samples())
    rig.ok(lambda alert: abs(float(alert.values['threat_speed']) - 0.4) < 0.08)
    rig.until(lambda: any(x.ns == 'tracks' and x.points for x in arrays[-1].markers))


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


@pytest.mark.parametrize('topic', ['plan', 'controller_server/transformed_global_plan'])
def test_health_lists_the_inputs_in_use_and_the_size_from_nav2s_own_file(rig, tmp_path, topic):
    (tmp_path / 'nav2_params.yaml').write_text(
        '/**:\n  ros__parameters:\n    bond_heartbeat_period: 0.1\n'
        'local_costmap:\n  local_costmap:\n    ros__parameters:\n'
        '      footprint: "[[.3,.2],[.3,-.2],[-.3,-.2],[-.3,.2]]"\n'
    )
    health, mounts = rig.health(), {'sensor_mounts': READY['sensor_mounts']}
    rig.start(mounts, '--params-file', str(tmp_path / 'nav2_params.yaml'))
    rig.play(parked())
    assert float(rig.ok().values['threat_distance']) == pytest.approx(0.72 - 0.3, abs=0.02)
    path = rig.robot.messages.path(Plan(0.0, np.linspace(0, -1, 9) + 0j))
    rig.until(lambda: rig.robot.publish(topic, path) or health().values.get('plan') == topic)
    expected = {'sensors': 'scan', 'odometry': 'odom', 'command': 'none', 'acting': 'none'}
    assert health().values.items() >= (expected | {'size_from': 'fallback_size'}).items()
    assert health().level is Level.OK
