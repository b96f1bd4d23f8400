"""`navrisk train` and `certify`, at a small scale."""

import json
import re

import numpy as np
import pytest

from navrisk_monitor.api import Level, replay
from navrisk_monitor.core.forecast.features import NAMES
from navrisk_monitor.core.forecast.model import SCORE, Model
from navrisk_monitor.networks import forward
from navrisk_monitor.parallel import Workers
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.scenarios import Mix
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import WANDERER, Driver, Robot
from navrisk_monitor.training import examples, network
from navrisk_monitor.training.trainer import Recipe, train

RADIUS = ('-p', 'robot_radius:=0.22')
FAST = Robot(top_speed=4.0, acceleration=3.0)
SMALL = ('-n', 100, '--epochs', 4, '--budget', 600)


@pytest.fixture(scope='module')
def bags(tmp_path_factory):
    """A robot that turns away from walls late, and then one that does not."""
    folder, bold = tmp_path_factory.mktemp('bags'), Driver(WANDERER, foresight=1.1, turn_rate=1.5)
    roaming = scenes.wall_ahead(2.0, duration=120.0)._replace(driver=bold)
    for name, scenario in (('roaming', roaming), ('crash', scenes.wall_ahead(6.0))):
        write_bag(folder / name, Simulation(scenario).run().samples())
    return folder / 'roaming', folder / 'crash'


def test_a_seed_remakes_a_model_that_warns_of_a_wall(tmp_path, navrisk, bags):
    one, again = tmp_path / 'a/model.onnx', tmp_path / 'b/model.onnx'
    assert navrisk('train', *SMALL, '--out', one, '-j', 1)[0] == 0
    assert navrisk('train', *SMALL, '--out', again, '-j', 2)[0] == 0
    probe = np.zeros((1, len(NAMES)), np.float32)
    assert Model(one).probabilities(probe) == pytest.approx(
        Model(again).probabilities(probe), abs=1e-3
    )
    card = one.with_suffix('.md').read_text()
    assert '--episodes 100' in card
    assert re.search(r'warned at 1 s +\| \d+% +\| \d+% to \d+%', card)
    verdicts = replay(bags[1], robot_radius=0.22, model=str(one))
    assert verdicts[-10].collision > verdicts[20].collision
    assert verdicts[-1].level is Level.ERROR


def test_training_on_bags_compares_the_models_on_those_held_out(tmp_path, navrisk, bags):
    status, printed = navrisk(
        'train', *SMALL, *RADIUS, '--bags', *bags, '--out', tmp_path / 'm.onnx'
    )
    assert status == 0
    assert 'not shown to beat the shipped one' in printed
    assert Model(tmp_path / 'm.onnx').metadata.training['recorded_rows'] > 1000


def test_a_users_own_rows_widen_what_the_model_is_sure_of(tmp_path):
    racing = examples.of_episode(Simulation(scenes.corridor(3.0, 3.5, robot=FAST)).run())
    recipe = Recipe(
        episodes=30, epochs=1, budget=1000.0, mix=Mix({'dwb': 1.0}, causes={'blind_costmap': 1.0})
    )
    metadata = train(recipe, tmp_path / 'm.onnx', Workers(1), [racing])
    assert metadata.familiar['speed'][2] > 3.5


def test_a_bad_bag_stops_training_before_the_work(tmp_path, navrisk):
    status, printed = navrisk('train', '--bags', tmp_path / 'absent', '--out', tmp_path / 'm.onnx')
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert 'absent' in printed


def test_the_card_overwrites_no_page_of_the_users(tmp_path, navrisk):
    (tmp_path / 'robot.md').write_text('My notes')
    assert navrisk('train', '--out', tmp_path / 'robot.onnx')[0] == 2
    assert (tmp_path / 'robot.md').read_text() == 'My notes'


def test_joined_networks_give_what_their_parts_gave():
    rng = np.random.default_rng(0)
    features, labels = rng.random((200, 5), np.float32), rng.random((200, SCORE)) < 0.5
    forecaster, *scorers = (
        network.fit(features, x, np.ones(200), 1, seed)
        for seed, x in enumerate([labels, labels[:, 0], labels[:, 1]])
    )
    whole = forward(network.joined(forecaster, scorers), features)
    parts = [
        forward(list(zip(x.coefs_, x.intercepts_, strict=True)), features)
        for x in (forecaster, *scorers)
    ]
    assert whole == pytest.approx(np.hstack([parts[0], np.mean(parts[1:], 0)]), abs=1e-4)


def test_less_is_proved_as_the_error_grows(tmp_path, navrisk, bags):
    def counts(*options):
        assert navrisk('certify', *options, '--out', tmp_path, '-j', 1)[0] == 0
        return json.loads((tmp_path / 'results.json').read_text())['levels']['all']

    exact, small, large = (counts(bags[1], *RADIUS, '--error', x) for x in (0, 0.01, 0.2))
    assert exact['decisions'] == exact['proved'] >= small['proved'] > large['proved']
    assert large['proved'] + large['flipped'] <= large['decisions']
    assert counts('-n', 2)['proved'] > 0
