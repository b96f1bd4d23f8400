"""Tunes each contender on the calibration split, and reports what it reaches on the test split."""

from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.benchmark.trial import (
    BLIND,
    FIRST_RULE,
    MODEL_ALONE,
    MONITOR,
    UNCERTAINTY,
    WITHOUT_INTENT,
    WITHOUT_PLAN,
)
from navrisk_monitor.core.forecast.forecaster import UNSURE
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import WARN_RISK
from navrisk_monitor.scoring.intervals import ratio
from navrisk_monitor.scoring.metrics import LEADS, alarm_units
from navrisk_monitor.scoring.rules import RULES, SETTINGS
from navrisk_monitor.scoring.runs import Runs

EARLY_LEAD = 2.0  # s
_CURVE = np.arange(0.3, 0.951, 0.025)  # the recalls of a trade-off curve


class Tuned(NamedTuple):
    """A column of the runs, and its threshold."""

    contender: int
    threshold: float

    def setting(self) -> dict[str, Any]:
        """As results.json has it. A rule's threshold is in m or s."""
        threshold = round(self.threshold, 4) if np.isfinite(self.threshold) else None
        if self.contender < FIRST_RULE:
            return {'threshold': threshold}
        setting = SETTINGS[self.contender - FIRST_RULE]._asdict()
        return {**setting, 'threshold': None if threshold is None else -threshold}


def best_setting(calibration: Runs, rules: tuple[str, ...], recall: float) -> Tuned:
    """Of these rules' settings, the one with the fewest false alarms at this recall."""
    columns = [FIRST_RULE + index for index, x in enumerate(SETTINGS) if x.rule in rules]
    tuned = [Tuned(x, calibration.threshold_for_recall(x, recall)) for x in columns]
    return min(tuned, key=lambda x: calibration.false_alarm_rate(*x))


def compare(calibration: Runs, test: Runs, ablated: bool, recall: float = 0.8) -> dict[str, Any]:
    """One suite's entry of results.json."""
    own = {'monitor': MONITOR}
    if ablated:
        own |= {'monitor_without_plan': WITHOUT_PLAN, 'monitor_without_intent': WITHOUT_INTENT}
    tuned = {x: Tuned(c, calibration.threshold_for_recall(c, recall)) for x, c in own.items()}
    tuned |= {rule: best_setting(calibration, (rule,), recall) for rule in RULES}
    best = min(RULES, key=lambda rule: calibration.false_alarm_rate(*tuned[rule]))
    monitor, rule = _false_alarms(test, tuned['monitor']), _false_alarms(test, tuned[best])
    blind = test.scores[BLIND, alarm_units(test.alarm(*tuned['monitor']), test.safe)] == 1
    known = test.scores[UNCERTAINTY, test.safe]
    return {
        'collisions': len(test.collisions),
        'safe_hours': round(test.safe_hours, 2),
        'episodes': int(test.episodes[-1]) + 1,
        'recall': recall,
        'at_80_percent': {name: _report(test, x) for name, x in tuned.items()},
        'best_rule': best,
        'false_alarm_ratio': ratio(monitor[0], rule[0]),
        'alarm_time_ratio': ratio(monitor[1], rule[1]),
        'false_alarms_from_blind_motion': int(blind.sum()),
        'at_equal_false_alarms': {
            name: _early(calibration, test, calibration.false_alarm_rate(*tuned[name]))
            for name in (best, 'monitor')
        },
        'at_default_thresholds': _report(test, Tuned(MONITOR, WARN_RISK)),
        'at_equal_recall': {
            'defaults': _beside_a_rule(calibration, test, Tuned(MONITOR, WARN_RISK)),
            'without_its_checks': _beside_a_rule(calibration, test, Tuned(MODEL_ALONE, WARN_RISK)),
        },
        'unsure_share': round(float(np.mean(known >= UNSURE)), 4),
        'curves': {name: _curve(calibration, test, name, x.contender) for name, x in tuned.items()},
    }


def _beside_a_rule(calibration: Runs, test: Runs, own: Tuned) -> dict[str, Any]:
    """The rule is chosen on the calibration split, and set to warn of as many on the test split."""
    recall = test.recall(*own)
    column = best_setting(calibration, RULES, recall).contender
    rule = Tuned(column, test.threshold_for_recall(column, recall))
    return {
        'monitor': _report(test, own),
        'rule': _report(test, rule),
        'false_alarm_ratio': ratio(_false_alarms(test, own)[0], _false_alarms(test, rule)[0]),
    }


def _early(calibration: Runs, test: Runs, budget: float) -> dict[str, Any]:
    """Both sides tuned anew, to warn of the most collisions at 2 s within one budget."""
    monitor, *rivals = (
        Tuned(column, calibration.threshold_for_budget(column, budget))
        for column in (MONITOR, *range(FIRST_RULE, len(calibration.scores)))
    )
    rule = max(rivals, key=lambda x: calibration.recall(x.contender, x.threshold, EARLY_LEAD))
    return {
        'budget_per_hour': round(budget, 1),
        'monitor': _report(test, monitor),
        'rule': _report(test, rule),
        'warned_ratio': ratio(_warned(test, monitor, EARLY_LEAD), _warned(test, rule, EARLY_LEAD)),
    }


def _curve(calibration: Runs, test: Runs, name: str, column: int) -> list[list[float]]:
    """[share warned, false alarms an hour] on the test split, tuned anew for each point."""
    points = []
    for recall in _CURVE:
        if name in RULES:
            point = best_setting(calibration, (name,), recall)
        else:
            point = Tuned(column, calibration.threshold_for_recall(column, recall))
        points.append([round(test.recall(*point), 3), round(test.false_alarm_rate(*point), 1)])
    return points


def _report(test: Runs, tuned: Tuned) -> dict[str, Any]:
    alarms, under_alarm = _false_alarms(test, tuned)
    safe, collisions = _by_episode(test, test.safe), _by_episode(test, test.collisions)
    return {
        **tuned.setting(),
        'warned': {f'{x:g}': ratio(_warned(test, tuned, x), collisions) for x in LEADS},
        'false_alarms': int(alarms.sum()),
        'false_alarms_per_hour': ratio(alarms, safe, 3600 / STEP),
        'safe_share_under_alarm': ratio(under_alarm, safe),
    }


def _warned(test: Runs, tuned: Tuned, lead: float) -> Array:
    warned = test.before_collisions(tuned.contender, lead) >= tuned.threshold
    return _by_episode(test, test.collisions[warned])


def _false_alarms(test: Runs, tuned: Tuned) -> tuple[Array, Array]:
    alarm = test.alarm(*tuned)
    return _by_episode(test, alarm_units(alarm, test.safe)), _by_episode(test, alarm)


def _by_episode(runs: Runs, steps: Array) -> Array:
    return np.bincount(runs.episodes[steps], minlength=runs.episodes[-1] + 1)
