"""The local map: what is remembered, and which ground counts as unseen."""

import math

import numpy as np
import pytest
from drives import (
    BIG_ROOM,
    Drive,
    Manoeuvre,
    assess,
    first,
    first_alarm,
    is_warned,
    judge,
    levels,
    ordinary,
    rectangle,
    sonars,
    until_contact,
)

from navrisk_monitor.core.samples import Mount, Pose, Velocity
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.worlds import box, disc, wall

HALL = box(5 + 0.4j, 30 + 13j)
RING = np.arange(16) * math.tau / 16


@pytest.mark.parametrize('spelling', [np.inf, np.nan, 0.0])
@pytest.mark.parametrize(
    ('near', 'speed', 'view', 'thing'),
    [
        (0.15, 0.05, 360, disc(0.55 + 0.03j, 0.02)),
        (0.3, 0.1, 270, disc(1.0 - 0.1j, 0.012)),
        (0.6, 0.2, 87, box(1.8 + 0j, 0.3 + 0.3j)),
    ],
)
def test_what_slips_under_the_least_range_is_still_there(spelling, near, speed, view, thing):
    drive = until_contact(Drive(BIG_ROOM + thing, speed, seconds=12))
    scans = drive.scans(view=view, mount=Mount(0.2), near=near, noise=0.01)
    scans = [
        x._replace(ranges=np.where(x.ranges < 99, x.ranges, np.float32(spelling))) for x in scans
    ]
    verdicts = ordinary(drive, scans)
    assert Level.OK not in levels(verdicts, drive.seconds - 1.1)
    assert verdicts[-1].level >= Level.ERROR  # STALE where it fills the view
    assert Reason.BLIND_MOTION not in {x.reason for x in verdicts[-10:]}


def test_it_is_still_there_after_a_long_wait():
    def motion(time):
        return (0.0 if 5 < time < 65 else 0.2), 0.0

    drive = until_contact(Manoeuvre(BIG_ROOM + disc(1.55 + 0j, 0.03), motion, 70))
    verdicts = ordinary(drive, drive.scans(5, mount=Mount(0.2), near=0.5, noise=0.01))
    assert levels(verdicts, 7, 65) == {Level.OK}
    assert is_warned(verdicts, drive)
    assert verdicts[-1].level is Level.ERROR


def test_what_has_left_in_plain_view_is_forgotten():
    drive = Manoeuvre(
        lambda t: BIG_ROOM + disc(0.9 + 0j, 0.1) * (t < 3), lambda t: (0.4 * (t > 4), 0.0), 9
    )
    assert levels(ordinary(drive, drive.scans(view=180, noise=0.01))) == {Level.OK}


@pytest.mark.parametrize('turn', [0.3, -0.15])
def test_a_tail_that_swings_through_unseen_ground_is_warned_of(turn):
    size = {'footprint': rectangle(0.3, 1.4, 0.35)}
    side = -math.copysign(0.9, turn) * 1j
    drive = until_contact(Drive(wall(side - 5, side - 0.2), 0.0, turn, 9), **size)
    verdicts = ordinary(drive, drive.scans(view=180, mount=Mount(0.3), noise=0.01), **size)
    assert is_warned(verdicts, drive)
    assert verdicts[-1].reason is Reason.BLIND_MOTION
    assert verdicts[-1].threat_bearing * turn < -2 * abs(turn)


@pytest.mark.parametrize('wait', [2.4, 20.0])
@pytest.mark.parametrize('view', [180, 270])
def test_a_post_that_was_passed_is_remembered_for_the_turn(wait, view):
    def motion(time):
        return (0.5, 0.0) if time < 5 else (0.0, 0.25 * (time > 5 + wait))

    size = {'footprint': rectangle(0.3, 0.9, 0.4)}
    drive = until_contact(Manoeuvre(HALL + disc(1.85 - 0.7j, 0.04), motion, 30), **size)
    verdicts = ordinary(drive, drive.scans(view=view, mount=Mount(0.3), noise=0.01), **size)
    assert is_warned(verdicts, drive)
    assert verdicts[-1].level is Level.ERROR


