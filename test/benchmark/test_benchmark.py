"""`navrisk benchmark`, at a small scale."""

import json

import numpy as np

from navrisk_monitor.benchmark import comparison
from navrisk_monitor.benchmark.trial import FIRST_RULE, MONITOR
from navrisk_monitor.scoring.rules import SETTINGS
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track, flags_at


def test_suites_are_scored_beside_the_tuned_rules(tmp_path, navrisk):
    status, printed = navrisk('benchmark', '--suites', 'a', 'd', '--scale', 0.02, '--out', tmp_path)
    suites = json.loads((tmp_path / 'results.json').read_text())['suites']
    assert status == 0
    assert 'sonar only' in printed
    assert (tmp_path / 'trade_off.png').stat().st_size > 10_000
    for suite in suites.values():
        assert suite['collisions'] >= 6
        assert suite['safe_hours'] >= 0.04
        tuned = suite['at_80_percent']
        assert tuned['least_range']['false_alarms'] > tuned['monitor']['false_alarms']
        shipped = suite['at_equal_recall']['defaults']
        assert shipped['rule']['warned']['1'][0] >= shipped['monitor']['warned']['1'][0]
    assert 'monitor_without_intent' in suites['a']['at_80_percent']


def test_a_suite_that_lacks_its_input_is_refused(navrisk):
    assert navrisk('benchmark', '--suites', 'c') == (
        2,
        'navrisk benchmark: Suite c needs maps: give --maps.\n',
    )


def test_the_test_split_chooses_nothing():
    def runs(before_collision):
        scores = np.zeros((100, FIRST_RULE + len(SETTINGS)))
        scores[89, MONITOR] = before_collision
        failures = flags_at([9.9], 100), np.zeros(100, bool), np.zeros(100, bool)
        return Runs.of([(Track(np.ones(100, bool), *failures), scores)])

    monitor = comparison.compare(runs(0.75), runs(0.5), False)['at_80_percent']['monitor']
    assert (monitor['threshold'], monitor['warned']['1'][0]) == (0.75, 0.0)


def test_both_guards_prevent_collisions_in_closed_loop(tmp_path, navrisk):
    assert navrisk('benchmark', '--closed-loop', '--scale', 0.012, '--out', tmp_path)[0] == 0
    guards = json.loads((tmp_path / 'results.json').read_text())['closed_loop']['guards']
    assert guards['monitor']['collisions'] < guards['none']['collisions']
    assert guards['arc_rule']['collisions'] <= guards['none']['collisions']


def test_a_deployment_is_scored_by_cause_beside_a_rule_with_no_more_false_alarms(tmp_path, navrisk):
    status, printed = navrisk('benchmark', '--deployments', '--scale', 0.012, '--out', tmp_path)
    (robot,) = json.loads((tmp_path / 'results.json').read_text())['deployments']['each']
    assert status == 0
    assert 'blind costmap' in printed
    assert robot['false_alarms']['rule'] <= robot['false_alarms']['calibrated']
    assert robot['missed']['calibrated']['blind_costmap'] < robot['collisions']['blind_costmap']
