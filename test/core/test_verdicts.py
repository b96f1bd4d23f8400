"""What the monitor says of drives whose outcome is plain."""

import itertools
import math

import numpy as np
import pytest
from drives import (
    BIG_ROOM,
    BOX,
    CONTACT,
    ROOM,
    Drive,
    first,
    first_alarm,
    judge,
    levels,
    model,
    sonars,
)

from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Command, Mount, Plan, Velocity
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import Level, Reason, level_of
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.worlds import box, disc, wall

RING = np.arange(12) * math.tau / 12


def commands(drive, velocity=None):
    return [Command(t, velocity or drive.velocity) for t in drive.times(10, 0.02)]


@pytest.mark.parametrize('commanded', [False, True])
@pytest.mark.parametrize('noise', [0.0, 0.01])
@pytest.mark.parametrize('world', [ROOM, wall(3 - 9j, 3 + 9j), wall(3.01 - 9j, 3.08 + 9j)])
def test_a_wall_gets_an_alarm_and_then_an_error_in_time(world, noise, commanded):
    drive = Drive(world)
    verdicts = judge(drive.odometry(), drive.scans(noise=noise), commands(drive) * commanded)
    assert levels(verdicts, end=CONTACT - 4.0) == {Level.OK}
    assert levels(verdicts, start=CONTACT - 1.05) == {Level.WARN, Level.ERROR}
    assert levels(verdicts, start=CONTACT - 0.55) == {Level.ERROR}


def test_the_alert_says_where_the_threat_is():
    alarm = first_alarm(Drive().verdicts())
    assert alarm.threat_distance == pytest.approx(0.5 * (CONTACT - alarm.time), abs=0.02)
    assert abs(alarm.threat_bearing) < 0.1
    assert f'{alarm.threat_distance:.2f} m away to the front' in alarm.message


def test_levels_follow_the_risk_and_do_not_flicker():
    drive = Drive()
    verdicts = judge(drive.odometry(), drive.scans(noise=0.02))
    judged = [x for x in verdicts if x.level is not Level.STALE]
    assert all(x.level is level_of(x.risk) and 0 <= x.risk <= 1 for x in judged)
    assert [level for level, _ in itertools.groupby(x.level for x in judged)] == list(Level)[:3]


@pytest.mark.parametrize('scenario', [scenes.corridor(), scenes.parked(), scenes.parked(0.01)])
def test_a_corridor_and_a_parking_place_are_ok(scenario):
    samples = Simulation(scenario).run().samples()
    verdicts = [x.verdict for x in play(Monitor(scenario.parameters(), model()), samples)]
    assert levels(verdicts) == {Level.OK}


@pytest.mark.parametrize('gap', [0.02, 0.08])
@pytest.mark.parametrize('linear', [0.1, 0.3, -0.2])
def test_driving_away_from_something_close_is_ok(gap, linear):
    behind = -math.copysign(0.22 + gap, linear)
    drive = Drive(wall(behind - 3j, behind + 3j), linear, seconds=3)
    assert levels(drive.verdicts()) == {Level.OK}


@pytest.mark.parametrize('linear', [-0.5, 0.5j, -0.5j])
def test_backwards_and_sideways_are_judged_as_forwards(linear):
    turned = [(a * linear / 0.5, b * linear / 0.5, *rest) for a, b, *rest in ROOM]
    forwards, other = Drive().verdicts(), Drive(turned, linear).verdicts()
    assert [x.risk for x in other][3:] == pytest.approx([x.risk for x in forwards][3:], abs=0.02)


def test_a_long_robot_turning_beside_a_wall_alarms_and_a_round_one_does_not():
    drive = Drive(wall(-3 + 0.45j, 3 + 0.45j), 0.0, 0.3, seconds=2.0)  # contact at 2.03 s
    assert levels(drive.verdicts(footprint=BOX), start=1.0) - {Level.WARN} == {Level.ERROR}
    assert levels(drive.verdicts()) == {Level.OK}


def test_a_footprint_that_is_not_convex_is_used_as_it_is():
    fork = str(
        [
            [0.9, 0.6],
            [-0.3, 0.6],
            [-0.3, -0.6],
            [0.9, -0.6],
            [0.9, -0.5],
            [0, -0.5],
            [0, 0.5],
            [0.9, 0.5],
        ]
    )
    between, against = (Drive(disc(1.3 + y * 1j, 0.05), 0.1, seconds=3.4) for y in (0.0, 0.55))
    assert Level.ERROR not in levels(between.verdicts(footprint=fork))
    assert against.verdicts(footprint=fork)[-1].level is Level.ERROR


