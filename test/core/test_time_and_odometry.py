"""Odometry, clocks and silences as real robots have them."""

import math

import numpy as np
import pytest
from drives import BIG_ROOM, Drive, first, first_alarm, judge, judge_in_this_order, levels, model

from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Pose, Velocity
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.worlds import box

CORRIDOR = box(0j, 60 + 1.2j)


def alarm_time(verdicts):
    return pytest.approx(first_alarm(verdicts).time, abs=0.11)


def test_it_is_stale_from_the_start_and_names_what_is_missing():
    drive = Drive(seconds=2)
    nothing = Monitor(Parameters(robot_radius=0.2), model()).tick(0.0).verdict
    assert (nothing.level, nothing.reason) == (Level.STALE, Reason.NO_SENSOR)
    no_scan, no_odometry = judge(drive.odometry()), judge(drive.scans())
    assert levels(no_scan, 0) == levels(no_odometry, 0) == {Level.STALE}
    assert len(no_scan) >= 4 and 'scan_topics' in no_scan[-1].message
    assert len(no_odometry) >= 4 and 'odom_topic' in no_odometry[-1].message


@pytest.mark.parametrize(
    ('stream', 'reason'), [(0, Reason.ODOMETRY_SILENT), (1, Reason.SENSOR_SILENT)]
)
def test_an_input_that_pauses_is_stale_in_time_and_recovers(stream, reason):
    drive = Drive(CORRIDOR, 0.2, seconds=50)
    streams = [drive.odometry(), drive.scans(noise=0.005)]
    streams[stream] = [x for x in streams[stream] if not 2 < x.time < 46]
    verdicts = judge(*streams)
    assert first(verdicts, Level.STALE).time < 2.81
    assert {x.reason for x in verdicts if 2.81 < x.time < 46} == {reason}
    assert levels(verdicts, start=46.3) == {Level.OK}


def test_a_lidar_switched_off_on_the_dock_has_a_reason_of_its_own():
    drive = Drive(linear=0, seconds=3)
    assert judge(drive.odometry(), drive.scans()[:10])[-1].reason is Reason.SENSOR_OFF_PARKED


def test_speed_comes_from_the_poses_when_the_twist_stays_zero():
    drive = Drive()
    odometry = [x._replace(velocity=Velocity()) for x in drive.odometry()]
    assert first_alarm(judge(odometry, drive.scans())).time == alarm_time(drive.verdicts())


def test_speed_comes_from_the_twist_when_the_pose_stays_put():
    drive = Drive()
    odometry = [x._replace(pose=Pose()) for x in drive.odometry()]
    assert first_alarm(judge(odometry, drive.scans())).time == alarm_time(drive.verdicts())


@pytest.mark.parametrize(
    'glitch',
    [
        lambda x: x._replace(velocity=Velocity(0.5, 125.0)),
        lambda x: x._replace(velocity=Velocity(complex(math.nan), math.inf)),
        lambda x: x._replace(pose=Pose(complex(math.nan), math.nan)),
        lambda x: x._replace(pose=Pose(1.9e32j, 1.0)),
        lambda x: x._replace(pose=Pose(x.pose.position + 0.3j, 0.6)),
    ],
)
def test_an_odometry_glitch_raises_no_alarm(glitch):
    drive = Drive(CORRIDOR)
    odometry = [glitch(x) if i % 17 == 16 else x for i, x in enumerate(drive.odometry())]
    assert levels(judge(odometry, drive.scans(noise=0.005))) == {Level.OK}


def test_a_pose_jump_changes_nothing():
    drive, jump = Drive(), Pose(7 + 2j, 2.0)
    odometry = [x._replace(pose=jump.then(x.pose)) if x.time > 3 else x for x in drive.odometry()]
    risks = [x.risk for x in judge(odometry, drive.scans())][3:]
    assert risks == pytest.approx([x.risk for x in drive.verdicts()][3:], abs=0.01)


def test_odometry_that_is_all_nan_is_stale():
    drive = Drive(BIG_ROOM, seconds=3)
    lost = Pose(complex(math.nan))
    odometry = [x._replace(pose=lost) if x.time > 1 else x for x in drive.odometry()]
    assert {x.reason for x in judge(odometry, drive.scans()) if x.time > 1.85} == {
        Reason.ODOMETRY_SILENT
    }


@pytest.mark.parametrize(
    'stamp', [lambda t: 0.0, lambda t: 5.0, math.floor, lambda t: t // 0.1 / 10]
)
def test_zero_and_repeated_stamps_are_borne(stamp):
    drive = Drive()
    streams = [
        [x._replace(stamp=stamp(x.stamp)) for x in s] for s in (drive.odometry(), drive.scans())
    ]
    verdicts = judge(*streams)
    assert Level.STALE not in levels(verdicts)
    assert first_alarm(verdicts).time == pytest.approx(first_alarm(drive.verdicts()).time, abs=0.3)


def test_a_slow_simulator_is_judged_by_its_own_clock():
    drive = Drive()
    streams = [[x._replace(time=2 * x.time) for x in s] for s in (drive.odometry(), drive.scans())]
    assert first_alarm(judge(*streams)).time / 2 == alarm_time(drive.verdicts())


@pytest.mark.parametrize('clock_too', [False, True])
def test_a_looped_bag_restarts_the_window(clock_too):
    drive = Drive()
    lap = in_order([drive.odometry(), drive.scans()])
    monitor = Monitor(Parameters(robot_radius=0.22), model())
    first_lap = [y.verdict for x in lap if (y := monitor.update(x))]
    shift = 0 if clock_too else drive.seconds
    second = [y.verdict for x in lap if (y := monitor.update(x._replace(time=x.time + shift)))]
    assert [x.risk for x in second][-45:] == pytest.approx(
        [x.risk for x in first_lap][-45:], abs=1e-3
    )
    assert first_lap[-1].level is Level.ERROR and Level.ERROR not in levels(second, 0, shift + 3)


def test_wifi_that_holds_everything_for_a_moment_changes_little():
    drive = Drive()
    samples = in_order([drive.odometry(), drive.scans()])
    held = [
        x._replace(time=2.6 + 1e-4 * i) if 2 < x.time < 2.61 else x for i, x in enumerate(samples)
    ]
    verdicts, smooth = judge_in_this_order(held), drive.verdicts()
    assert Level.STALE not in levels(verdicts)
    assert levels(verdicts, end=3) == {Level.OK}
    late = [np.array([x.risk for x in run if x.time > 2.7]) for run in (verdicts, smooth)]
    assert late[0] == pytest.approx(late[1], abs=0.05)


def test_a_scan_that_arrives_late_is_placed_where_it_was_taken():
    drive = Drive()
    late = [x._replace(time=x.time + 0.2) for x in drive.scans()]
    alarm = first_alarm(judge(drive.odometry(), late))
    assert alarm.threat_distance == pytest.approx(2.78 - 0.5 * alarm.time, abs=0.02)
