"""Scans as real drivers and filters write them."""

import math

import numpy as np
import pytest
from drives import BIG_ROOM, CONTACT, ROOM, Drive, edited, first, first_alarm, judge, levels, sonars

from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sim.worlds import box, disc, wall

OPEN = box(0j, 60 + 60j)


def fill(value, where=lambda degrees: degrees < 999):
    def edit(ranges, degrees):
        ranges[where(degrees)] = value

    return edit


def in_front(degrees):
    return np.abs(degrees) < 35


def test_every_beam_infinite_in_the_open_is_ok():
    assert levels(Drive(OPEN).verdicts()) == {Level.OK}


def test_minus_infinity_is_an_obstacle_too_close_to_measure():
    drive = Drive(BIG_ROOM, seconds=3)
    scans = edited(drive.scans(), fill(-np.inf, lambda degrees: np.abs(degrees) < 5), start=2)
    verdicts = judge(drive.odometry(), scans)
    assert levels(verdicts, end=2) == {Level.OK}
    assert levels(verdicts, start=2.1) == {Level.ERROR}


@pytest.mark.parametrize(
    ('value', 'reason'),
    [
        (np.inf, Reason.SENSOR_COVERED),
        (np.nan, Reason.SENSOR_BLANK),
        (0.0, Reason.SENSOR_BLANK),
        (0.05, Reason.SENSOR_BLANK),
    ],
)
def test_a_lidar_that_goes_dark_is_stale_until_it_sees_again(value, reason):
    drive = Drive(BIG_ROOM, 0.3, seconds=6)
    verdicts = judge(drive.odometry(), edited(drive.scans(), fill(value), 2, 5))
    dark = [x for x in verdicts if 2 < x.time < 5]
    assert {(x.level, x.reason) for x in dark} == {(Level.STALE, reason)}
    assert len(dark) >= 2 * 3 and dark[0].time < 2.2
    assert 'scan' in dark[0].message and math.isnan(dark[0].risk)
    assert levels(verdicts, start=5.05) == {Level.OK}


def test_one_empty_scan_is_as_good_as_lost():
    drive = Drive(BIG_ROOM, seconds=3)
    verdicts = judge(drive.odometry(), edited(drive.scans(), fill(np.inf), 2, 2.1))
    assert levels(verdicts) == {Level.OK}
    assert not levels(verdicts, 2, 2.1)


@pytest.mark.parametrize('noise', [0.0, 0.01])
@pytest.mark.parametrize(('linear', 'angular'), [(0.3, 0.0), (0.0, 0.5)])
def test_a_frozen_scan_is_stale_while_the_robot_moves(noise, linear, angular):
    drive = Drive(ROOM, linear, angular, seconds=4)
    scans = drive.scans(noise=noise)
    scans[20:] = [x._replace(ranges=scans[20].ranges) for x in scans[20:]]
    verdicts = judge(drive.odometry(), scans)
    assert {x.reason for x in verdicts if x.time > 2.9} == {Reason.SENSOR_FROZEN}


def test_an_exact_corridor_repeats_its_scan_and_is_not_frozen():
    drive = Drive(box(0j, 200 + 1.2j))
    scans = drive.scans()
    scans = [x._replace(ranges=scans[0].ranges) for x in scans]
    assert levels(judge(drive.odometry(), scans)) == {Level.OK}


@pytest.mark.parametrize('value', [np.nan, 9.0])
@pytest.mark.parametrize('world', [ROOM, BIG_ROOM])
def test_a_masked_sector_is_blind_and_not_free(value, world):
    towards, away = Drive(world, 0.4, seconds=3), Drive(world, -0.2, seconds=3)
    blind = judge(towards.odometry(), edited(towards.scans(), fill(value, in_front)))
    assert {x.reason for x in blind if x.time > 1} == {Reason.BLIND_MOTION}
    assert levels(judge(away.odometry(), edited(away.scans(), fill(value, in_front)))) == {Level.OK}


@pytest.mark.parametrize('value', [np.nan, 4.5])
@pytest.mark.parametrize(
    'world', [box(0j, 200 + 2.4j), wall(2.5 + 0.8j, 2.5 + 9j) + wall(2.5 - 0.8j, 2.5 - 9j)]
)
def test_a_view_into_the_distance_is_not_taken_for_a_mask(value, world):
    drive = Drive(world, seconds=4)
    scans = edited(drive.scans(far=3.5), lambda r, _: np.putmask(r, np.isinf(r), value))
    assert levels(judge(drive.odometry(), scans)) == {Level.OK}