@pytest.mark.parametrize('jitter', [0.0, 0.015])
@pytest.mark.parametrize('size', [{}, {'footprint': rectangle(0.4, 0.3, 0.25)}])
def test_backing_over_ground_just_seen_is_not_blind_and_further_is(jitter, size):
    rng = np.random.default_rng(0)
    drive = Manoeuvre(HALL, lambda t: (0.4 if t < 5 else 0.0 if t < 7 else -0.3, 0.0), 16)
    odometry = [
        x._replace(
            pose=x.pose.then(Pose(complex(*rng.normal(0, jitter, 2)), rng.normal(0, jitter))),
            velocity=Velocity(),
        )
        for x in drive.odometry(5)
    ]
    scans = drive.scans(5, view=180, mount=Mount(0.1), noise=0.01)
    verdicts = ordinary(drive, scans, odometry, **size)
    assert levels(verdicts, 1, 11) == {Level.OK}
    assert {x.reason for x in verdicts if x.time > 14} == {Reason.BLIND_MOTION}


def test_ground_that_was_seen_long_ago_is_unseen():
    drive = Manoeuvre(HALL, lambda t: (0.4 if t < 5 else 0.0 if t < 45 else -0.3, 0.0), 47)
    assert ordinary(drive, drive.scans(5, view=180))[-1].reason is Reason.BLIND_MOTION


@pytest.mark.parametrize(('veer', 'scale'), [(0.05, 1.0), (-0.08, 1.05)])
def test_drift_leaves_no_phantoms(veer, scale):
    size = {'footprint': rectangle(0.3, 1.4, 0.35)}
    drive, believed = (
        Drive(box(15 + 0j, 40 + 1.2j), seconds=30),
        Drive(linear=0.5 * scale, angular=veer / 2, seconds=30),
    )
    scans = drive.scans(view=180, mount=Mount(0.3), noise=0.01)
    assessments = assess(in_order([believed.odometry(), scans, drive.commands()]), **size)
    assert levels([x.verdict for x in assessments], 3) == {Level.OK}
    assert min(np.abs(x.scene.points.imag).min() for x in assessments[5:]) > 0.5


@pytest.mark.parametrize(('speed', 'braking'), [(2.5, 0.5), (3.0, 0.4), (1.0, 0.1)])
def test_the_reach_follows_the_stopping_distance(speed, braking):
    drive = until_contact(Drive(wall(25 - 9j, 25 + 9j), speed, seconds=30))
    verdicts = ordinary(drive, drive.scans(far=30, noise=0.01), max_deceleration=braking)
    needed = speed * 0.3 + speed**2 / (2 * braking)
    assert needed < first(verdicts, Level.ERROR).threat_distance < 1.3 * needed
    assert levels(verdicts, end=2) == {Level.OK}


def test_a_robot_that_outruns_its_sensors_is_warned():
    fast, slow = (Drive(box(0j, 200 + 4j), speed, seconds=3) for speed in (2.5, 1.2))
    verdicts = ordinary(fast, fast.scans(far=3.5, noise=0.01), max_deceleration=0.5)
    assert {(x.level, x.reason) for x in verdicts[4:]} == {(Level.WARN, Reason.OUTRUNS_SENSORS)}
    assert levels(ordinary(slow, slow.scans(far=3.5, noise=0.01), max_deceleration=0.5)) == {
        Level.OK
    }


@pytest.mark.parametrize('speed', [1.0, 2.0, 3.0])
@pytest.mark.parametrize('radius', [0.1, 0.22])
def test_no_rollout_steps_through_a_wall(speed, radius):
    drive = Drive(wall(radius + 3.7 * speed - 9j, radius + 3.7 * speed + 9j), speed, seconds=3)
    samples = in_order([drive.odometry(), drive.scans(far=20, beams=720)])
    for assessment in assess(samples, robot_radius=radius)[5:]:
        contact = assessment.forecast.outlook.time_to_contact
        assert contact == pytest.approx(3.7 - assessment.verdict.time, abs=0.06)