def test_weak_brakes_bring_the_error_forward():
    error = first(Drive().verdicts(max_deceleration=0.1), Level.ERROR)
    assert error.reason is Reason.BRAKING
    assert CONTACT - error.time == pytest.approx(0.45 + 0.5 / 0.2, abs=0.12)


def test_an_unknown_size_is_taken_large_and_every_alert_says_so():
    verdicts = Drive().verdicts(robot_radius=0)
    assert all('set robot_radius or footprint' in x.message for x in verdicts)
    assert first(verdicts, Level.ERROR).time < first(Drive().verdicts(), Level.ERROR).time - 0.3


@pytest.mark.parametrize('rate', [5, 7.5, 20, 40, 62])
def test_the_warning_time_does_not_hang_on_the_scan_rate(rate):
    drive = Drive()
    verdicts = judge(drive.odometry(), drive.scans(rate))
    assert first_alarm(verdicts).time == pytest.approx(first_alarm(drive.verdicts()).time, abs=0.3)
    assert len(verdicts) / drive.seconds == pytest.approx(min(rate, 20), abs=0.7)


@pytest.mark.parametrize('view', [180, 270])
def test_a_partial_view_warns_as_early_and_knows_its_blind_side(view):
    ahead, astern = Drive(), Drive(linear=-0.2, seconds=2)
    alarm = first_alarm(judge(ahead.odometry(), ahead.scans(view=view, beams=view)))
    assert alarm.time == pytest.approx(first_alarm(ahead.verdicts()).time, abs=0.25)
    blind = judge(astern.odometry(), astern.scans(view=view))
    assert levels(blind) == {Level.WARN}
    assert blind[-1].message == 'The robot moves to the rear, where no sensor looks.'


def test_what_has_slid_out_of_view_is_remembered():
    drive = Drive(disc(0.45 + 0.4j, 0.05), 0.5, seconds=1.5)
    monitor = Monitor(Parameters(robot_radius=0.22), model())
    samples = sorted(drive.odometry() + drive.scans(view=180), key=lambda x: x.time)
    *_, last = play(monitor, samples)
    assert np.abs(last.scene.points - (-0.28 + 0.4j)).min() < 0.06


def test_declared_blind_sectors_warn_of_motion_into_them():
    drive = Drive(BIG_ROOM, seconds=2)
    assert drive.verdicts(blind_sectors=[-0.6, 0.6])[-1].reason is Reason.BLIND_MOTION
    assert levels(drive.verdicts(blind_sectors=[2.5, -2.5])) == {Level.OK}


@pytest.mark.parametrize(('dies', 'level'), [('front', Level.WARN), ('rear', Level.OK)])
def test_one_dead_lidar_of_two_leaves_its_directions_blind(dies, level):
    drive = Drive(BIG_ROOM, seconds=4)
    mounts = {'front': Mount(0.2), 'rear': Mount(-0.2, yaw=math.pi)}
    scans = [x for name, m in mounts.items() for x in drive.scans(view=180, mount=m, name=name)]
    scans = [x for x in scans if x.source != dies or x.time < 2]
    verdicts = judge(drive.odometry(), scans, scan_topics=list(mounts))
    assert levels(verdicts, end=2.5) == {Level.OK}
    assert levels(verdicts, start=3.0) == {level}
    assert f'No usable data on {dies}' in verdicts[-1].message


def test_sonars_alone_warn_of_a_wall_at_10_hz():
    drive = Drive()
    verdicts = judge(drive.odometry(), drive.echoes(RING), **sonars(12))
    assert len(verdicts) / drive.seconds == pytest.approx(10, abs=0.4)
    assert levels(verdicts, end=2.0) == {Level.OK}
    assert Level.OK not in levels(verdicts, start=CONTACT - 1.0)
    assert verdicts[-1].level is Level.ERROR


@pytest.mark.parametrize('no_echo', [3.0, 2.99, 3.5, math.inf])
def test_a_sonar_with_no_echo_is_no_obstacle(no_echo):
    drive = Drive(box(0j, 40 + 40j), 1.0, seconds=3)
    verdicts = judge(drive.odometry(), drive.echoes(RING, no_echo=no_echo), **sonars(12))
    assert levels(verdicts) == {Level.OK}
    assert math.isnan(verdicts[-1].threat_distance)


def test_an_echo_stands_for_its_whole_cone():
    # The cone's axis points past the robot's path; only its edge lies within it.
    drive = Drive(disc(1.5 + 0.17j, 0.03), seconds=2.5)
    verdicts = judge(drive.odometry(), drive.echoes([0.5], cone=1.2), **sonars(1))
    assert verdicts[-1].level is Level.ERROR


