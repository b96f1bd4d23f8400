"""The guard slows before it stops, holds without chatter, and takes nothing unseen for clear."""

import math

import numpy as np
import pytest
from guarded import Guarded, closings

from navrisk_monitor.acting.safe_speed import steering
from navrisk_monitor.acting.threats import Threats
from navrisk_monitor.core.geometry.brakes import Brakes
from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.core.samples import MapFix, Mount, Pose, Scan, Velocity
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.specs import Robot, Sensor
from navrisk_monitor.sim.traffic import mover
from navrisk_monitor.sim.worlds import box, disc

NOISY = Sensor(noise=0.01)
BOX = Robot(0.3, 0.3, 0.2)
ROOM = box(0j, 14 + 8j)
wirings = pytest.mark.parametrize('filters', [True, False], ids=['filter', 'lock'])


def held_at_a_wall(filters=True):
    robot = Guarded(scenes.wall_ahead(1.5, sensor=NOISY), filters)
    robot.drive(0.4, 6)
    assert robot.actions[-1].stop
    return robot


@wirings
@pytest.mark.parametrize('speed', [0.01, 0.05, 0.5, 1.2])
@pytest.mark.parametrize('body', [Robot(), BOX], ids=['round', 'box'])
def test_a_robot_that_keeps_pushing_is_held_short_of_the_wall(speed, body, filters):
    distance = body.front + 0.06 + 3 * speed
    robot = Guarded(scenes.wall_ahead(distance, sensor=NOISY, robot=body), filters)
    assert closings(robot.drive(speed, 15)) <= 3
    assert all(action.stop for action in robot.drive(speed, 3))
    assert 0.01 < distance - body.front - robot.x < 0.2 + speed
    values = robot.verdict.values()
    assert (values['reason'], values['held'], values['speed_share']) == ('held', 'true', '0.000')
    assert robot.verdict.level is Level.WARN


@wirings
@pytest.mark.parametrize('obeys_limit', [True, False])
@pytest.mark.parametrize(
    ('base', 'parameters'),
    [
        (Robot(deceleration=0.25), {'max_deceleration': 0.25}),
        (Robot(delay=1.0), {'reaction_time': 1.1}),
        (Robot(delay=1.0), {}),
    ],
    ids=['weak', 'late', 'late and untold'],
)
def test_a_poor_base_is_kept_to_what_it_can_stop_from(base, parameters, filters, obeys_limit):
    robot = Guarded(scenes.wall_ahead(6.0, robot=base, sensor=NOISY), filters, **parameters)
    robot.drive(0.8, 20, obeys_limit=obeys_limit)
    assert robot.x > 3.5


@wirings
@pytest.mark.parametrize('wall', [0.8, 1.1, 1.4])
def test_a_late_base_is_safe_before_its_latency_can_be_measured(wall, filters):
    base = Robot(acceleration=1.5, delay=1.0)
    robot = Guarded(scenes.wall_ahead(wall, robot=base, sensor=NOISY), filters)
    robot.drive(None, 0.5)
    robot.drive(0.8, 5)
    assert robot.x < wall - 0.24
    assert robot.x > 0 or not filters


def test_weak_brakes_keep_the_speed_within_the_sensors_range():
    base, sensor = Robot(deceleration=0.25), Sensor(range_max=1.5, noise=0.005)
    robot = Guarded(scenes.corridor(1.5, robot=base, sensor=sensor))
    fastest = max(abs(action.command.linear) for action in robot.drive(1.4, 8))
    assert 0.5 < fastest < math.sqrt(2 * 0.25 * (1.5 - 0.22))


@wirings
@pytest.mark.parametrize('body', [Robot(), BOX], ids=['round', 'box'])
def test_it_passes_a_door_with_4_cm_on_each_side(body, filters):
    half = body.inner_radius + 0.04
    frame = [*box(1.5 + (half + 1) * 1j, 0.2 + 2j), *box(1.5 - (half + 1) * 1j, 0.2 + 2j)]
    robot = Guarded(scenes.scripted([*ROOM, *frame], robot=body, sensor=NOISY), filters)
    robot.drive(0.3, 10)
    assert robot.x > 2.5


@wirings
def test_standing_6_cm_from_something_under_a_restless_stack_gives_no_chatter(filters):
    robot, rng = Guarded(scenes.parked(0.06, sensor=NOISY), filters), np.random.default_rng(0)
    for _ in range(200):
        robot.drive(rng.normal(0.01, 0.02), 0.1, turn=rng.normal(0, 0.1))
    assert closings(robot.actions) <= 3


@wirings
@pytest.mark.parametrize('gap', [0.02, 0.03, 0.06])
@pytest.mark.parametrize('body', [Robot(), BOX], ids=['round', 'box'])
def test_it_reverses_along_a_noisy_wall(gap, body, filters):
    wall = box((2 - body.inner_radius - gap) * 1j, 20 + 4j)
    robot = Guarded(scenes.scripted(wall, robot=body, sensor=NOISY), filters)
    robot.drive(0.0, 1)
    assert not any(action.stop for action in robot.drive(-0.15, 8))


@wirings
@pytest.mark.parametrize(('speed', 'turn'), [(-0.15, 0.0), (0.0, 1.0)])
def test_a_hold_opens_for_a_way_out_and_closes_on_a_lunge(speed, turn, filters):
    robot = held_at_a_wall(filters)
    assert robot.drive(speed, 0.2, turn)[-1].command == Velocity(complex(speed), turn)
    assert robot.drive(0.4, 3)[-1].stop


