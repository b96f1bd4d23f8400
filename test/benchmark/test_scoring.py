"""The metrics, on tracks whose answers are worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from navrisk_monitor.core.decision.hold import Hold
from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.core.samples import Pose, Velocity
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.scene import Track as Mover
from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.scoring import metrics, rules, thresholds
from navrisk_monitor.scoring.intervals import count_limits, ratio, share
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track, flags_at, held


def track(length, collisions=(), near_misses=()):
    failures = (flags_at(times, length) for times in (collisions, near_misses, ()))
    return Track(np.ones(length, bool), *failures)


def on(length, *spans):
    flags = np.zeros(length, bool)
    for start, end in spans:
        flags[start:end] = True
    return flags


def test_safe_time_leaves_out_5_s_before_a_failure_and_2_s_after():
    assert np.array_equal(~track(200, near_misses=[10.0]).safe(), on(200, (50, 121)))


def test_a_false_alarm_counts_once_for_every_2_s_begun():
    alarm = on(300, (0, 1), (10, 30), (40, 61), (200, 300))
    counted = metrics.false_alarms(alarm, on(300, (0, 200)))
    assert counted == pytest.approx((4, 4.2, 20.0))
    assert (counted.per_hour, counted.share) == pytest.approx((720, 0.21))


def test_warned_means_on_at_that_moment():
    alarm, events = on(100, (35, 42), (75, 90)), np.array([5, 50, 90])
    assert metrics.warned(alarm, events, 1.0).tolist() == [False, True, True]
    assert metrics.lead_times(alarm, events) == pytest.approx([0.0, 0.0, 1.5])


def test_stale_is_both_a_miss_and_a_false_alarm():
    runs = Runs.of([(track(100, [9.9]), np.full((100, 1), np.nan))])
    assert runs.recall(0, -1e6) == 0
    assert runs.alarm(0, 1e6).sum() == runs.safe.sum() == 49


@given(st.lists(st.tuples(st.floats(0.01, 0.4), st.floats(0, 1)), min_size=1, max_size=30))
def test_the_rules_get_the_monitors_own_hold(steps):
    times, risks = np.cumsum([x for x, _ in steps]), np.array([x for _, x in steps])
    hold = Hold()
    verdicts = (Verdict(t, Level.OK, Reason.CLEAR, x) for t, x in zip(times, risks, strict=True))
    assert held(times, risks, 0.45).tolist() == [hold.update(x, 0.45).risk for x in verdicts]


def test_thresholds_keep_to_the_budget_and_spend_it():
    scores = np.random.default_rng(0).random((36_000, 2))
    runs = Runs.of([(track(36_000), scores**20)])
    chosen = thresholds.for_budget(runs, 400)
    alarms = thresholds.with_errors(runs, chosen.error)
    assert 380 <= alarms.false_alarm_rate(thresholds.ALARM, chosen.warn) <= 400
    assert 45 <= runs.false_alarm_rate(thresholds.ERROR, chosen.error) <= 50
    with pytest.raises(NavriskError, match='Raise --budget'):
        thresholds.for_budget(runs, 1)


def test_an_interval_is_by_episode():
    spread, lumped = ratio(np.ones(100), np.ones(100)), ratio(100 * on(100, (0, 1)), np.ones(100))
    assert spread == [1, 1, 1]
    assert lumped[0] == 1
    assert lumped[1] == 0
    assert lumped[2] >= 3


def rule_scores(rivals, scene):
    """By rule, margin and point count; the plan rule's by its duration too."""
    scores = dict(zip(rules.SETTINGS, -rivals.scores(scene), strict=True))
    return scores | {x[:3]: score for x, score in scores.items() if not x.duration}


def test_the_plan_rule_waits_until_the_plan_has_led_into_something_for_a_while():
    rivals, post, plan = rules.Rules(), np.array([1.5 + 0.05j]), np.arange(60) * 0.05 + 0j
    scene = Scene(0.0, Pose(), Circle(0.22), post, Velocity(0.5 + 0j), plan=plan)
    scores = [rule_scores(rivals, scene._replace(time=0.1 * x)) for x in range(8)]
    assert [x['plan', 0.0, 1, 0.6] for x in scores] == pytest.approx([60] * 6 + [2.6] * 2)
    assert rule_scores(rivals, scene._replace(time=0.8, plan=plan + 0.4j))['plan', 0.0, 1] == 60


def test_counts_have_their_known_intervals():
    assert count_limits(0) == pytest.approx((0, 3.69), abs=0.03)
    assert count_limits(10) == pytest.approx((4.8, 18.39), abs=0.02)
    assert share(1, 1) == pytest.approx([1, 0.207, 1], abs=0.001)


def test_each_rule_measures_what_it_says():
    wall = 1.22 + 1j * np.linspace(-1, 1, 201)
    scene = Scene(0.0, Pose(), Circle(0.22), wall, Velocity(0.5 + 0j), Velocity(0.5 + 0j, 2.0))
    scores = rule_scores(rules.Rules(), scene)
    assert [scores[rule, 0.0, 1] for rule in rules.RULES] == pytest.approx(
        [1, 2, 2, 60, 60, 60], abs=0.01
    )
    crossing = Mover(np.array([1.22 - 2j]), 1.22 - 2j, 1j, 0.1, 1.0)
    scene = Scene(
        0.0, Pose(), Circle(0.22), crossing.points, Velocity(0.5 + 0j), tracks=(crossing,)
    )
    moving = rule_scores(rules.Rules(), scene)
    assert (moving['arc_measured', 0.0, 1], moving['tracker', 0.0, 1]) == pytest.approx(
        (60, 2), abs=0.03
    )
    assert scores['arc_measured', 0.05, 1] == pytest.approx(1.9, abs=0.01)
