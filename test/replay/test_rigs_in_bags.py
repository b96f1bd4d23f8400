"""Clouds, shared topics, joints and a changing footprint, as bags hold them."""

import math

import numpy as np
import pytest
from bags import RADIUS, crash, levels, messages_of, records, replayed, risks, write

from navrisk_monitor.core.samples import Cloud, Echo, Mount, Odom, Scan
from navrisk_monitor.parameter_file import read_parameter_file

CAMERA = Mount.at(0.1, 0.0, 0.4, -math.pi / 2, 0.0, -math.pi / 2)


def cloud_of(scan, heights=(0.0, 0.2, 0.4, 0.6), mount=CAMERA, name='camera/points'):
    """The scan's walls at several heights, and some floor before them."""
    angles = scan.mount.yaw + scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    walls = (scan.ranges * np.exp(1j * angles))[np.cos(angles) > 0.7] + scan.mount.x - mount.x
    layers = [(walls, z) for z in heights] + [(walls * 0.8, heights[0])]
    points = np.concatenate(
        [np.c_[x.real, x.imag, np.full(len(x), z - mount.z)] for x, z in layers]
    )
    return Cloud(scan.time, name, (points @ mount.rotation()).astype('f4'), mount, scan.stamp)


def with_clouds(keep_scans=False, **form):
    samples = crash().samples()
    clouds = [cloud_of(x, **form) for x in samples if isinstance(x, Scan)]
    others = [x for x in samples if keep_scans or not isinstance(x, Scan)]
    return sorted(others + clouds, key=lambda x: x.time)


@pytest.mark.parametrize('kind', ['mcap', 'ros1'])
def test_a_cloud_is_found_and_judged(tmp_path, kind):
    entry, rows = replayed(write(tmp_path / 'bag', records(with_clouds(), kind), kind), *RADIUS)
    assert entry['topics']['cloud'] == ['/camera/points']
    assert levels(rows, end=2.5) == {'OK'}
    assert levels(rows, crash().duration - 1) <= {'WARN', 'ERROR'}
    assert rows[-1]['level'] == 'ERROR'


def test_a_scan_that_was_projected_to_a_cloud_counts_once(tmp_path):
    samples = with_clouds(True, heights=(0.0,), mount=Mount(), name='projected')
    entry, _ = replayed(write(tmp_path / 'bag', records(samples)), *RADIUS)
    assert (entry['topics']['scan'], entry['topics']['cloud']) == (['/scan'], [])
    assert 'cloud_topics' in entry['unused_topics']['/projected']


def test_inspect_writes_a_clouds_topic_and_names_its_mounting(tmp_path, navrisk):
    bag = write(tmp_path / 'bag', records(with_clouds()))
    status, printed = navrisk('inspect', bag, *RADIUS, '--out', tmp_path / 'robot.yaml')
    assert status == 0
    assert 'points' in printed and 'z 0.40 m' in printed
    values = read_parameter_file(tmp_path / 'robot.yaml')
    assert (values['cloud_topics'], values['scan_topics']) == (['camera/points'], [''])


def test_a_cloud_with_no_mounting_is_refused_with_the_form_to_give_it_in(tmp_path):
    bag = write(tmp_path / 'bag', records(with_clouds(), tf=False))
    assert 'X Y Z ROLL PITCH YAW' in replayed(bag, *RADIUS)[0]['error']
    mount = "sensor_mounts:=['camera/points_link 0.1 0 0.4 -1.5708 0 -1.5708']"
    assert replayed(bag, *RADIUS, '-p', mount)[1][-1]['level'] == 'ERROR'


def test_sonars_on_one_topic_replay_as_on_many(tmp_path):
    samples = crash(beams=8, cone=0.5, yaw=0.39).samples()
    apart = records(samples)
    shared = [('sonars' if name.startswith('sonar') else name, *rest) for name, *rest in apart]
    (_, many), (entry, one) = (
        replayed(write(tmp_path / name, rows), *RADIUS)
        for name, rows in (('a', apart), ('b', shared))
    )
    assert len(entry['mounts']) == len({x.source for x in samples if isinstance(x, Echo)})
    np.testing.assert_allclose(risks(one)[2:], risks(many)[2:], atol=1e-6)


def test_a_footprint_that_grows_is_followed_and_left_out_of_the_file(tmp_path, navrisk):
    samples, rows = crash().samples(), records(crash().samples())
    for odom in [x for x in samples if isinstance(x, Odom)][::4]:
        corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) * (0.7 if odom.time > 1.5 else 0.2)
        message = messages_of().footprint(odom.time, odom.pose.outward(corners))
        rows.append(('local_costmap/published_footprint', odom.time + 0.001, message))
    bag = write(tmp_path / 'bag', rows)
    assert levels(replayed(bag)[1], crash().duration - 1.4, crash().duration - 1) == {'ERROR'}
    assert navrisk('inspect', bag, '--out', tmp_path / 'robot.yaml')[0] == 0
    assert not {'footprint', 'robot_radius'} & set(read_parameter_file(tmp_path / 'robot.yaml'))
