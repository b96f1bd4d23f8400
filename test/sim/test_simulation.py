"""The simulator's physics, ground truth and variety."""

import json

import numpy as np
import pytest
from PIL import Image

from navrisk_monitor.core.samples import Scan, Velocity
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.map_file import read_map
from navrisk_monitor.sim import scenes, specs, worlds
from navrisk_monitor.sim.maps import MapWorlds
from navrisk_monitor.sim.nav2.rigs import stock_driver
from navrisk_monitor.sim.scenarios import TRAINING_CONTROLLERS, Mix, draw
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import CONTROLLERS, Driver, Robot, Sensor


def run(scenario):
    return Simulation(scenario).run()


def test_a_seed_decides_the_episode():
    one, again, other = (run(draw(seed)) for seed in (5, 5, 6))
    assert np.array_equal(one.scans, again.scans)
    assert np.array_equal(one.odometry, again.odometry)
    assert one.odometry.tobytes() != other.odometry.tobytes()


def test_stepping_from_outside_gives_the_same_samples():
    simulation, stepped = Simulation(draw(3, Mix(sonar=0.0))), []
    while not simulation.finished:
        stepped += simulation.step()
    whole = run(simulation.scenario).samples()
    assert [(type(x), x.time) for x in stepped] == [(type(x), x.time) for x in whole]


def test_a_command_from_outside_takes_effect_late_and_within_the_limits():
    robot = Robot(acceleration=1.0, delay=0.3, lag=0.025)
    simulation = Simulation(scenes.corridor(speed=0.0, robot=robot))
    for _ in range(8):
        simulation.step(Velocity(1.0))
    assert simulation.pose.position == pytest.approx(0.5 * 0.5**2, abs=0.01)


def test_a_lidar_measures_the_room_from_its_mounting():
    episode = run(scenes.parked(0.78, sensor=Sensor(beams=4, offset=0.1, yaw=np.pi / 2)))
    scan = next(x for x in episode.samples() if isinstance(x, Scan))
    assert scan.ranges == pytest.approx([2.5, 0.9, 2.5, 2.1], abs=1e-4)


@pytest.mark.parametrize(('robot', 'front'), [(Robot(0.3), 0.3), (Robot(0.4, 0.1, 0.2), 0.4)])
def test_a_collision_is_the_footprints_touch(robot, front):
    simulation = Simulation(scenes.wall_ahead(2.0, robot=robot))
    track = simulation.run().track()
    assert simulation.pose.position.real == pytest.approx(2.0 - front, abs=0.015)
    assert np.flatnonzero(track.collision)[0] >= len(track.collision) - 2
    assert 1 <= track.near_miss.sum() <= 3


@pytest.mark.parametrize(('gap', 'near_miss'), [(0.08, True), (0.12, False)])
def test_a_near_miss_is_a_clearance_under_10_cm(gap, near_miss):
    episode = run(scenes.corridor(2 * (0.22 + gap)))
    assert (episode.collided, episode.track().near_miss.any()) == (False, near_miss)
    assert not run(scenes.parked(0.05)).track().near_miss.any()


def test_a_deviation_is_over_a_metre_from_the_path():
    episode = run(scenes.corridor(9.0, route=np.linspace(0, 3j, 60)))
    deviating = episode.track().path_deviation[:-1]
    assert episode.steps['position'][deviating].real.min() == pytest.approx(1.03, abs=0.04)


def test_a_lost_robot_collides_where_a_located_one_passes():
    doorway = worlds.wall(3 + 0.35j, 3 + 5j) + worlds.wall(3 - 0.35j, 3 - 5j)
    route = np.linspace(0, 5, 100) + 0j

    def collisions(drift):
        driver = Driver(specs.PURE_PURSUIT, drift=drift)
        scenario = scenes.scripted(doorway, route=route)._replace(driver=driver)
        return sum(run(scenario._replace(seed=seed)).collided for seed in range(20))

    assert collisions(0.0) == 0
    assert collisions(0.3) > 5


