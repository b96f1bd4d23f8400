"""`navrisk calibrate` and `benchmark --bags`, on a robot that turns away from walls late."""

import json
import re
import shutil

import numpy as np
import pytest

from navrisk_monitor.api import Level, replay
from navrisk_monitor.calibration import survey
from navrisk_monitor.calibration.basis import RULES, Basis
from navrisk_monitor.calibration.budget import error_threshold, warn_threshold
from navrisk_monitor.calibration.choosing import Evidence
from navrisk_monitor.calibration.stretches import ALWAYS, Setting
from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.forecast.features import NAMES
from navrisk_monitor.core.forecast.model import SCORE, Model
from navrisk_monitor.core.forecast.smoothing import log_odds_of
from navrisk_monitor.networks import forward
from navrisk_monitor.parallel import Workers
from navrisk_monitor.parameter_file import read_parameter_file
from navrisk_monitor.replay.playing.run import recording_of
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import WANDERER, Driver, Sensor
from navrisk_monitor.sim.worlds import box

RADIUS = ('-p', 'robot_radius:=0.22')
SIZE = {'robot_radius': 0.22}


@pytest.fixture(scope='module')
def bags(tmp_path_factory):
    folder, bold = tmp_path_factory.mktemp('bags'), Driver(WANDERER, foresight=1.1, turn_rate=1.5)
    roaming = scenes.scripted(box(0j, 6 + 5j), duration=120.0, sensor=Sensor(120), driver=bold)
    write_bag(folder / 'roaming', Simulation(roaming).run().samples())
    crash = Simulation(scenes.wall_ahead(6.0)).run()
    write_bag(folder / 'crash', crash.samples(), {'contacts.csv': f'time\n{crash.duration}\n'})
    return folder / 'roaming', folder / 'crash'


@pytest.fixture(scope='module')
def surveyed(bags):
    return survey.of_bags(bags[:1], survey.Job(SIZE, None), Workers(1))[0]


def test_it_keeps_to_the_budget_and_its_files_can_be_moved(tmp_path, navrisk, bags):
    def false_alarms(*options):
        navrisk('replay', bags[0], *options, '--out', tmp_path / 'out')
        scores = json.loads((tmp_path / 'out/summary.json').read_text())['total']['scores']
        return scores['monitor']['false_alarms_per_hour']

    file, moved = tmp_path / 'laptop/robot.yaml', tmp_path / 'robot/robot.yaml'
    status, printed = navrisk('calibrate', *bags, *RADIUS, '--budget', 160, '--out', file, '-j', 1)
    assert status == 0
    assert re.search(r'standing obstacles warned at 2 s( +\| \d+% +\| \d+% to \d+%){2}', printed)
    assert max(len(x) for x in printed.splitlines() if x.startswith('|')) <= 100
    assert 'cannot prove a budget of 160' in printed
    assert 'itself unsafe. Contacts: 1.' in printed
    assert 'not overwritten' in navrisk('calibrate', bags[0], '--out', file)[1]
    shutil.move(file.parent, moved.parent)
    values = read_parameter_file(moved)
    assert values['model'] == str(moved.with_suffix('.onnx'))
    assert values['error_threshold'] == Model().metadata.error_threshold
    assert false_alarms('--params-file', moved) <= 160 < false_alarms(*RADIUS)
    before, after = replay(bags[1], **SIZE), replay(bags[1], **values)
    assert [x.level is Level.ERROR for x in after] == [x.level is Level.ERROR for x in before]
    assert [x.collision for x in after] == pytest.approx(
        [x.collision for x in before], abs=1e-4, nan_ok=True
    )


def test_next_to_no_driving_is_refused_and_nothing_is_written(tmp_path, navrisk, bags):
    status, printed = navrisk('calibrate', bags[1], *RADIUS, '--out', tmp_path / 'robot.yaml')
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert 'too little driving' in printed


def test_an_overlong_bag_is_refused_before_it_is_played(monkeypatch, navrisk, bags):
    monkeypatch.setattr(survey, 'Run', lambda *_, **__: pytest.fail('It was played.'))
    monkeypatch.setattr(survey, 'LONGEST', 5.0)
    status, printed = navrisk('calibrate', bags[0], *RADIUS, '-j', 1)
    assert status == 1
    assert f'{bags[0].name}: The recordings last over' in printed