@pytest.mark.parametrize('distance', [0.12, 0.2, 0.3])
def test_the_robots_own_posts_are_ignored_and_a_real_object_is_not(distance):
    def posts(ranges, degrees):
        at_post = np.abs((degrees + 65) % 90 - 45) < 3  # at -20°, 70°, 160° and -110°
        ranges[at_post] = np.minimum(ranges[at_post], distance)

    clear, blocked = Drive(BIG_ROOM, seconds=4), Drive()
    assert levels(judge(clear.odometry(), edited(clear.scans(), posts))) == {Level.OK}
    alarm = first_alarm(judge(blocked.odometry(), edited(blocked.scans(), posts)))
    assert alarm.time == pytest.approx(first_alarm(blocked.verdicts()).time, abs=0.15)
    intruder = fill(distance, lambda degrees: np.abs(degrees - 5) < 4)
    verdicts = judge(clear.odometry(), edited(edited(clear.scans(), posts), intruder, start=3))
    assert levels(verdicts, start=3.1) == {Level.ERROR}


def test_a_leg_that_stands_near_at_the_start_is_not_taken_for_a_post():
    drive = Drive(ROOM + disc(0.38 + 0j, 0.02), 0.1, seconds=1.4)  # contact at 1.4 s
    assert Level.OK not in levels(drive.verdicts(), start=0.5)


def test_declared_self_hits_are_ignored_from_the_first_scan():
    drive = Drive(BIG_ROOM, 0.2, seconds=2)
    scans = edited(drive.scans(), fill(0.24, lambda degrees: np.abs(degrees - 30) < 4))
    assert Level.ERROR in levels(judge(drive.odometry(), scans), start=0)
    verdicts = judge(drive.odometry(), scans, self_hits=['/scan 0.4 0.65 0.3'])
    assert levels(verdicts, start=0.05) == {Level.OK}


def test_a_lidar_that_sees_only_the_inside_of_the_robot_never_says_ok():
    drive = Drive(seconds=3)
    verdicts = judge(drive.odometry(), edited(drive.scans(), fill(0.08)))
    assert levels(verdicts, start=0) == {Level.STALE}


def test_stray_points_raise_no_alarm():
    rng = np.random.default_rng(1)

    def strays(ranges, degrees):
        ranges[rng.integers(150, 210)] = rng.uniform(0.25, 1.5)

    drive = Drive(BIG_ROOM, seconds=8)
    assert levels(judge(drive.odometry(), edited(drive.scans(), strays))) == {Level.OK}


@pytest.mark.parametrize(('beams', 'share'), [(360, 0.01), (720, 0.01), (1080, 0.003)])
def test_stray_points_do_not_cut_a_corridors_walls_into_movers(beams, share):
    rng = np.random.default_rng(1)

    def strays(ranges, degrees):
        hit = rng.random(beams) < share
        ranges[hit] = rng.uniform(0.05, np.minimum(ranges[hit], 8.0))

    drive = Drive(box(10 + 0j, 30 + 1.2j), seconds=15)
    scans = edited(drive.scans(beams=beams, noise=0.01), strays)
    assert levels(judge(drive.odometry(), scans)) == {Level.OK}


@pytest.mark.parametrize('beams', [180, 360, 720])
def test_a_thin_chair_leg_alarms(beams):
    drive = Drive(BIG_ROOM + disc(3.01 + 0.03j, 0.012))
    verdicts = judge(drive.odometry(), drive.scans(beams=beams))
    assert first_alarm(verdicts).time < CONTACT - 0.9
    assert first(verdicts, Level.ERROR).time < CONTACT - 0.4


def test_the_beam_count_may_change_with_each_scan():
    drive = Drive()
    layouts = [drive.scans(beams=beams) for beams in (211, 198, 223)]
    scans = [layouts[index % 3][index] for index in range(len(layouts[0]))]
    alarm = first_alarm(judge(drive.odometry(), scans))
    assert alarm.time == pytest.approx(first_alarm(drive.verdicts()).time, abs=0.15)


def test_too_many_beams_are_refused_by_name():
    drive = Drive(seconds=1)
    scans = [x._replace(ranges=np.ones(30_000, 'f4'), angle_increment=1e-4) for x in drive.scans()]
    verdict = judge(drive.odometry(), scans)[-1]
    assert verdict.level is Level.STALE and '30000 beams' in verdict.message


def test_a_sonar_that_sends_only_nan_is_stale():
    drive = Drive(seconds=3)
    echoes = [x._replace(range=math.nan) if x.time > 1 else x for x in drive.echoes([0.0])]
    assert judge(drive.odometry(), echoes, **sonars(1))[-1].reason is Reason.SENSOR_BLANK
