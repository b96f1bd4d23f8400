"""Painted obstacles look as real ones would, and stand where the robot went."""

import numpy as np
import pytest
from drives import RADIUS, Drive, assess, clouds

from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.core.samples import Mount, Odom
from navrisk_monitor.painting.rays import painted
from navrisk_monitor.painting.run_ups import Painter
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.worlds import box, disc

HALL, CENTRE, SIZE = box(0j, 12 + 12j), 1.5 + 0.3j, 0.2


def paint(reading):
    return painted(reading, np.array([CENTRE]), SIZE, np.random.default_rng(0))


def still(world):
    return Drive(world, 0.0, seconds=0.1)


@pytest.mark.parametrize('mount', [Mount(), Mount(0.1, -0.05, 2.0), Mount(0.1, 0.0, 1.0, True)])
def test_a_painted_scan_is_that_of_a_real_obstacle(mount):
    empty, real = (still(x).scans(mount=mount)[0] for x in (HALL, HALL + disc(CENTRE, SIZE)))
    assert paint(empty).ranges == pytest.approx(real.ranges, abs=0.03)


def test_so_are_painted_echoes():
    empty, real = (still(x).echoes([0.0, 0.4, 2.0]) for x in (HALL, HALL + disc(CENTRE, SIZE)))
    assert [paint(x).range for x in empty] == pytest.approx([x.range for x in real], abs=0.03)


def test_so_is_a_painted_cloud():
    yaws, pitches = (x.ravel() for x in np.meshgrid(np.linspace(-0.6, 0.6, 50), (-0.3, 0.0, 0.1)))
    rays = np.c_[np.cos(yaws) * np.cos(pitches), np.sin(yaws) * np.cos(pitches), np.sin(pitches)]
    empty, real = (
        clouds(still(x), Mount(z=0.4), rays, [(0, 2)])[0]
        for x in ([HALL], [HALL + disc(CENTRE, SIZE)])
    )
    assert paint(empty).points == pytest.approx(real.points, abs=0.04)


def test_an_obstacle_behind_a_wall_does_not_show():
    scan = still(box(0j, 2 + 2j)).scans()[0]
    assert paint(scan) is scan


def run_ups(drive, samples=None):
    painter = Painter()
    for sample in samples or in_order([drive.odometry(), drive.scans(noise=0.005)]):
        painter.take(sample)
    return [x for _ in range(12) if (x := painter.run_up(Circle(RADIUS)))]


@pytest.mark.parametrize('angular', [0.0, 0.4])
def test_the_robot_touches_a_painted_obstacle_at_the_contact(angular):
    made = run_ups(Drive(HALL, 0.5, angular, seconds=8))
    assert {x.moves for x in made} == {False, True}
    for run_up in made:
        gaps = [x.forecast.outlook.clearances[0, 0] for x in assess(run_up.samples) if x.forecast]
        assert gaps[-1] < (0.25 if run_up.moves else 0.07) < gaps[-20]


def test_nothing_is_painted_before_a_parked_robot_or_across_a_jump_in_the_odometry():
    assert not run_ups(Drive(HALL, 0.0, seconds=8))
    drive = Drive(HALL, 0.5, seconds=8)
    jumping = [Odom(x.time, drive.pose(x.time % 5)) for x in drive.odometry()]
    assert not run_ups(drive, in_order([jumping, drive.scans()]))
