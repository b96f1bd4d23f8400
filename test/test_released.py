"""What users stored with a released version still works. The files in released/ never change."""

from pathlib import Path

import pytest

from navrisk_monitor.api import Level, replay
from navrisk_monitor.parameter_file import read_parameter_file
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Sensor

RELEASED = Path(__file__).parent / 'released'
CHANCES = [0.013, 0.01, 0.015, 0.039, 0.068, 0.212, 0.355, 0.919]  # that its release gave


@pytest.fixture(scope='module')
def crash(tmp_path_factory):
    episode = Simulation(scenes.wall_ahead(4.0, sensor=Sensor(noise=0.01))).run()
    bag = tmp_path_factory.mktemp('released') / 'bag'
    write_bag(bag, episode.samples())
    return bag, episode.duration


def test_a_model_of_format_1_forecasts_as_it_did(crash):
    bag, contact = crash
    verdicts = replay(bag, robot_radius=0.22, model=str(RELEASED / 'format_1.onnx'))
    chances = [x.collision for x in verdicts if x.time > 0.3][::10]
    assert chances == pytest.approx(CHANCES, abs=0.02)
    assert {x.level for x in verdicts if 0.3 < x.time < contact - 3} == {Level.OK}
    assert 'collision' in {x.reason.name.lower() for x in verdicts if x.level is Level.ERROR}


def test_a_parameter_file_of_the_first_form_gives_every_value(crash):
    values = read_parameter_file(RELEASED / 'parameters_1.yaml')
    assert len(values) == 28
    assert replay(crash[0], **values | {'robot_radius': 0.22})[-1].level is Level.ERROR