@pytest.mark.parametrize('controller', specs.NAV2)
def test_nav2_plans_around_what_it_sees_and_hits_what_it_overlooks(controller):
    pieces = worlds.box(2 + 0j, 8 + 5j) + worlds.disc(3.5 + 0.05j, 0.15, mapped=False)
    scenario = scenes.scripted(pieces, route=np.linspace(0, 5, 100) + 0j, area=(-2 - 2.5j, 8 + 5j))
    sound, blind = (
        run(
            scenario._replace(
                driver=stock_driver(Robot(), controller)._replace(overlooks=x), plan_length=9.0
            )
        )
        for x in (False, True)
    )
    assert (sound.arrived, sound.track().near_miss.any(), blind.collided) == (True, False, True)
    first, *_, last = (np.abs(x.points - 3.5).min() for x in sound.plans() if x.points[0].real < 2)
    assert first < 0.15 < 0.4 < last


def test_the_training_mix_is_varied_and_leaves_one_controller_out():
    episodes = [run(draw(seed)) for seed in range(200)]
    scenarios = [x.scenario for x in episodes]
    assert {CONTROLLERS[x.driver.controller] for x in scenarios} == set(TRAINING_CONTROLLERS)
    assert 'gap_follower' not in TRAINING_CONTROLLERS
    assert {x.world for x in scenarios} == set(worlds.GENERATORS)
    assert {(bool(x.sensor.cone), bool(x.robot.half_width)) for x in scenarios} >= {
        (True, False),
        (False, True),
    }
    assert 0.05 < np.mean([x.collided for x in episodes]) < 0.35
    assert np.mean([x.arrived for x in episodes if len(x.scenario.route)]) > 0.5


def test_simulated_bags_replay_with_no_option(tmp_path, navrisk):
    seed = next(seed for seed in range(50) if run(draw(seed)).collided)
    assert navrisk('simulate', '-n', 2, '--seed', seed, '--out', tmp_path, '-j', 1)[0] == 0
    assert (
        navrisk('replay', *sorted(tmp_path.iterdir()), '--out', tmp_path / 'out', '-j', 1)[0] == 0
    )
    first, _ = json.loads((tmp_path / 'out/summary.json').read_text())['bags']
    assert first['events'][-1]['kind'] == 'contact'


def write_map(folder, negate=0):
    pixels = np.zeros((120, 160), np.uint8)
    pixels[5:-5, 5:-5], pixels[5:20, 5:20], pixels[50:70, 70:90] = 254, 205, 0
    Image.fromarray(255 - pixels if negate else pixels).save(folder / 'map.pgm')
    entries = {'image': 'map.pgm', 'resolution': 0.05, 'negate': negate, 'free_thresh': 0.196}
    entries['origin'] = [0, 0, 0]
    (folder / 'map.yaml').write_text(''.join(f'{key}: {x}\n' for key, x in entries.items()))
    return folder / 'map.yaml'


@pytest.mark.parametrize('negate', [0, 1])
def test_a_map_becomes_a_world_whose_unknown_cells_are_not_free(tmp_path, negate):
    path = write_map(tmp_path, negate)
    assert read_map(path).free.sum() == 110 * 150 - 15 * 15 - 20 * 20
    scenario = draw(0, Mix({'pure_pursuit': 1.0}, ((MapWorlds(path).draw, 1.0),)))
    assert ((scenario.route.real > 0.25) & (scenario.route.real < 7.8)).all()


@pytest.mark.parametrize(
    ('key', 'value', 'remedy'),
    [('resolution', '', 'resolution'), ('image', 'gone.pgm', 'gone.pgm'), ('negate', '[', 'YAML')],
)
def test_a_bad_map_is_refused_by_its_cause(tmp_path, key, value, remedy):
    path = write_map(tmp_path)
    lines = [x for x in path.read_text().splitlines() if not x.startswith(key)]
    path.write_text('\n'.join([*lines, f'{key}: {value}' if value else '']))
    with pytest.raises(NavriskError, match=remedy):
        MapWorlds(path).check()