@pytest.mark.parametrize('commanded', [False, True])
@pytest.mark.parametrize('speed', [0.006, 0.01, 0.025])
def test_creeping_into_a_wall_is_warned_of(speed, commanded):
    drive = Drive(
        lambda t: box(0j, 6 + 5j) + wall(0.42 - 0.01 * 15 - 2j, 0.42 - 0.01 * 15 + 2j),
        speed,
        seconds=12,
    )
    drive = until_contact(drive)
    verdicts = judge(drive.odometry(), drive.scans(noise=0.01), drive.commands() * commanded)
    assert is_warned(verdicts, drive)


@pytest.mark.parametrize('turn', [0.045, 0.02])
def test_a_slow_turn_of_a_long_truck_is_warned_of(turn):
    size = {'footprint': rectangle(2.1, 0.5, 0.55)}
    drive = until_contact(Drive(HALL + wall(0.85j, 4 + 0.85j), 0.0, turn, 12), **size)
    assert is_warned(ordinary(drive, **size), drive)


def test_a_parked_robot_whose_odometry_trembles_is_ok():
    rng, drive = (
        np.random.default_rng(0),
        Drive(BIG_ROOM + wall(0.24 - 1j, 0.24 + 1j), 0.0, seconds=30),
    )
    odometry = [
        x._replace(
            pose=Pose(complex(*rng.normal(0, 0.0005, 2)), rng.normal(0, 0.001)),
            velocity=Velocity(complex(rng.normal(0, 0.005)), rng.normal(0, 0.01)),
        )
        for x in drive.odometry()
    ]
    assert levels(judge(odometry, drive.scans(noise=0.01)), 1) == {Level.OK}


@pytest.mark.parametrize('gap', [0.2, 0.4])
def test_a_truck_in_an_aisle_is_ok(gap):
    drive = Drive(box(15 + 0j, complex(50, 1.1 + 2 * gap)), 1.0, seconds=8)
    scans = drive.scans(noise=0.01, far=20)
    assert levels(ordinary(drive, scans, footprint=rectangle(1.3, 1.3, 0.55))) == {Level.OK}


def test_a_model_outside_its_range_raises_no_error():
    drive = Drive(box(15 + 0j, 90 + 4.3j), 5.0, seconds=3)
    size = {'footprint': rectangle(4.0, 4.0, 2.0).replace('4.0', '3.9'), 'error_threshold': 0.001}
    verdicts = ordinary(drive, drive.scans(far=30, noise=0.01), **size)
    assert min(x.uncertainty for x in verdicts[5:]) > 0.5
    assert Level.ERROR not in levels(verdicts)


@pytest.mark.parametrize('world', [BIG_ROOM, box(0j, 4 + 3j)])
@pytest.mark.parametrize('since', [0.0, 1.0])
def test_a_sonar_that_is_stuck_at_zero_is_blind(world, since):
    ahead, astern = (Drive(world, speed, seconds=3) for speed in (0.3, -0.1))
    for drive, expected in ((ahead, Reason.BLIND_MOTION), (astern, Reason.CLEAR)):
        echoes = [
            x._replace(range=0.0) if x.source == 'sonar0' and x.time > since else x
            for x in drive.echoes(RING, 0.4)
        ]
        verdict = judge(drive.odometry(), echoes, **sonars(16))[-1]
        assert verdict.reason is expected
        assert 'sonar0' in verdict.message


def test_sonars_that_write_zero_for_no_echo_are_believed_once_one_has_come_and_gone():
    drive = Drive(wall(-2.5 - 9j, -2.5 + 9j) + wall(9 - 9j, 9 + 9j), 1.0, seconds=8.7)
    verdicts = judge(drive.odometry(), drive.echoes(RING, no_echo=0.0), **sonars(16))
    assert levels(verdicts, 1.5, 5.5) == {Level.OK}
    assert math.isnan(verdicts[40].threat_distance)
    assert is_warned(verdicts, drive)
    assert first_alarm(verdicts[20:]).reason is not Reason.BLIND_MOTION


def test_a_post_that_slips_between_two_sonars_is_remembered():
    drive = until_contact(Drive(disc(1.5 + 0.1j, 0.02), 0.15, seconds=12))
    echoes = drive.echoes(np.arange(8) * math.tau / 8, 0.5)
    assert is_warned(judge(drive.odometry(), echoes, **sonars(8)), drive)
