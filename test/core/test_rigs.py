"""Clouds, tilted lidars, and sensors that share a topic or split a sweep."""

import math

import numpy as np
import pytest
from drives import (
    BIG_ROOM,
    ROOM,
    Drive,
    Manoeuvre,
    clouds,
    first_alarm,
    is_warned,
    judge,
    levels,
    ordinary,
    person,
    rays_to,
    sonars,
    until_contact,
)

from navrisk_monitor.core.perception.cloud import MAX_POINTS
from navrisk_monitor.core.samples import Cloud, Mount, Scan
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sim.worlds import box

CLOUD_ONLY = {'scan_topics': [], 'cloud_topics': ['points']}
TALL = (0.0, 2.5)
CRATE = box(3.2 + 0.05j, 0.4 + 0.4j)


def spinning():
    azimuths, elevations = np.meshgrid(
        np.radians(np.arange(0, 360, 0.7)), np.radians(np.arange(-15, 16, 2))
    )
    level = np.cos(elevations)
    rays = np.stack([level * np.cos(azimuths), level * np.sin(azimuths), np.sin(elevations)], -1)
    return Mount(z=0.5), rays.reshape(-1, 3), 0.4


def camera():
    right, down = np.meshgrid(np.linspace(-0.95, 0.95, 120), np.linspace(-0.55, 0.55, 60))
    rays = np.stack([right, down, np.ones_like(down)], -1).reshape(-1, 3)
    optical = Mount.at(0.2, 0.0, 0.3, -math.pi / 2 - 0.1, 0.0, -math.pi / 2)
    return optical, rays / np.linalg.norm(rays, axis=1)[:, None], 0.6


def judge_cloud(drive, rig, heights, **parameters):
    mount, rays, near = rig()
    layers = Drive(lambda t: [BIG_ROOM, drive.world(t)], seconds=drive.seconds)
    layers.pose = drive.pose
    streams = drive.odometry(), clouds(layers, mount, rays, [TALL, heights], near), drive.commands()
    return judge(*streams, **CLOUD_ONLY, **parameters)


@pytest.mark.parametrize('rig', [spinning, camera])
def test_the_floor_is_no_obstacle(rig):
    drive = Manoeuvre([], lambda t: (0.4, 0.3 * math.sin(t + 1.5)), 8)
    assert levels(judge_cloud(drive, rig, TALL)) == {Level.OK}


@pytest.mark.parametrize('rig', [spinning, camera])
@pytest.mark.parametrize('heights', [(0.0, 0.15), (0.0, 1.0), (0.55, 0.7)])
@pytest.mark.parametrize('speed', [0.2, 0.6])
def test_a_thing_at_any_height_is_warned_of_though_it_leaves_the_view(rig, heights, speed):
    drive = until_contact(Drive(CRATE, speed, seconds=15))
    verdicts = judge_cloud(drive, rig, heights)
    assert levels(verdicts, end=drive.seconds - 4) == {Level.OK}
    assert Level.OK not in levels(verdicts, drive.seconds - 1.1)
    assert verdicts[-1].level >= Level.ERROR  # STALE where it fills the view


@pytest.mark.parametrize('rig', [spinning, camera])
def test_the_height_band_lets_the_robot_pass_under_and_over(rig):
    drive = Drive(CRATE, seconds=8)
    assert levels(judge_cloud(drive, rig, (0.6, 0.7), max_obstacle_height=0.5)) == {Level.OK}
    assert levels(judge_cloud(drive, rig, (0.0, 0.12), min_obstacle_height=0.15)) == {Level.OK}


def test_a_3d_lidar_tracks_a_person():
    drive = until_contact(Drive(lambda t: person(2 - 2.4j, 0.6j, t), seconds=5))
    verdicts = judge_cloud(drive, spinning, (0.0, 1.7))
    assert is_warned(verdicts, drive)
    assert np.median([x.threat_speed for x in verdicts[-15:]]) == pytest.approx(0.6, abs=0.2)


@pytest.mark.parametrize('rig', [spinning, camera])
def test_one_who_has_walked_on_leaves_nothing_in_a_cloud(rig):
    drive = Drive(lambda t: person(3 - 1.5j, 1.0j, min(t, 3.5)), seconds=8)
    assert levels(judge_cloud(drive, rig, (0.0, 1.7))) == {Level.OK}


def test_a_camera_is_blind_to_the_rear():
    assert judge_cloud(Drive([], -0.3, seconds=2), camera, TALL)[-1].reason is Reason.BLIND_MOTION


def test_flying_pixels_raise_no_alarm():
    drive, (mount, rays, near) = Drive(lambda t: [BIG_ROOM], seconds=6), camera()
    rng, stream = np.random.default_rng(0), clouds(drive, mount, rays, [TALL], near)
    for cloud in stream:
        picked = rng.integers(len(rays), size=20)
        cloud.points[picked] = rays[picked] * rng.uniform(0.3, 3.0, (20, 1))
    assert levels(judge(drive.odometry(), stream, **CLOUD_ONLY)) == {Level.OK}


