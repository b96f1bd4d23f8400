"""The scans check the odometry and the clocks, and neither cries wolf."""

import cmath
import math

import numpy as np
import pytest
from drives import (
    BIG_ROOM,
    CONTACT,
    ROOM,
    Drive,
    Manoeuvre,
    edited,
    first_alarm,
    is_warned,
    judge,
    levels,
    ordinary,
    until_contact,
)

from navrisk_monitor.core.samples import Pose, Velocity
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sim.worlds import box, disc, wall

PILLARS = [x for centre in (3, 2 + 1.5j, 1 - 2j, 4.5 - 1j) for x in disc(centre, 0.15)]


def frozen(odometry, since):
    last = [x for x in odometry if x.time <= since][-1]
    return [
        x._replace(pose=last.pose, velocity=Velocity()) if x.time > since else x for x in odometry
    ]


@pytest.mark.parametrize('speed', [0.12, 0.5, 1.2])
@pytest.mark.parametrize('world', [ROOM, wall(3 - 4j, 3 + 4j), box(0j, 6 + 1.3j), PILLARS])
def test_frozen_odometry_is_never_ok_to_contact(speed, world):
    drive = until_contact(Drive(world, speed, seconds=30))
    odometry = frozen(drive.odometry(), max(drive.seconds - 3, 0.3))
    verdicts = judge(odometry, drive.scans(noise=0.01), drive.commands())
    assert Level.OK not in levels(verdicts, drive.seconds - 1)


@pytest.mark.parametrize(('linear', 'angular'), [(0.4, 0.0), (0.0, 0.6), (0.3j, 0.0)])
@pytest.mark.parametrize('rate', [5, 10, 40])
def test_odometry_that_the_scans_belie_is_named_and_recovers(linear, angular, rate):
    still, moving = (lambda t: (0, 0)), (lambda t: (linear, angular) if 1 < t < 4 else (0, 0))
    for true, claimed in ((moving, still), (still, moving)):  # frozen, and spinning wheels
        scans = Manoeuvre(BIG_ROOM, true, 7).scans(rate, noise=0.01)
        verdicts = judge(Manoeuvre(BIG_ROOM, claimed, 7).odometry(), scans)
        assert {x.reason for x in verdicts if 2.3 < x.time < 4} == {Reason.ODOMETRY_WRONG}
        assert levels(verdicts, 6) == {Level.OK}
    assert 'odom' in next(x for x in verdicts if x.time > 3).message


def test_a_skid_is_not_ok():
    slide = until_contact(
        Manoeuvre(ROOM, lambda t: (1.0 if t < 1.6 else 1.8 - t / 2, 0.0), 3.6)
    ) or Manoeuvre(ROOM, lambda t: (1.0 if t < 1.6 else 1.8 - t / 2, 0.0), 3.2)
    verdicts = judge(frozen(slide.odometry(), 1.6), slide.scans(noise=0.01))
    assert Level.OK not in levels(verdicts, 2.1)


@pytest.mark.parametrize('thing', [ROOM, disc(2.98 + 0j, 0.03), box(3.2 + 0j, 0.4 + 0.4j)])
def test_wheels_that_spin_against_an_obstacle_are_not_ok(thing):
    touch = until_contact(Drive(thing, 0.3, seconds=12)).seconds
    held = Manoeuvre(thing, lambda t: (0.3 * (t < touch), 0.0), 20)
    verdicts = ordinary(Drive(thing, 0.3, seconds=20), held.scans(noise=0.01))
    assert Level.OK not in levels(verdicts, touch - 0.5)


def test_odometry_that_is_a_fifth_off_is_borne():
    motion = lambda scale: lambda t: (0.5 * scale, 0.8 * scale * math.sin(t))  # noqa: E731
    scans = Manoeuvre(box(3j, 16 + 14j), motion(1.0), 12).scans(noise=0.01, far=12)
    assert levels(judge(Manoeuvre([], motion(1.2), 12).odometry(), scans)) == {Level.OK}


def weaving(seconds=12):
    return Manoeuvre(
        box(3 + 2j, 14 + 12j), lambda t: (0.4 * (t > 1), math.sin(t) * (t > 1) / 2), seconds
    )


