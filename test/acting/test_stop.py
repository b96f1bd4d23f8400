"""The stop holds against the obstacle, and opens for a way out."""

import numpy as np
import pytest

from navrisk_monitor.acting.stop_guard import StopGuard
from navrisk_monitor.benchmark.missions import MonitorGuard, RuleGuard, RuleSetting, drive
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.core.samples import Command, Pose, Velocity
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.sim import scenes

WALL = Scene(0.0, Pose(), Circle(0.22), 0.3 + 1j * np.linspace(-1, 1, 99), Velocity())
FORWARD = Velocity(0.3 + 0j)


def stops(guard, time, level, wish=FORWARD, scene=WALL, reason=Reason.CLEAR):
    if wish:
        guard.take(Command(time, wish))
    guard.update(Verdict(time, level, reason), None if level is Level.STALE else scene)
    return guard.stop


@pytest.fixture
def stopped():
    guard = StopGuard(latching=True)
    assert stops(guard, 0.0, Level.ERROR, scene=WALL._replace(velocity=FORWARD))
    return guard


def test_by_default_it_is_error_or_stale():
    guard = StopGuard(latching=False)
    assert guard.stop
    assert [stops(guard, 0.0, level) for level in Level] == [False, False, True, True]


@pytest.mark.parametrize('wish', [FORWARD, Velocity(0.01 + 0j), Velocity(), None, Velocity(np.nan)])
def test_it_holds_however_long_the_level_is_ok(stopped, wish):
    assert all(stops(stopped, step / 10, Level.OK, wish) for step in range(1, 200))
    assert 'held' in stopped.update(Verdict(20.0, Level.OK, Reason.CLEAR), WALL).message


@pytest.mark.parametrize('level', [Level.OK, Level.ERROR])
@pytest.mark.parametrize('way_out', [Velocity(-0.1 + 0j), Velocity(0j, 1.0)])
def test_it_opens_for_a_way_out_and_closes_on_a_lunge(stopped, way_out, level):
    assert not stops(stopped, 1.0, level, way_out)
    assert stops(stopped, 1.1, Level.OK)


def test_it_opens_when_the_obstacle_leaves(stopped):
    assert not stops(stopped, 1.0, Level.OK, scene=WALL._replace(points=WALL.points[:0]))


def test_stale_stops_every_command_and_lifts_no_hold(stopped):
    assert stops(stopped, 1.0, Level.STALE, Velocity(-0.1 + 0j))
    assert stops(stopped, 30.0, Level.OK)


def test_a_pause_lets_the_robot_dock(stopped):
    assert not stops(stopped, 1.0, Level.OK, reason=Reason.PAUSED)


@pytest.mark.parametrize('speed', [0.05, 0.5, 1.2])
def test_a_robot_that_keeps_pushing_never_reaches_the_wall(speed):
    scenario = scenes.wall_ahead(0.5 + 3 * speed, speed, duration=25.0)
    assert drive(scenario, None).collided
    assert not drive(scenario, MonitorGuard(scenario, Model())).collided
    assert not drive(scenario, RuleGuard(scenario, RuleSetting(1.2, 0.05, 1))).collided
