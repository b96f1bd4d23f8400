"""The same missions under each guard, with the rule tuned on missions of its own."""

import functools
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from navrisk_monitor.benchmark import missions
from navrisk_monitor.benchmark.missions import Guard, MonitorGuard, RuleGuard, RuleSetting
from navrisk_monitor.benchmark.suites import FIRST_SEED
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.samples import Array
from navrisk_monitor.parallel import Workers, in_chunks
from navrisk_monitor.plots import figure
from navrisk_monitor.scoring.intervals import estimate, ratio
from navrisk_monitor.sim.specs import Scenario
from navrisk_monitor.tables import markdown, with_interval

GuardMaker = Callable[[Scenario], Guard] | None

MISSIONS = {'calibration': 300, 'test': 1000}
SETTINGS = [
    *(RuleSetting(*x, 1) for x in itertools.product((1.2, 2.0, 3.0), (0.02, 0.05, 0.08))),
    RuleSetting(1.2, 0.0, 6),  # Nav2's own
]
COLLIDED, NEAR_MISSES, ARRIVED, SECONDS = range(4)
_CHUNK = 10


def compare(model: Model, scale: float, workers: Workers) -> dict[str, Any]:
    """The closed loop's results.json."""
    monitor = functools.partial(MonitorGuard, model=model)
    rules = [functools.partial(RuleGuard, setting=setting) for setting in SETTINGS]
    free, monitored, *ruled = _outcomes('calibration', [None, monitor, *rules], scale, workers)
    # At no more collisions than the monitor's, the one that reaches most goals, and soonest.
    allowed = max(monitored[COLLIDED].sum(), min(x[COLLIDED].sum() for x in ruled))
    best = min(
        (index for index, x in enumerate(ruled) if x[COLLIDED].sum() <= allowed),
        key=lambda i: (-ruled[i][ARRIVED].sum(), _both_finish(ruled[i], free)[0].sum()),
    )
    calibration = {
        'monitor': _report(monitored, free),
        'rules': [
            {**x._asdict(), **_report(y, free)} for x, y in zip(SETTINGS, ruled, strict=True)
        ],
    }
    free, rule, monitored = _outcomes('test', [None, rules[best], monitor], scale, workers)
    all_finish = free[ARRIVED] * rule[ARRIVED] * monitored[ARRIVED]
    lost = [(x[SECONDS] - free[SECONDS]) * all_finish for x in (monitored, rule)]
    return {
        'missions': free.shape[1],
        'rule_setting': SETTINGS[best]._asdict(),
        'guards': {
            name: _report(x, free)
            for name, x in (('none', free), ('arc_rule', rule), ('monitor', monitored))
        },
        'lost_time_ratio': ratio(lost[0], lost[1]),
        'calibration': calibration,
    }


def table(results: Mapping[str, Any]) -> str:
    """A row for each guard."""
    rows = [
        (
            name.replace('_', ' '),
            x['collisions'],
            with_interval(x['collisions_prevented'], '.0%'),
            x['near_misses'],
            with_interval(x['goals_reached'], '.1%'),
            with_interval(x['more_mission_time'], '.1%'),
        )
        for name, x in results['guards'].items()
    ]
    header = ('guard', 'collisions', 'prevented', 'near misses', 'goals reached', 'more time')
    setting = results['rule_setting']
    return (
        f'{markdown(header, rows)}\n\n{results["missions"]} missions. The rule looks '
        f'{setting["look_ahead"]} s ahead, with a margin of {setting["margin"]} m and '
        f'{setting["points"]} point(s). The monitor loses '
        f'{with_interval(results["lost_time_ratio"], ".2f")} times as much time as the rule.'
    )


def plot(results: Mapping[str, Any], path: Path) -> None:
    """Collisions prevented against what that costs."""
    guards, rules = results['guards'], results['calibration']['rules']
    costs = {'more_mission_time': 'more mission time (%)', 'goals_reached': 'goals reached (%)'}
    with figure(path, 2) as axes:
        for panel, (cost, label) in zip(axes, costs.items(), strict=True):
            for name, reports, style in (
                ('rule settings, on calibration missions', rules, {'color': 'gray', 's': 12}),
                ('no guard', [guards['none']], {'color': 'black'}),
                ('tuned arc rule', [guards['arc_rule']], {'color': 'tab:red'}),
                ('monitor', [guards['monitor']], {'color': 'tab:blue'}),
            ):
                points = [[x[cost][0], x['collisions_prevented'][0]] for x in reports]
                panel.scatter(*100 * np.array(points, float).T, label=name, **style)
            panel.set(xlabel=label, ylabel='collisions prevented (%)')
        axes[0].legend(fontsize='small', loc='lower right')


def _outcomes(split: str, guards: list[GuardMaker], scale: float, workers: Workers) -> Array:
    """As [guard, field of Outcome, mission]."""
    first = FIRST_SEED + 10**8 * (1 + list(MISSIONS).index(split))
    seeds = range(first, first + max(round(MISSIONS[split] * scale), 2))
    chunks = in_chunks(seeds, _CHUNK)
    batches = workers.map(functools.partial(_drive_all, guards), chunks, split)
    outcomes: Array = np.concatenate(list(batches)).transpose(1, 2, 0)
    return outcomes


def _drive_all(guards: list[GuardMaker], seeds: range) -> Array:
    scenarios = map(missions.mission, seeds)
    rows = [[missions.drive(x, make(x) if make else None) for make in guards] for x in scenarios]
    return np.array(rows, float)


def _both_finish(guarded: Array, free: Array) -> Array:
    """The time lost, and the time with no guard, on the missions that both finish."""
    times: Array = np.array([guarded[SECONDS] - free[SECONDS], free[SECONDS]])
    times *= guarded[ARRIVED] * free[ARRIVED]
    return times


def _report(guarded: Array, free: Array) -> dict[str, Any]:
    collisions = np.array([guarded[COLLIDED], free[COLLIDED]])
    return {
        'collisions': int(guarded[COLLIDED].sum()),
        'collisions_prevented': estimate(collisions, lambda ours, theirs: 1 - ours / theirs),
        'near_misses': int(guarded[NEAR_MISSES].sum()),
        'near_misses_a_mission': ratio(guarded[NEAR_MISSES], np.ones(free.shape[1])),
        'goals_reached': ratio(guarded[ARRIVED], np.ones(free.shape[1])),
        'more_mission_time': ratio(*_both_finish(guarded, free)),
    }