def test_a_score_that_is_tried_on_a_stretch_alarms_as_the_monitor_does(bags, surveyed):
    drive, basis, usual = surveyed[0].drive, Basis(Model()), Thresholds.of(Model().metadata)
    scores = drive.alarms(
        basis.values(drive.features) @ basis.own_score()[:, None], Setting(usual.error)
    )
    tried = drive.on_grid(scores)[:, 0] >= log_odds_of(usual.warn)
    assert tried.any()
    assert np.array_equal(tried, recording_of(bags[0], SIZE).alarms()['monitor'])


def test_the_choice_is_no_worse_than_the_model_or_the_rules(surveyed):
    choice = Evidence(surveyed, Basis(Model())).choose(Thresholds.of(Model().metadata), 100)
    assert set(RULES) < set(choice.merits)
    assert choice.merits[choice.name] >= max(choice.merits.values()) - 0.05
    assert choice.merits[choice.name] > choice.merits['the model as it was']


def test_a_rule_becomes_a_model_that_computes_it():
    basis, rows = Basis(Model()), np.zeros((3, len(NAMES)))
    for name, values in {
        'has_plan': 1,
        'plan_cut_urgency': 0.3,
        'plan_cut_for': (0, 0.6, 2),
    }.items():
        rows[:, NAMES.index(name)] = values
    layers = basis.layers(basis.rule_score('the plan rule (cut for 0.6 s)'))
    fresh, due, long = forward(layers, rows)[:, SCORE]
    assert fresh < 0 < due == pytest.approx(long)


def driving(scores):
    flags = np.zeros(len(scores), bool)
    return Runs.of([(Track(~flags, flags, flags, flags), scores[:, None])])


@pytest.mark.parametrize('minutes', [3, 10, 120])
def test_thresholds_from_little_driving_keep_to_the_budget_on_average(minutes):
    rng, rates = np.random.default_rng(0), []
    for _ in range(25):
        scores = rng.exponential(1.0, minutes * 600) - 5
        rates.append(36000 * np.exp(-5 - warn_threshold(driving(scores), 0, 6.0)))
    assert 2 < np.mean(rates) < 6


def test_the_score_is_not_silenced_for_alarms_that_the_checks_raise():
    scores = np.random.default_rng(0).exponential(1.0, 36000) - 5
    quiet = warn_threshold(driving(scores), 0, 6.0)
    scores[::300] = ALWAYS
    assert warn_threshold(driving(scores), 0, 6.0) < quiet - 1.5


@pytest.mark.parametrize(
    ('minutes', 'false_errors', 'expected'),
    [(5, 20, 0.5), (30, 2, 0.5), (30, 20, 0.71), (600, 0, 0.25)],
)
def test_error_moves_only_on_proof(minutes, false_errors, expected):
    scores = np.zeros(minutes * 600)
    scores[50 : 50 + 100 * false_errors : 100], scores[:2000:100] = 0.7, ALWAYS
    assert error_threshold(driving(scores), 0.5, 12.0) == expected


def test_a_few_minutes_on_a_real_robot_leave_error_as_it_was(tmp_path, navrisk, public_data):
    index = json.loads((public_data / 'bags.json').read_text())
    bags = [public_data / x['path'] for x in index if re.search('neato_[abcd]/', x['path'])]
    file = tmp_path / 'neato.yaml'
    status, printed = navrisk(
        'calibrate', *bags, '-p', 'robot_radius:=0.17', '--out', file, '-j', 1
    )
    assert status == 0
    assert read_parameter_file(file)['error_threshold'] == Model().metadata.error_threshold
    assert printed.count('recorded contacts warned at 0.5 s') == 2


def test_the_benchmark_takes_a_users_bag(tmp_path, navrisk, bags):
    assert (
        navrisk('benchmark', '--bags', bags[0], *RADIUS, '--budget', 100, '--out', tmp_path)[0] == 0
    )
    tallies = json.loads((tmp_path / 'results.json').read_text())['recordings']['tallies']
    assert len({(x['standing'], round(x['safe_hours'], 3)) for x in tallies.values()}) == 1
    assert tallies['calibrated']['false_alarms'] < tallies['defaults']['false_alarms']
    assert (tmp_path / 'trade_off.png').stat().st_size > 10_000
