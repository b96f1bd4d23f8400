"""The same missions under each guard, with the rules tuned on missions of their own."""

import functools
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from navrisk_monitor.benchmark import missions
from navrisk_monitor.benchmark.guards import Driver, MonitorGuard, NoModel, RuleGuard, RuleSetting
from navrisk_monitor.benchmark.missions import Outcome
from navrisk_monitor.benchmark.suites import FIRST_SEED
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.samples import Array
from navrisk_monitor.parallel import Workers, in_chunks
from navrisk_monitor.plots import figure
from navrisk_monitor.scoring.intervals import estimate, ratio
from navrisk_monitor.sim.specs import Scenario
from navrisk_monitor.tables import markdown, with_interval

GuardMaker = Callable[[Scenario], Driver] | None

MISSIONS = {'calibration': 200, 'test': 1000}
_LOOK_AHEADS, _MARGINS = (1.2, 2.0, 3.0, 4.5), (0.0, 0.02, 0.05, 0.12)  # s and m
_GRID = list(itertools.product(_LOOK_AHEADS, _MARGINS))
RIVALS = {
    'arc_rule': [*(RuleSetting(*x) for x in _GRID), RuleSetting(1.2, 0.0, 6)],  # and Nav2's own
    'arc_rule_that_backs_away': [RuleSetting(*x, backs_away=True) for x in _GRID],
}
COLLIDED, FORESEEABLY, NEAR_MISSES, ARRIVED, SECONDS, DRIVING = range(len(Outcome._fields))
_FIRST_MISSION = FIRST_SEED + 3 * 10**8
_CHUNK = 5  # missions for a worker at a time
_STYLES = ('black', 'tab:red', 'tab:orange', 'tab:green', 'tab:cyan', 'tab:blue')


def compare(model: Model, scale: float, workers: Workers) -> dict[str, Any]:
    """The closed loop's results.json."""
    guards: dict[str, GuardMaker] = {'none': None}
    chosen, tried = {}, []
    for name, settings in RIVALS.items():
        rules = [functools.partial(RuleGuard, setting=setting) for setting in settings]
        free, *ruled = _outcomes('calibration', [None, *rules], scale, workers)
        costs = [_cost(outcomes, free) for outcomes in ruled]
        best = costs.index(min(costs))
        guards[name], chosen[name] = rules[best], settings[best]._asdict()
        tried += [x._asdict() | _report(y, free) for x, y in zip(settings, ruled, strict=True)]
    guards |= {
        'monitor_without_model': functools.partial(MonitorGuard, model=NoModel()),
        'monitor_by_lock_and_limit': functools.partial(MonitorGuard, model=model, filters=False),
        'monitor': functools.partial(MonitorGuard, model=model),
    }
    outcomes = _outcomes('test', list(guards.values()), scale, workers)
    return {
        'missions': outcomes.shape[2],
        'rule_settings': chosen,
        'guards': {x: _report(y, outcomes[0]) for x, y in zip(guards, outcomes, strict=True)},
        'calibration': {'rules': tried},
    }


def table(results: Mapping[str, Any]) -> str:
    """A row for each guard."""
    rows = [
        (
            name.replace('_', ' '),
            x['collisions'],
            x['foreseeable_collisions'],
            with_interval(x['foreseeable_prevented'], '.0%'),
            with_interval(x['near_misses_per_hour'], '.0f'),
            with_interval(x['goals_reached'], '.1%'),
            with_interval(x['more_mission_time'], '.1%'),
        )
        for name, x in results['guards'].items()
    ]
    counts = 'collisions', 'foreseeable', 'of those prevented', 'near misses an hour'
    settings = (
        f'The {name.replace("_", " ")} looks {x["look_ahead"]} s ahead, with a margin of '
        f'{x["margin"]} m and {x["points"]} point(s).'
        for name, x in results['rule_settings'].items()
    )
    lines = markdown(('guard', *counts, 'goals reached', 'more time'), rows)
    return '\n'.join([lines, '', f'{results["missions"]} missions.', *settings])


def plot(results: Mapping[str, Any], path: Path) -> None:
    """Collisions prevented against what that costs."""
    groups = [('rule settings, on calibration missions', results['calibration']['rules'], 'silver')]
    for (name, report), colour in zip(results['guards'].items(), _STYLES, strict=True):
        groups.append((name.replace('_', ' '), [report], colour))
    costs = {'more_mission_time': 'more mission time (%)', 'goals_reached': 'goals reached (%)'}
    with figure(path, 2) as axes:
        for panel, (cost, label) in zip(axes, costs.items(), strict=True):
            for name, reports, colour in groups:
                points = [[x[cost][0], x['foreseeable_prevented'][0]] for x in reports]
                panel.scatter(*100 * np.array(points, float).T, label=name, color=colour)
            panel.set(xlabel=label, ylabel='foreseeable collisions prevented (%)')
        axes[0].legend(fontsize='small', loc='lower right')


def _outcomes(split: str, guards: list[GuardMaker], scale: float, workers: Workers) -> Array:
    """Drive a split's missions under each guard, as [guard, field of Outcome, mission]."""
    first = _FIRST_MISSION + 10**8 * list(MISSIONS).index(split)
    seeds = range(first, first + max(round(MISSIONS[split] * scale), 2))
    chunks = in_chunks(seeds, _CHUNK)
    batches = workers.map(functools.partial(_drive_all, guards), chunks, split)
    outcomes: Array = np.concatenate(list(batches)).transpose(1, 2, 0)
    return outcomes


def _drive_all(guards: list[GuardMaker], seeds: range) -> Array:
    scenarios = map(missions.mission, seeds)
    rows = [[missions.drive(x, make(x) if make else None) for make in guards] for x in scenarios]
    return np.array(rows, float)


def _cost(guarded: Array, free: Array) -> tuple[float, ...]:
    """Goals lost, then collisions, then time. A parked robot has no collision."""
    lost = max(free[ARRIVED].sum() - guarded[ARRIVED].sum(), 0)
    return lost, guarded[COLLIDED].sum(), _both_finish(guarded, free)[0].sum()


def _both_finish(guarded: Array, free: Array) -> Array:
    """The time lost, and the time with no guard, on the missions that both finish."""
    times: Array = np.array([guarded[SECONDS] - free[SECONDS], free[SECONDS]])
    times *= guarded[ARRIVED] * free[ARRIVED]
    return times


def _report(guarded: Array, free: Array) -> dict[str, Any]:
    def prevented(field: int) -> list[float | None]:
        return estimate(np.array([guarded[field], free[field]]), lambda x, y: 1 - x / y)

    return {
        'collisions': int(guarded[COLLIDED].sum()),
        'collisions_prevented': prevented(COLLIDED),
        'foreseeable_collisions': int(guarded[FORESEEABLY].sum()),
        'foreseeable_prevented': prevented(FORESEEABLY),
        'near_misses': int(guarded[NEAR_MISSES].sum()),
        'near_misses_per_hour': ratio(guarded[NEAR_MISSES], guarded[DRIVING], 3600),
        'goals_reached': ratio(guarded[ARRIVED], np.ones(free.shape[1])),
        'more_mission_time': ratio(*_both_finish(guarded, free)),
    }