@pytest.mark.parametrize('lag', [0.7, 1.0, 2.0, 4.0])
@pytest.mark.parametrize('drive', [Drive(), weaving()])
def test_scans_that_are_steadily_late_are_stale_and_name_the_lag(lag, drive):
    late = [x._replace(time=x.time + lag) for x in drive.scans(noise=0.01)]
    verdicts = judge(drive.odometry(), [x for x in late if x.time < drive.seconds])
    assert levels(verdicts, 0) == {Level.STALE}
    assert verdicts[-1].reason is Reason.SENSOR_LATE
    assert f'by {lag:.1f} s' in verdicts[-1].message


@pytest.mark.parametrize('offset', [0.0, 7200.0, -1.5])
def test_scans_that_fall_behind_are_noticed_on_any_clock(offset):
    drive = Drive(BIG_ROOM, 0.3, seconds=12)
    scans = [
        x._replace(time=x.time + min(max(x.time - 2, 0) / 2, 1.5), stamp=x.stamp - offset)
        for x in drive.scans(noise=0.01)
    ]
    verdicts = judge(drive.odometry(), [x for x in scans if x.time < 12])
    assert levels(verdicts, end=3) == {Level.OK}
    assert {x.reason for x in verdicts if x.time > 5} == {Reason.SENSOR_LATE}


@pytest.mark.parametrize('start', [0.0, 2.0])
@pytest.mark.parametrize(('delay', 'catching_up'), [(1.5, 0.05), (1.5, 1.0), (3.0, 0.3)])
def test_odometry_that_was_held_up_leaves_the_scans_on_time(start, delay, catching_up):
    drive = Drive(BIG_ROOM, 0.3, seconds=10)

    def arrival(time):
        queued = start + delay + catching_up * (time - start) / (delay + catching_up)
        return max(time, queued) if time >= start else time

    odometry = [x._replace(time=arrival(x.time)) for x in drive.odometry()]
    verdicts = judge(odometry, drive.scans(noise=0.01))
    assert levels(verdicts, start + delay + catching_up + 1) == {Level.OK}


@pytest.mark.parametrize('offset', [0.8, 2.0, 4.0])
def test_a_clock_that_is_seconds_behind_is_told_from_a_lag_once_the_robot_moves(offset):
    drive = weaving()
    scans = [x._replace(stamp=x.stamp - offset) for x in drive.scans(noise=0.01)]
    assert levels(judge(drive.odometry(), scans), 2.2) == {Level.OK}


@pytest.mark.parametrize('heading', [0.6, 1.57, 3.14, -2.2])
def test_the_poses_win_over_a_twist_in_the_odometry_frame(heading):
    drive, turn = Drive(), Pose(0j, heading)
    odometry = [
        x._replace(pose=turn.then(x.pose), velocity=Velocity(cmath.rect(0.5, heading)))
        for x in drive.odometry()
    ]
    right = first_alarm(ordinary(drive)).time
    assert first_alarm(ordinary(drive, None, odometry)).time == pytest.approx(right, abs=0.11)


def test_the_poses_win_over_an_unsigned_twist():
    drive = Drive([(-a, -b, *rest) for a, b, *rest in ROOM], -0.5)
    odometry = [x._replace(velocity=Velocity(0.5 + 0j)) for x in drive.odometry()]
    right = first_alarm(ordinary(drive)).time
    assert first_alarm(ordinary(drive, None, odometry)).time == pytest.approx(right, abs=0.11)


def test_a_covered_lidar_stays_stale_through_a_gap_in_the_odometry():
    drive = Drive(BIG_ROOM, 0.3, seconds=9)
    scans = edited(drive.scans(noise=0.01), lambda ranges, _: ranges.fill(np.inf), start=2)
    verdicts = judge([x for x in drive.odometry() if not 3 < x.time < 5.5], scans)
    assert levels(verdicts, 2.2) == {Level.STALE}
    assert verdicts[-1].reason is Reason.SENSOR_COVERED


