"""Zones, in which slow close approaches are expected."""

import numpy as np
import pytest
from drives import BIG_ROOM, Drive, is_warned, judge, levels, person, until_contact
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

from navrisk_monitor.core.geometry.zones import Zones
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import MapFix, Pose
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.sim.worlds import wall

ODOM_FRAME = Pose(10 + 20j, np.pi / 2)  # so the robot drives along the map's y
DOCK = ['dock [[9, 20.2], [11, 20.2], [11, 24], [9, 24]]']


def docking(speed=0.1, gap=0.6):
    dock = 0.22 + gap
    return until_contact(Drive(BIG_ROOM + wall(dock - 1j, dock + 1j), speed, seconds=9))


def fixes(drive, stamp=lambda time: 101 + time, end=np.inf):
    return [MapFix(t, ODOM_FRAME, stamp(t)) for t in drive.times(5, 0.01) if t < end]


def verdicts_of(drive, localisation, scans=None, zones=DOCK):
    scans = scans or drive.scans(noise=0.005)
    return judge(drive.odometry(), scans, drive.commands(), localisation, zones=zones)


def test_a_slow_approach_is_ok_in_a_zone_and_nowhere_else():
    drive = docking()
    verdicts = verdicts_of(drive, fixes(drive))
    assert levels(verdicts) == {Level.OK}
    assert (verdicts[5].reason, verdicts[-1].reason) == (Reason.CLEAR, Reason.ZONE)
    assert 'the zone dock' in verdicts[-1].message
    elsewhere = ['[[0, -1], [3, -1], [3, 1], [0, 1]]']  # where the odometry has it
    assert is_warned(verdicts_of(drive, fixes(drive), zones=elsewhere), drive)


def test_a_fast_approach_is_not_silenced():
    drive = docking(0.4, 2.0)
    assert is_warned(verdicts_of(drive, fixes(drive)), drive)


def test_one_who_runs_into_it_is_not_silenced():
    drive = until_contact(Drive(lambda t: BIG_ROOM + person(5.5, -1.0, t), 0.1, seconds=6))
    assert is_warned(verdicts_of(drive, fixes(drive)), drive)


def test_stale_is_not_silenced():
    drive = docking()
    verdicts = verdicts_of(drive, fixes(drive), [x for x in drive.scans() if x.time < 4])
    assert levels(verdicts, 5) == {Level.STALE}


@pytest.mark.parametrize(
    'stale',
    [{'end': 0}, {'end': 2.5}, {'stamp': lambda t: 101.0}, {'stamp': lambda t: 90 + t}],
    ids=['never', 'ends', 'repeats', 'lags'],
)
def test_zones_lapse_with_the_localisation(stale):
    drive = docking()
    assert is_warned(verdicts_of(drive, fixes(drive, **stale)), drive)


def test_a_static_transform_never_lapses():
    assert levels(verdicts_of(docking(), [MapFix(0.0, ODOM_FRAME, 0.0, True)])) == {Level.OK}


@given(st.lists(st.floats(0.2, 5), min_size=3, max_size=9), st.complex_numbers(max_magnitude=4))
def test_a_point_is_inside_where_matplotlib_says_so(radii, point):
    corners = radii * np.exp(2j * np.pi * np.arange(len(radii)) / len(radii) + 0.1j)
    pairs = np.column_stack([corners.real, corners.imag])
    inside = Path(pairs).contains_point((point.real, point.imag))
    assert bool(Zones([str(pairs.tolist())]).at(point)) == inside


@pytest.mark.parametrize(
    'entry',
    [
        'dock: [[0, 0], [1, 0], [1, 1], [0, 0]]',
        {'dock': [[0, 0], [1, 0], [1, 1]]},
        ' dock [(0, 0), (1., 0), (1, 1),]',
    ],
)
def test_a_zone_is_read_as_people_write_it(entry):
    assert Zones(Parameters(zones=[entry]).zones).at(0.8 + 0.2j) == 'dock'


@pytest.mark.parametrize(
    ('entry', 'cause'),
    [
        ('dock [[0, 0], [1, 0]]', '3 to'),
        ('dock', 'corners'),
        ('[[0,0],[1,1],[1,0],[0,1]]', 'crosses'),
    ],
)
def test_a_wrong_zone_is_refused(entry, cause):
    with pytest.raises(ParameterError, match=cause):
        Parameters(zones=[entry])
