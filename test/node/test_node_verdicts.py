"""What the node publishes as its inputs come, break and go."""

import math
import signal

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from node_rig import READY, driving, parked
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Float32

from navrisk_monitor.core.samples import Echo, Odom, Scan
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sensing.messages import stamp_of


def test_stale_with_the_cause_until_it_can_judge_and_whenever_an_input_stops(rig):
    risks, stops = rig.listen(Float32, 'navrisk/risk'), rig.listen(Bool, 'navrisk/stop')
    health = rig.health()
    rig.start()
    assert 'scan' in rig.stale('no_sensor').message
    rig.until(lambda: risks and stops and health().level == Level.STALE)
    assert math.isnan(risks[-1].data)
    assert stops[-1].data

    rig.play(driving())
    rig.send_only(lambda sample: isinstance(sample, Scan))
    assert 'odom' in rig.stale('no_odometry').message

    rig.send_only(lambda sample: True)
    alert = rig.ok()
    assert (alert.name, alert.hardware_id) == ('navrisk', rig.namespace[1:])
    rig.until(
        lambda: 0 <= risks[-1].data < 0.5 and not stops[-1].data and health().level == Level.OK
    )

    for silent, reason in ((Scan, 'sensor_silent'), (Odom, 'odometry_silent')):
        rig.send_only(lambda sample, silent=silent: not isinstance(sample, silent))
        rig.stale(reason)
        rig.send_only(lambda sample: True)
        rig.ok()


def test_lidar_off_on_the_dock_is_stale_but_healthy(rig):
    rig.start()
    rig.play(parked())
    rig.ok()
    rig.send_only(lambda sample: not isinstance(sample, Scan))
    rig.stale('sensor_off_parked')
    health = rig.health()
    rig.until(lambda: 'is off' in rig.node.output and health().level == Level.OK)
    assert '[INFO]' in next(line for line in rig.node.output.splitlines() if 'is off' in line)


def test_best_effort_publishers_with_a_wrong_clock_get_alerts_stamped_as_their_scans(rig):
    rig.robot.advertise('scan', LaserScan, qos_profile_sensor_data)
    rig.robot.advertise('odom', Odometry, qos_profile_sensor_data)
    rig.start()
    rig.play(parked())
    stamps = []

    def send(sample):
        topic, message = rig.robot.messages.convert(sample)
        if topic == 'scan':
            message.header.stamp.sec -= 3 * 86400
            stamps.append(stamp_of(message))
        rig.robot.publish(topic, message)

    rig.playback.send = send
    rig.ok(lambda alert: alert.stamp in stamps)


def test_sonar_alone(rig):
    samples = parked(beams=16, cone=0.4)
    topics = sorted({x.source for x in samples if isinstance(x, Echo)})
    rig.latch_mounts(samples)
    rig.start({'robot_radius': 0.22, 'scan_topics': [''], 'range_topics': topics})
    rig.play(samples)
    rig.ok(lambda alert: 'sonar' not in alert.message)
    rig.send_only(lambda sample: not isinstance(sample, Echo))
    assert 'sonar' in rig.alert(Level.STALE).message


def test_goes_on_and_says_so_when_one_of_two_lidars_dies(rig):
    mounts = [*READY['sensor_mounts'], 'scan_rear_link 0 0 0']
    rig.start(READY | {'scan_topics': ['scan', 'scan_rear'], 'sensor_mounts': mounts})
    health = rig.health()
    rig.play(parked())

    def send_twice(sample):
        rig.robot.send(sample)
        if isinstance(sample, Scan):
            rig.robot.send(sample._replace(source='scan_rear'))

    rig.playback.send = send_twice
    rig.ok(lambda alert: 'scan_rear' not in alert.message)
    rig.playback.send = rig.robot.send
    rig.ok(lambda alert: 'scan_rear' in alert.message)
    rig.until(lambda: health().level == Level.WARN)


def test_unusable_scans_give_stale_and_never_end_the_node(rig):
    rig.start()
    rig.play(parked())
    for damage in (
        {'ranges': np.empty(0)},
        {'ranges': np.full(360, np.nan)},
        {'angle_increment': math.nan},
        {'ranges': np.ones(200_000)},
    ):
        rig.playback.send = rig.robot.send
        rig.ok()
        rig.playback.send = lambda sample, damage=damage: rig.robot.send(
            sample._replace(**damage) if isinstance(sample, Scan) else sample
        )
        assert 'scan' in rig.alert(Level.STALE).message
    assert rig.node.stop() == 0


def test_a_node_that_fell_behind_skips_to_the_newest_scan(rig):
    rig.start(READY | {'sensor_timeout': 10, 'odom_timeout': 10})
    rig.play(parked())
    stamp = rig.ok().stamp
    rig.playback = None
    scan = next(sample for sample in parked() if isinstance(sample, Scan))
    backlog = [stamp + 1 + index / 100 for index in range(60)]
    rig.node.process.send_signal(signal.SIGSTOP)
    for moment in backlog:
        rig.robot.send(scan._replace(stamp=moment))
    rig.node.process.send_signal(signal.SIGCONT)
    rig.play(scan._replace(time=step / 10, stamp=100.0) for step in range(1, 300))
    rig.alert(where=lambda alert: alert.stamp > backlog[-1] + 50)
    assert sum(0.99 < alert.stamp - stamp < 2 for alert in rig.robot.alerts) < len(backlog) / 2


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly(rig, number):
    rig.start()
    rig.alert()
    rig.node.process.send_signal(number)
    assert rig.node.process.wait(30) == 0
    assert 'Traceback' not in rig.node.output