@pytest.mark.parametrize('range_min', [1.0, 5.0])
def test_a_range_min_that_is_wrong_is_named(range_min):
    drive = Drive()
    scans = [x._replace(range_min=range_min) for x in drive.scans(noise=0.01)]
    verdicts = ordinary(drive, scans)
    assert Level.OK not in levels(verdicts, CONTACT - 1)
    assert 'range_min' in verdicts[-1].message


@pytest.mark.parametrize(('start', 'scans'), [(0.0, 1), (2.0, 1), (2.0, 4)])
def test_a_glimpse_of_the_ground_in_the_open_passes(start, scans):
    def ground(ranges, degrees):
        ahead = np.abs(degrees) < 50
        ranges[ahead] = 1.5 / np.cos(np.radians(degrees[ahead]))

    drive = Drive(box(0j, 90 + 90j), seconds=8)
    verdicts = ordinary(drive, edited(drive.scans(), ground, start, start + scans / 10))
    assert levels(verdicts, start + 1.5) == {Level.OK}


@pytest.mark.parametrize('spelling', [0.0, np.nan])
@pytest.mark.parametrize(('linear', 'angular', 'view'), [(0.5, 0.0, 360), (0.0, 0.7, 180)])
def test_a_lidar_with_no_word_for_open_space_may_leave_the_last_wall(
    spelling, linear, angular, view
):
    behind = wall(-1 - 9j, -1 + 9j) if linear else wall(1.5 - 1j, 1.5 + 1j)
    drive = Drive(behind, linear, angular, 10)
    scans = drive.scans(far=3.5, view=view, noise=0.01)
    scans = edited(scans, lambda ranges, _: np.putmask(ranges, np.isinf(ranges), spelling))
    assert levels(ordinary(drive, scans)) == {Level.OK}


def posts(distance, noise, width=3):
    rng = np.random.default_rng(1)

    def edit(ranges, degrees):
        at_post = np.abs((degrees + 10) % 90 - 45) < width
        ranges[at_post] = distance + rng.normal(0, noise, at_post.sum())

    return edit


@pytest.mark.parametrize(
    ('beams', 'noise'), [(360, 0.015), (1080, 0.01), (1080, 0.02), (2000, 0.015)]
)
@pytest.mark.parametrize('distance', [0.1, 0.19])
def test_noisy_posts_are_ignored_and_a_wall_is_not(beams, noise, distance):
    drive = Drive(box(2 + 0.2j, 10 + 5j), seconds=13.5)
    verdicts = ordinary(
        drive, edited(drive.scans(beams=beams, noise=noise), posts(distance, noise))
    )
    assert levels(verdicts, 0.1, 10) == {Level.OK}
    assert is_warned(verdicts, drive)


def test_a_part_whose_range_jumps_about_is_ignored():
    rng, drive = np.random.default_rng(0), Drive(BIG_ROOM, seconds=10)

    def part(ranges, degrees):
        ranges[np.abs(degrees - 40) < 2] = rng.choice([0.06, 0.13, 0.22]) + rng.normal(0, 0.005)

    assert levels(ordinary(drive, edited(drive.scans(noise=0.01), part))) == {Level.OK}


def test_a_part_that_is_added_under_way_is_learned():
    drive = Drive(BIG_ROOM, seconds=10)
    verdicts = ordinary(drive, edited(drive.scans(noise=0.01), posts(0.1, 0.01), start=2))
    assert levels(verdicts, 5.5) == {Level.OK}


@pytest.mark.parametrize('gap', [0.06, 0.1, 0.14])
@pytest.mark.parametrize('speed', [0.05, 0.2])
def test_a_leg_that_is_near_at_the_start_is_warned_of_as_one_that_comes_later(gap, speed):
    def alarms(since):
        leg = disc(complex(0.24 + gap), 0.02)
        drive = Manoeuvre(
            lambda t: BIG_ROOM + leg * (t >= since), lambda t: (speed * (t > 3), 0.0), 7
        )
        return ordinary(until_contact(drive))

    early, late = alarms(0), alarms(1.5)
    assert first_alarm(early).time == pytest.approx(first_alarm(late).time, abs=0.11)
    assert Level.OK not in levels(early, early[-1].time - min(gap / speed - 0.15, 1.0))
