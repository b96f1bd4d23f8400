"""`navrisk study`, at a small scale."""

import json

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF

from navrisk_monitor.parallel import Workers
from navrisk_monitor.studies import scitos
from navrisk_monitor.studies.introspection import shipped
from navrisk_monitor.studies.introspection.ivm import InformativeVectorMachine

pytest.importorskip('xgboost')

from navrisk_monitor.studies.consequence.metrics import metrics


@pytest.fixture
def data(tmp_path):
    """Made-up rows in the format of SCITOS G5, whose action follows sensors 3 and 7."""
    ranges = np.random.default_rng(0).uniform(0.5, 2.5, (800, scitos.SENSORS))
    ranges[:, [2, 6]] = 1.5 + np.sin(np.arange(800)[:, None] * [0.05, 0.117])
    actions = 2 * (ranges[:, 2] < 1.5) + (ranges[:, 6] < 1.5)
    lines = (
        ','.join([*map(str, x), scitos.ACTIONS[y]]) for x, y in zip(ranges, actions, strict=True)
    )
    (tmp_path / 'sonar.data').write_text('\r\n'.join(lines))
    return tmp_path / 'sonar.data'


@pytest.fixture
def study(tmp_path, navrisk):
    def run(*words):
        status, printed = navrisk('study', *words, '--out', tmp_path / 'out')
        assert status == 0, printed
        assert all(x.stat().st_size > 10_000 for x in (tmp_path / 'out').glob('*.png'))
        return json.loads((tmp_path / 'out/results.json').read_text())

    return run


def test_robustness_finds_the_sensors_that_matter(study, data):
    results = study('robustness', '--data', data, '--scale', 0.03)
    assert {x['sensor'] for x in results['sensors'][:2]} == {3, 7}
    assert results['efficiency'] == pytest.approx(
        np.mean(results['efficiency_of_splits']), abs=0.01
    )
    assert 70 < results['efficiency'] <= 100
    assert any(x['pareto'] for x in results['sweep'])


def test_consequence_weights_trade_false_positives_for_severe_failures(study, data):
    results = study('consequence', '--data', data, '--scale', 0.01)
    ablation = results['primary']['ablation']
    for metric in ('high_severity_recall', 'false_positive_rate'):
        assert ablation['balanced'][metric][0] < ablation['adaptive'][metric][0]
    assert results['with_collisions']['counts']['collisions'] > 0
    assert results['scitos']['same_step']['XGBoost, standard']['auroc'][0] > 0.95


def test_introspection_flags_odd_input(study, monkeypatch):
    monkeypatch.setattr(shipped, '_CHUNK', 2)  # or it draws more than the scale asks for
    results = study('introspection', '--scale', 0.01)
    assert len(results['classifiers']) == 7
    assert (
        results['classifiers']['SE GPC']['entropy seen']
        > results['classifiers']['LogitBoost']['entropy seen']
    )
    assert results['shipped']['auroc'] > 0.8
    assert results['shipped']['kinds']['ordinary']['unsure_share'] < 0.05


def test_a_tiny_study_draws_on_until_a_robot_is_too_fast(monkeypatch):
    def judge_all(kind, seeds):
        drawn.append(seeds)
        return [shipped._Judged(np.ones(int(len(drawn) == 3)), None, None)]

    drawn = []
    monkeypatch.setattr(shipped, '_judge_all', judge_all)
    judged = shipped._sample(1, 'too fast', 0.01, Workers(1))
    assert [len(x.uncertainties) for x in judged] == [0, 0, 1]
    assert len(set(drawn)) == 3


@pytest.mark.parametrize(('text', 'remedy'), [('1,2,3\n', 'line 1'), ('', '0 rows')])
def test_other_data_is_refused(tmp_path, navrisk, text, remedy):
    (tmp_path / 'other.csv').write_text(text)
    status, printed = navrisk('study', 'robustness', '--data', tmp_path / 'other.csv')
    assert status == 2
    assert remedy in printed


def test_the_papers_metrics():
    figures = metrics(np.array([10, 5, 1, 0, 0.0]), np.array([0.9, 0.2, 0.8, 0.7, 0.1]))
    assert figures['high_severity_recall'] == figures['false_positive_rate'] == 0.5
    assert (figures['missed_cost'], figures['cost_detection_rate']) == (5, 11 / 16)
    assert figures['cost_weighted_f1'] == 2 * 13 / (2 * 13 + 1 + 6)


def test_the_ivm_is_sure_near_its_data_and_unsure_far_from_it():
    points = np.random.default_rng(0).normal(size=(100, 2))
    machine = InformativeVectorMachine(10 * RBF(1.5)).fit(points, points[:, 0] > 0)
    chances = machine.predict_proba(np.array([[-1.0, 0], [1, 0], [30, 0]]))[:, 1]
    assert chances == pytest.approx([0, 1, 0.5], abs=0.05)