@wirings
@pytest.mark.parametrize('speed', [0.0, None])
def test_a_hold_outlasts_a_waiting_stack_until_the_obstacle_leaves(speed, filters):
    cart = mover(1.2 + 0j, 1j, 0.8, half=0.2 + 0j, rest=9.0, rest_rate=0.0, wander=0.0)
    robot = Guarded(scenes.scripted(ROOM, movers=cart, sensor=NOISY), filters)
    robot.drive(0.4, 6)
    assert all(action.stop for action in robot.drive(speed, 2.5))
    assert not robot.drive(speed, 3)[-1].stop


@pytest.mark.parametrize('speed', [math.nan, math.inf, 1e300])
def test_a_command_that_is_no_velocity_stops_the_robot(speed):
    robot = Guarded(scenes.corridor())
    robot.drive(0.3, 1)
    assert robot.drive(speed, 0.1)[0].command == Velocity()


def test_a_silent_stack_stops_the_robot():
    robot = Guarded(scenes.corridor())
    assert robot.drive(0.3, 1)[-1].command == Velocity(0.3 + 0j)
    assert robot.drive(None, 0.7)[-1].command == Velocity()


def test_a_command_that_waited_while_the_process_hung_is_not_passed_on():
    robot = Guarded(scenes.corridor())
    robot.drive(0.3, 1)
    assert robot.guard.decide(robot.simulation.time + 2).stop


def halves(working):
    def split(sample):
        if not isinstance(sample, Scan):
            return [sample]
        front, rear = np.split(np.roll(sample.ranges, -90), 2)
        both = {'front': (front, 0.0), 'rear': (rear, math.pi)}
        half = sample._replace(angle_min=-math.pi / 2)
        return [
            half._replace(source=name, ranges=both[name][0], mount=Mount(yaw=both[name][1]))
            for name in working
        ]

    return split


@wirings
@pytest.mark.parametrize('wall', [1.5, 9.0], ids=['held', 'under way'])
def test_where_the_front_lidar_has_died_nothing_is_clear(wall, filters):
    robot = Guarded(scenes.wall_ahead(wall), filters, scan_topics=('front', 'rear'))
    robot.through = halves(['front', 'rear'])
    robot.drive(0.5, 5)
    robot.through = halves(['rear'])
    robot.drive(0.5, 3)
    stood = robot.x
    robot.drive(0.5, 40)
    assert robot.x == pytest.approx(stood, abs=0.01)
    assert robot.verdict.reason in (Reason.HELD, Reason.HELD_BLIND)
    robot.drive(-0.2, 2)
    assert robot.x < stood - 0.2


@pytest.mark.parametrize(('blind_speed', 'way'), [(0.0, 0.0), (0.1, 0.5)])
def test_unseen_ground_is_crossed_only_at_blind_speed(blind_speed, way):
    scenario = scenes.scripted(ROOM, sensor=Sensor(spread=math.pi))
    robot = Guarded(scenario, blind_speed=blind_speed)
    robot.drive(-0.4, 5)
    assert -robot.x == pytest.approx(way, abs=0.1)


@pytest.mark.parametrize('speed', [0.5, 0.0, None])
def test_a_lidar_that_died_under_way_is_never_taken_for_switched_off(speed):
    robot = Guarded(scenes.corridor())
    robot.drive(0.5, 2)
    robot.through = lambda sample: [] if isinstance(sample, Scan) else [sample]
    robot.drive(0.5, 2)
    assert all(action.stop for action in robot.drive(speed, 5))
    assert robot.verdict.reason is Reason.SENSOR_SILENT


def test_a_pause_lets_the_robot_dock():
    robot = held_at_a_wall()
    robot.monitor.pause(robot.simulation.time, 30)
    assert not robot.drive(0.02, 0.3)[-1].stop


def test_what_held_the_robot_is_offered_to_the_costmap_for_a_while():
    robot, threats = Guarded(scenes.scripted([*ROOM, *disc(1.5 + 0j, 0.1)])), Threats()

    def offered(speed, seconds):
        for _ in range(10 * seconds):
            robot.drive(speed, 0.1)
            refusal = robot.guard.refusal
            points = threats.update(robot.seen, refusal and refusal.obstacle)
        return points + robot.x

    assert not len(offered(0.0, 1))
    for points in (offered(0.5, 5), offered(-0.1, 8)):
        assert len(points) and abs(abs(points - 1.5) - 0.1).max() < 0.02
    assert not len(offered(0.0, 9))


def test_a_robot_that_brakes_in_a_bend_is_not_sent_straight_into_the_wall():
    wall = 1.0 + 1j * np.linspace(-2, 2, 200)
    bend = Velocity(0.8 + 0j, 1.2)
    scene = Scene(0.0, Pose(), Circle(0.22), wall, bend, brakes=Brakes(0.3, 0.25))
    assert steering(scene, bend) == 1.2
    assert steering(scene._replace(brakes=Brakes()), bend) == 0.0


def test_in_a_zone_a_slow_command_passes_and_a_fast_one_is_guarded():
    robot = Guarded(scenes.wall_ahead(1.0), zones=('[[-1, -1], [2, -1], [2, 1], [-1, 1]]',))
    robot.monitor.update(MapFix(0.0, Pose(), static=True))
    robot.drive(0.1, 7.0)
    assert {x.share for x in robot.drive(0.1, 0.7)} == {1.0}
    assert robot.x > 0.73
    assert robot.drive(0.5, 2.0)[-1].stop
