"""People, trolleys and other robots."""

import cmath
import math

import numpy as np
import pytest
from drives import (
    Drive,
    Manoeuvre,
    assess,
    edited,
    is_warned,
    judge,
    levels,
    ordinary,
    person,
    sonars,
    until_contact,
)

from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.worlds import box, disc, wall

HALL = box(5 + 0.4j, 22 + 13j)
AISLE = box(10 + 0j, 40 + 2.2j)
OPEN = box(0j, 90 + 90j)


def trolley(start, velocity, time):
    return box(start + velocity * time, 0.8 + 0.5j, cmath.phase(velocity))


def tracks_of(drive, **scan):
    samples = in_order([drive.odometry(), drive.scans(**{'noise': 0.01, **scan})])
    return [(x.verdict.time, x.scene.tracks) for x in assess(samples) if x.scene]


@pytest.mark.parametrize('mover', [person, trolley])
@pytest.mark.parametrize('velocity', [1.2j, -0.7j, -1.0 + 1.0j, 0.5 - 1.5j, -1.0])
@pytest.mark.parametrize(
    ('speed', 'world', 'rate'), [(0.5, HALL, 10), (1.0, OPEN, 10), (0.3, HALL, 5)]
)
def test_one_who_crosses_is_warned_of(mover, velocity, speed, world, rate):
    start = (speed - velocity) * 3.5
    drive = until_contact(Drive(lambda t: world + mover(start, velocity, t), speed, seconds=4))
    verdicts = ordinary(drive, drive.scans(rate, noise=0.01))
    assert is_warned(verdicts, drive)
    speeds = [x.threat_speed for x in verdicts if x.time > drive.seconds - 1.2]
    assert np.median(speeds) == pytest.approx(abs(velocity), abs=0.25)


@pytest.mark.parametrize('mover', [person, trolley])
@pytest.mark.parametrize('speed', [0.5, 1.0])
def test_one_who_passes_well_ahead_is_ok(mover, speed):
    start = complex(3 * speed + 0.8 + speed, -3.6)
    drive = Drive(lambda t: HALL + mover(start, 1.2j, t), speed, seconds=6)
    assert levels(ordinary(drive)) == {Level.OK}


@pytest.mark.parametrize('gap', [0.25, 0.35, 0.5])
@pytest.mark.parametrize('velocity', [-1.2, -0.7, 0.4, 1.7])
def test_one_who_will_clear_is_no_error(gap, velocity):
    start = complex(3 * (1.0 - velocity), 0.22 + gap + 0.15)
    drive = Drive(lambda t: HALL + person(start, velocity, t), 1.0, seconds=5)
    assert Level.ERROR not in levels(ordinary(drive))


@pytest.mark.parametrize('mover', [person, trolley])
@pytest.mark.parametrize(('speed', 'gap'), [(0.5, 0.8), (0.8, 1.0), (1.0, 0.8), (1.2, 1.5)])
@pytest.mark.parametrize('world', [AISLE, OPEN])
def test_following_is_ok_until_the_leader_stops(mover, speed, gap, world):
    start = 0.22 + gap + (0.4 if mover is trolley else 0.1)

    def leader(time):
        return mover(start, speed, time) if time < 6 else mover(start + 6 * speed, 1e-9, 0.0)

    drive = until_contact(Drive(lambda t: world + leader(t), speed, seconds=9))
    verdicts = ordinary(drive)
    assert levels(verdicts, 1.5, 6) == {Level.OK}
    assert is_warned(verdicts, drive, min(1.0, drive.seconds - 6.4))
    assert verdicts[-1].level is Level.ERROR


def test_a_robot_that_stands_is_warned_of_what_runs_into_it():
    drive = until_contact(Drive(lambda t: HALL + trolley(4, -1.0, t), 0.0, seconds=5))
    verdicts = ordinary(drive)
    assert is_warned(verdicts, drive)
    assert (verdicts[-8].level, verdicts[-8].reason) == (Level.WARN, Reason.MOVER)


def test_two_legs_are_one_track_with_the_persons_velocity():
    drive = Drive(lambda t: HALL + person(2.5 - 2.5j, 1.0j, t), 0.3, seconds=5)
    settled = [tracks for time, tracks in tracks_of(drive) if time > 1]
    assert {len(tracks) for tracks in settled} == {1}
    errors = np.array([abs(track.velocity - 1.0j) for (track,) in settled])
    spreads = np.array([track.spread for (track,) in settled])
    assert errors.mean() < 0.15
    assert (errors < 3 * spreads).all()


@pytest.mark.parametrize(('linear', 'angular'), [(0.8, 0.0), (0.5, 0.4), (0.0, 1.0)])
@pytest.mark.parametrize('view', [180, 360])
def test_what_is_uncovered_or_seen_from_a_new_side_is_no_mover(linear, angular, view):
    world = HALL + box(2 - 1j, 1 + 0.6j) + wall(0.5 - 2j, 3.5 - 2j) + wall(4.3 - 2j, 8 - 2j)
    world += [
        leg for x in (2.5, 2.9, 3.3, 3.7) for y in (1.2, 1.6) for leg in disc(x + y * 1j, 0.012)
    ]
    drive = Drive(world + box(4.5 + 1j, 0.4 + 0.4j, 0.5), linear, angular, seconds=7)
    assert not any(tracks for _, tracks in tracks_of(drive, view=view))


def test_a_wall_behind_a_walker_is_no_mover():
    drive = Drive(lambda t: HALL + wall(3 - 4j, 3 + 4j) + person(2.4 - 3j, 1.0j, t), 0.1, seconds=6)
    assert all(
        track.points.real.max() < 2.8 - 0.1 * t for t, x in tracks_of(drive)[15:] for track in x
    )


@pytest.mark.parametrize('speed', [0.0, 0.3])
@pytest.mark.parametrize(('rate', 'velocity'), [(5, -1.0), (10, -1.5), (5, -0.6)])
def test_sonars_warn_of_a_trolley_that_comes_on(speed, rate, velocity):
    drive = until_contact(Drive(lambda t: trolley(5.0, velocity, t), speed, seconds=9))
    echoes = drive.echoes(np.arange(16) * math.tau / 16, 0.4, rate=rate)
    verdicts = judge(drive.odometry(), echoes, drive.commands(), **sonars(16))
    assert is_warned(verdicts, drive)
    assert verdicts[-5].threat_speed == pytest.approx(-velocity, abs=0.2)


@pytest.mark.parametrize(
    ('count', 'width', 'beams', 'share'), [(2, 2, 360, 0), (3, 3, 360, 0.03), (3, 4, 720, 0.03)]
)
def test_sunlight_raises_no_alarm_and_a_blaze_of_it_few(count, width, beams, share):
    rng = np.random.default_rng(2)

    def ghosts(ranges, degrees):
        for start in rng.integers(beams // 3, 2 * beams // 3, count):
            ranges[start : start + width] = rng.uniform(0.25, 2.0)

    drive = Manoeuvre(HALL, lambda t: (0.5, 0.1 * math.sin(t)), 25)
    verdicts = ordinary(drive, edited(drive.scans(beams=beams, noise=0.01), ghosts))
    assert np.mean([x.level is not Level.OK for x in verdicts[3:]]) <= share