def test_a_sonar_sees_what_the_lidar_misses():
    glass, open_floor = Drive(), Drive(BIG_ROOM)
    streams = glass.odometry(), open_floor.scans(), glass.echoes([0.0])
    assert judge(*streams, range_topics=['sonar0'])[-1].level is Level.ERROR


def test_a_person_who_walks_into_the_way_is_foreseen():
    def world(time):
        hips = complex(2.0, 3.4 - time)  # meets the robot's front at about 3.4 s
        return BIG_ROOM + disc(hips + 0.09, 0.06) + disc(hips - 0.09, 0.06)

    walking = Drive(world, seconds=2.65).verdicts()
    standing = Drive(world(2.6), seconds=2.65).verdicts()
    assert walking[-1].risk > 5 * standing[-1].risk


def plans(drive, points):
    return [Plan(t, points) for t in drive.times(1, 0.2)]


def test_a_plan_that_turns_away_delays_the_alarm_and_never_silences_the_braking_check():
    drive = Drive()
    bend = 1.9 + 0.5j + 0.5 * np.exp(1j * np.linspace(-math.pi / 2, 0, 12))
    away = np.concatenate([np.linspace(0, 1.85, 38), bend, 2.4 + 1j * np.linspace(0.55, 2, 30)])
    streams = drive.odometry(), drive.scans(), commands(drive)
    turning, plain = judge(*streams, plans(drive, away)), judge(*streams)
    through = judge(*streams, plans(drive, np.linspace(0, 5, 100) + 0j))
    assert levels(turning, end=1.9 / 0.5) == {Level.OK}
    assert first_alarm(through).time <= first_alarm(plain).time < first_alarm(turning).time
    assert through[32].risk > plain[32].risk
    assert levels(turning, start=CONTACT - 0.55) == {Level.ERROR}


def test_leaving_the_plan_is_foreseen_and_rejoining_it_is_no_alarm():
    drive, line = Drive(box(0j, 30 + 30j), seconds=5), np.linspace(0, 10, 200) * np.exp(0.5j)
    leaving = judge(drive.odometry(), drive.scans(), plans(drive, line))
    alarm = first_alarm(leaving)
    assert alarm.reason is Reason.PATH_DEVIATION
    assert alarm.path_deviation > 0.7
    assert 1.0 < 1.0 / (0.5 * math.sin(0.5)) - alarm.time < 2.5
    assert levels(judge(drive.odometry(), drive.scans(), plans(drive, line - 0.9j)), end=4) == {
        Level.OK
    }


def test_stale_intent_counts_as_none():
    drive = Drive()
    early = [*commands(drive)[:3], Plan(0.2, np.linspace(0, 3j, 60))]
    with_intent, without = judge(drive.odometry(), drive.scans(), early), drive.verdicts()
    risks = [[x.risk for x in verdicts if x.time > 3.6] for verdicts in (with_intent, without)]
    assert risks[0] == pytest.approx(risks[1], abs=1e-3)


def test_a_command_that_the_base_does_not_obey_is_dropped():
    drive = Drive()
    idle_joystick = commands(drive, Velocity())
    alarm = first_alarm(judge(drive.odometry(), drive.scans(), idle_joystick))
    assert alarm.time == first_alarm(drive.verdicts()).time


def test_a_high_threshold_silences_the_warning_and_never_the_braking_check():
    verdicts = Drive().verdicts(warn_threshold=0.99, error_threshold=0.99)
    assert levels(verdicts, end=CONTACT - 1.3) == {Level.OK}
    assert levels(verdicts, start=CONTACT - 0.55) == {Level.ERROR}


def test_on_odd_input_the_rule_raises_the_alarm_and_says_so():
    drive = Drive(wall(16 - 9j, 16 + 9j), 4.0, seconds=2.8)  # faster than any robot in training
    verdicts = drive.verdicts(warn_threshold=0.99, max_deceleration=9)
    assert min(x.uncertainty for x in verdicts if x.time > 0.3) > 0.5
    assert first_alarm(verdicts).reason is Reason.UNSURE_RULE
    assert max(x.uncertainty for x in Drive().verdicts() if x.time > 0.3) < 0.5


def test_a_pause_is_visible_ends_by_itself_and_never_hides_stale():
    drive, monitor = Drive(), Monitor(Parameters(robot_radius=0.22), model())
    monitor.pause(0.0, CONTACT - 0.4)
    samples = sorted(drive.odometry() + drive.scans(), key=lambda x: x.time)
    verdicts = [x.verdict for x in play(monitor, samples)]
    assert verdicts[0].level is Level.STALE
    assert {x.reason for x in verdicts if 0.3 < x.time < CONTACT - 0.4} == {Reason.PAUSED}
    assert verdicts[-1].level is Level.ERROR