@pytest.mark.parametrize(
    'points', [np.full((100, 3), np.nan), np.zeros((100, 3)), np.zeros((0, 3))]
)
def test_a_cloud_that_goes_empty_is_stale(points):
    drive, (mount, rays, near) = Drive(lambda t: [BIG_ROOM], seconds=4), camera()
    stream = clouds(drive, mount, rays, [TALL], near)
    stream[20:] = [x._replace(points=points.astype(np.float32)) for x in stream[20:]]
    assert levels(judge(drive.odometry(), stream, **CLOUD_ONLY), 2.2) == {Level.STALE}


def test_too_many_points_are_refused_by_name():
    drive, points = Drive(seconds=0.5), np.ones((MAX_POINTS + 1, 3), np.float32)
    stream = [Cloud(time, 'points', points) for time in drive.times(10, 0.06)]
    assert (
        f'the limit is {MAX_POINTS:,}' in judge(drive.odometry(), stream, **CLOUD_ONLY)[-1].message
    )


def tilted(drive, mount, heights):
    angles, rng = np.radians(np.arange(-120, 120, 0.5)), np.random.default_rng(0)
    rays = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    layers = Drive(lambda t: [BIG_ROOM, drive.world(t)])
    layers.pose = drive.pose
    scans = []
    for time in drive.times(10, 0.06):
        ranges = rays_to(layers, time, mount, rays, [TALL, heights]) + rng.normal(
            0, 0.01, len(rays)
        )
        scans.append(
            Scan(time, 'scan', ranges.astype('f4'), angles[0], np.radians(0.5), 0.05, 8.0, mount)
        )
    return scans


@pytest.mark.parametrize(('height', 'degrees'), [(0.5, 34), (0.3, 10), (0.15, 3), (1.0, 40)])
def test_a_lidar_that_is_pitched_down_ignores_the_floor_and_sees_a_box(height, degrees):
    mount = Mount(0.1, z=height, pitch=math.radians(degrees))
    free, blocked = Drive([], seconds=8), until_contact(Drive(CRATE, 0.4, seconds=9))
    assert levels(ordinary(free, tilted(free, mount, TALL))) == {Level.OK}
    verdicts = ordinary(blocked, tilted(blocked, mount, (0.0, 0.25)))
    assert is_warned(verdicts, blocked)
    assert verdicts[-1].level is Level.ERROR


def test_sonars_on_one_topic_are_as_on_five():
    drive = Drive()
    apart = drive.echoes([-1.0, -0.5, 0.0, 0.5, 1.0])
    shared = [x._replace(source='sonar0', frame=x.source) for x in apart]
    on_five, on_one = (
        judge(drive.odometry(), x, **sonars(n)) for x, n in ((apart, 5), (shared, 1))
    )
    assert [x.risk for x in on_one[2:]] == [x.risk for x in on_five[2:]]
    assert on_one[-1].level is Level.ERROR
    dying = [x for x in shared if x.frame != 'sonar2' or x.time < 1]
    assert 'sonar0 (sonar2)' in judge(drive.odometry(), dying, **sonars(1))[-1].message


def test_frames_beyond_the_limit_are_named():
    drive = Drive(BIG_ROOM, seconds=2)
    scans = [x._replace(frame=f'laser{n}') for x in drive.scans() for n in range(10)]
    assert 'beyond the limit of 8' in judge(drive.odometry(), scans)[-1].message


def segments(scan, count):
    for index, ranges in enumerate(np.split(scan.ranges, count)):
        first = scan.angle_min + scan.angle_increment * index * len(ranges)
        early = 0.05 * (count - 1 - index) / count
        yield scan._replace(
            time=scan.time - early, stamp=scan.stamp - early, ranges=ranges, angle_min=first
        )


def echoes(scan, no_return):
    behind = np.where(np.arange(len(scan.ranges)) % 40 == 0, scan.ranges + 1, no_return)
    for index, ranges in enumerate([scan.ranges, behind, np.full(len(behind), no_return)]):
        yield scan._replace(time=scan.time + 1e-3 * index, ranges=ranges.astype('f4'))


@pytest.mark.parametrize(
    'split',
    [
        lambda x: segments(x, 12),
        lambda x: segments(x, 2),
        lambda x: echoes(x, 0.0),
        lambda x: echoes(x, np.inf),
    ],
)
@pytest.mark.parametrize('view', [270, 360])
def test_a_sweep_in_several_messages_is_one_scan(split, view):
    drive = Drive(ROOM)
    scans = drive.scans(view=view, noise=0.01)
    whole, parts = ordinary(drive, scans), ordinary(drive, [x for y in scans for x in split(y)])
    assert levels(parts, 0.7, 2.5) == {Level.OK}
    assert len(parts) == pytest.approx(len(whole), abs=2)
    assert first_alarm(parts[8:]).time == pytest.approx(first_alarm(whole).time, abs=0.11)
    assert parts[-1].level is Level.ERROR
