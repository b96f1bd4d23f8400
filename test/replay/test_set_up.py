"""Replay finds a bag's topics, mountings and size, and inspect writes them down."""

import math

import numpy as np
import pytest
from bags import RADIUS, crash, levels, messages_of, records, replayed, risks, tour, write

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Mount, Odom, Scan
from navrisk_monitor.parameter_file import read_parameter_file


def copies(rows, topic, name):
    return [(name, time, message) for source, time, message in rows if source == topic]


def with_scans(samples, change):
    return [change(x) if isinstance(x, Scan) else x for x in samples]


def test_one_sensor_is_never_counted_twice_and_unused_topics_are_named(tmp_path):
    rows = records(crash().samples())
    rows += copies(rows, 'scan', 'stable_scan') + copies(rows, 'odom', 'ground_truth/odom')
    entry, _ = replayed(write(tmp_path / 'bag', rows), *RADIUS)
    assert (entry['topics']['scan'], entry['topics']['odometry']) == (['/scan'], ['/odom'])
    assert set(entry['unused_topics']) == {'/stable_scan', '/ground_truth/odom'}


def test_two_robots_in_one_bag_do_not_mix(tmp_path):
    rows = records(crash().samples(), prefix='a/') + records(tour().samples()[:250], prefix='b/')
    bag = write(tmp_path / 'bag', rows)
    alone = replayed(write(tmp_path / 'alone', records(crash().samples())), *RADIUS)[1]
    entry, verdicts = replayed(bag, *RADIUS)
    np.testing.assert_allclose(risks(verdicts)[: len(alone)], risks(alone), atol=1e-4)
    assert '--namespace /b' in entry['unused_topics']['/b/scan']
    assert replayed(bag, *RADIUS, '--namespace', 'b')[0]['topics']['scan'] == ['/b/scan']


def test_odometry_may_be_on_tf_alone(tmp_path):
    samples, messages = crash().samples(), messages_of()
    rows = records([x for x in samples if not isinstance(x, Odom)])
    rows += [('tf', x.time, messages.odometry_transform(x)) for x in samples if isinstance(x, Odom)]
    entry, verdicts = replayed(write(tmp_path / 'bag', rows), *RADIUS)
    assert entry['topics']['odometry'] == ['/tf']
    assert levels(verdicts) == {'OK', 'WARN', 'ERROR'}


@pytest.mark.parametrize(
    ('left_out', 'remedy'),
    [('odom', 'no odometry'), ('scan', 'no LaserScan'), ('tf_static', 'sensor_mounts')],
)
def test_a_bag_that_lacks_an_input_is_refused_with_the_remedy(tmp_path, left_out, remedy):
    rows = [row for row in records(crash().samples()[:40]) if row[0] != left_out]
    assert remedy in replayed(write(tmp_path / 'bag', rows), *RADIUS)[0]['error']


@pytest.mark.parametrize('upside_down', [False, True])
def test_a_missing_mounting_is_fitted(tmp_path, upside_down):
    samples = tour().samples()
    if upside_down:
        samples = with_scans(samples, lambda x: x._replace(ranges=x.ranges[::-1]))
    entry, _ = replayed(write(tmp_path / 'bag', records(samples, tf=False)), *RADIUS)
    mount = entry['mounts']['/scan']
    assert (mount['from'], mount['upside_down']) == ('fitted', upside_down)
    assert [mount[x] for x in ('x', 'y', 'yaw')] == pytest.approx([0.1, 0.0, 2.0], abs=0.06)


def test_an_unknown_size_is_taken_large_and_said(tmp_path):
    entry, rows = replayed(write(tmp_path / 'bag', records(crash().samples())))
    assert any('set robot_radius' in note for note in entry['notes'])
    assert 'set robot_radius' in rows[-1]['message']


def test_the_size_comes_from_nav2s_footprint(tmp_path):
    samples, corners = crash().samples(), np.array([1 + 0.8j, -1 + 0.8j, -1 - 0.8j, 1 - 0.8j]) * 0.2
    rows = records(samples)
    for odom in [x for x in samples if isinstance(x, Odom)][::4]:
        message = messages_of().footprint(odom.time, odom.pose.outward(corners))
        rows.append(('local_costmap/published_footprint', odom.time + 0.001, message))
    entry, _ = replayed(write(tmp_path / 'bag', rows))
    assert entry['parameters']['footprint'].startswith('[[0.2, 0.16]')


def test_a_pause_is_stale_and_a_reset_clock_runs_on(tmp_path):
    rows = records(tour().samples())
    rows = [x for x in rows if not (x[0] == 'scan' and 5 < x[1] < 9)]
    entry, verdicts = replayed(write(tmp_path / 'bag', rows + rows, sort=False), *RADIUS)
    assert levels(verdicts, 5.9, 9.0) == {'STALE'}
    assert 'STALE' not in levels(verdicts, 9.3, tour().duration - 0.1)
    assert entry['seconds'] == pytest.approx(2 * tour().duration, abs=0.3)


def test_too_many_beams_are_refused(tmp_path):
    samples = with_scans(crash().samples()[:20], lambda x: x._replace(ranges=np.ones(30_000)))
    assert 'limit is 20000' in replayed(write(tmp_path / 'bag', records(samples)))[0]['error']


def test_inspect_finds_a_wrong_mounting_a_post_and_a_wrong_clock(tmp_path, navrisk):
    def spoil(scan):
        ranges = scan.ranges.copy()
        ranges[100:106] = 0.2
        return scan._replace(ranges=ranges, mount=Mount(0.1), stamp=scan.stamp - 3 * 86400)

    bag = write(tmp_path / 'bag', records(with_scans(tour().samples(), spoil)))
    status, printed = navrisk('inspect', bag, *RADIUS, '--out', tmp_path / 'robot.yaml')
    assert status == 0
    assert all(x in printed for x in ('SCANS DISAGREE', 'the robot itself', '3.0 days behind'))
    parameters = Parameters().updated(read_parameter_file(tmp_path / 'robot.yaml', 'any'))
    assert parameters.mounts()['scan_link'].yaw == pytest.approx(2.0, abs=0.06)
    (hit,) = parameters.self_hits_of('scan')
    assert hit.start < math.radians(103 - 180) % math.tau - math.tau * (hit.start < 0) < hit.end
    entry, _ = replayed(bag, '--params-file', tmp_path / 'robot.yaml')
    assert entry['mounts']['/scan']['from'] == 'sensor_mounts'


def test_inspect_overwrites_no_earlier_file(tmp_path, navrisk, monkeypatch):
    bag = write(tmp_path / 'bag', records(crash().samples()))
    monkeypatch.chdir(tmp_path)
    (tmp_path / 'navrisk.yaml').write_text('mine')
    assert navrisk('inspect', bag)[0] == 0
    assert (tmp_path / 'navrisk.yaml').read_text() == 'mine'
    assert read_parameter_file(tmp_path / 'navrisk-2.yaml')['scan_topics'] == ['scan']
