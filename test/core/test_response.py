"""The base's latency and braking are measured from its commands and its odometry."""

import math

import pytest

from navrisk_monitor.core.geometry.brakes import Brakes
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Command, Velocity
from navrisk_monitor.parameter_file import read_parameter_file
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Robot


def stop_and_go(base, laps=2, every=1):
    simulation = Simulation(scenes.corridor(robot=base._replace(odometry_error=0.01), duration=99))
    speeds = ([0.0] * 10 + [0.8] * 25 + [0.0] * 40) * laps
    samples = []
    for step, speed in enumerate(speeds):
        arrived = simulation.step(Velocity(complex(speed)))
        samples += [x for x in arrived if not (isinstance(x, Command) and step % every)]
    return samples


def after(samples):
    monitor = Monitor(Parameters(robot_radius=0.22))
    return monitor, [x for x in map(monitor.update, samples) if x][-1].scene.brakes


@pytest.mark.parametrize(('delay', 'braking'), [(0.05, 0.25), (1.0, 3.0), (0.5, 0.6), (1.6, 0.8)])
@pytest.mark.parametrize('every', [1, 5])
def test_what_is_worse_than_the_parameters_is_used_and_named(delay, braking, every):
    base = Robot(delay=delay, deceleration=braking)
    monitor, brakes = after(stop_and_go(base, every=every))
    assert brakes.reaction_time == pytest.approx(max(delay + base.lag, 0.3), abs=0.15)
    assert brakes.deceleration == pytest.approx(min(braking, 1.5), rel=0.2)
    warnings = ' '.join(monitor.measured.warnings(Brakes()))
    assert ('reaction_time' in warnings, 'max_decel' in warnings) == (delay > 0.3, braking < 1.5)


def test_a_good_base_changes_nothing():
    monitor, brakes = after(stop_and_go(Robot(deceleration=2.5)))
    assert brakes == Brakes() and not monitor.measured.warnings(brakes)


def test_a_base_that_obeys_another_topic_is_not_measured():
    samples = stop_and_go(Robot())
    others = [
        x._replace(velocity=Velocity(0.3 + 0j)) if isinstance(x, Command) else x for x in samples
    ]
    monitor, brakes = after(others)
    assert brakes == Brakes() and math.isnan(monitor.measured.latency)


def test_inspect_writes_them(tmp_path, navrisk):
    write_bag(tmp_path / 'bag', stop_and_go(Robot(delay=0.6, deceleration=0.4)))
    status, printed = navrisk('inspect', tmp_path / 'bag', '--out', tmp_path / 'robot.yaml')
    values = read_parameter_file(tmp_path / 'robot.yaml')
    assert status == 0 and 'Braking: 0.' in printed
    assert values['reaction_time'] == pytest.approx(0.65, abs=0.15)
    assert values['max_deceleration'] == pytest.approx(0.4, rel=0.2)
