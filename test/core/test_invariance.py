"""The same drive gives the same verdicts, however the robot's drivers spell it."""

import functools
import math

import numpy as np
import pytest
from drives import Drive, edited, first_alarm, judge, judge_in_this_order
from hypothesis import given, settings
from hypothesis import strategies as st

from navrisk_monitor.core.samples import Mount
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.worlds import disc, wall

quick = settings(max_examples=12)
DRIVE = Drive(wall(3 - 2j, 3 + 2j) + wall(-1 + 1.1j, 2 + 1.1j) + disc(1 - 0.9j, 0.2))


@functools.cache
def plain():
    return DRIVE.verdicts()


def assert_same(verdicts):
    judged, expected = (
        [x for x in run if x.level is not Level.STALE] for run in (verdicts, plain())
    )
    assert [x.risk for x in judged] == pytest.approx([x.risk for x in expected], abs=5e-3)


@quick
@given(st.integers(-180, 180), st.booleans())
def test_any_turned_or_upside_down_mounting(degrees, upside_down):
    mount = Mount(0.0, 0.0, math.radians(degrees), upside_down)
    assert_same(judge(DRIVE.odometry(), DRIVE.scans(mount=mount)))


@quick
@given(st.floats(-0.15, 0.15), st.floats(-0.15, 0.15), st.floats(-3.2, 3.2), st.booleans())
def test_any_offset_mounting(x, y, yaw, upside_down):
    verdicts = judge(DRIVE.odometry(), DRIVE.scans(mount=Mount(x, y, yaw, upside_down)))
    assert first_alarm(verdicts).time == pytest.approx(first_alarm(plain()).time, abs=0.11)


@quick
@given(st.integers(0, 359), st.booleans())
def test_any_beam_order(start, reverse):
    def reorder(scan):
        ranges, first = np.roll(scan.ranges, -start), scan.angle_min + start * scan.angle_increment
        if not reverse:
            return scan._replace(ranges=ranges, angle_min=first)
        last = first + 359 * scan.angle_increment
        return scan._replace(
            ranges=ranges[::-1], angle_min=last, angle_increment=-scan.angle_increment
        )

    assert_same(judge(DRIVE.odometry(), map(reorder, DRIVE.scans())))


@pytest.mark.parametrize('spelling', [0.0, math.nan, 8.0, 9.0, 65.535, 0.01, -1.0])
def test_any_spelling_of_no_return(spelling):
    scans = edited(DRIVE.scans(), lambda r, _: np.putmask(r, np.isinf(r), spelling))
    assert_same(judge(DRIVE.odometry(), scans))


offsets = st.one_of(st.just(0.0), st.floats(0.5, 90), st.floats(1e3, 1e9))


@quick
@given(offsets, offsets, st.integers(0, 2 * 10**9))
def test_any_clock_offset(odometry_offset, scan_offset, epoch):
    if 0 < odometry_offset - scan_offset < 5.1:  # that may be latency, and rightly matters
        odometry_offset = scan_offset
    odometry = [x._replace(stamp=x.stamp + odometry_offset) for x in DRIVE.odometry()]
    scans = [x._replace(stamp=x.stamp + scan_offset) for x in DRIVE.scans()]
    assert_same(
        judge_in_this_order(x._replace(time=x.time + epoch) for x in in_order([odometry, scans]))
    )
