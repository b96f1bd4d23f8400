"""A user's bags with painted obstacles. Each is scored by what was tuned on the others."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from navrisk_monitor.benchmark import held_out
from navrisk_monitor.benchmark.held_out import CALIBRATED, DEFAULTS, FIRST_RULE, MODEL_ALONE
from navrisk_monitor.calibration import trials
from navrisk_monitor.calibration.basis import Basis
from navrisk_monitor.calibration.choosing import Choice, Evidence
from navrisk_monitor.calibration.survey import Survey, movers_in
from navrisk_monitor.calibration.trials import Trial
from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.plots import figure
from navrisk_monitor.scoring.rules import SETTINGS
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.tables import bracketed, markdown

_FOLDS = 3
_OWN = {'defaults': DEFAULTS, 'without its checks': MODEL_ALONE, 'calibrated': CALIBRATED}
_RIVALS = {'best rule': True, 'best rule with no plan': False}  # whether it may be the plan rule
_AS_MANY = 'rule that warns of as many at 1 s as the defaults'


def compare(
    surveys: Sequence[Survey], basis: Basis, usual: Thresholds, budget: float
) -> dict[str, Any]:
    """results.json's entry."""
    surveys = _halves(surveys[0]) if len(surveys) == 1 else surveys
    folds = min(len(surveys), _FOLDS)
    tried: dict[str, list[dict[str, float]]] = {x: [] for x in (*_OWN, *_RIVALS)}
    chosen: list[dict[str, Any]] = []

    def runs(some: Sequence[Survey], choice: Choice) -> tuple[Runs, Runs]:
        drives, painted = [x.drive for x in some], [y.stretch for x in some for y in x.painted]
        blank = drives[0]._replace(track=drives[0].track.between(0.0, 0.0))
        first, second = (
            held_out.scored(x, basis, usual, choice) for x in (drives, painted or [blank])
        )
        return first, second

    for fold in range(folds):
        others = [x for index, x in enumerate(surveys) if index % folds != fold]
        choice = Evidence(others, basis).choose(usual, budget)
        tuning, test = runs(others, choice), runs(surveys[fold::folds], choice)
        rules = [Trial(*tuning, *x) for x in held_out.rules_within(tuning[0], budget)]
        chosen.append({'calibrated': choice.name})
        moves = movers_in(surveys[fold::folds])
        for name, column in _OWN.items():
            tried[name].append(Trial(*test, column, 0.0).tally(moves))
        for name, plans in _RIVALS.items():
            allowed = (x for x, y in zip(rules, SETTINGS, strict=True) if plans or y.rule != 'plan')
            best = max(allowed, key=Trial.merit)
            tried[name].append(Trial(*test, best.column, best.threshold).tally(moves))
            chosen[-1][name] = held_out.rule_of(best.column, best.threshold)
    tried[_AS_MANY] = [_as_many(*runs(surveys, choice)).tally(movers_in(surveys))]
    tallies = {name: trials.total(x) for name, x in tried.items()}
    return {'budget_per_hour': budget, 'tallies': tallies, 'chosen': chosen}


def table(results: Mapping[str, Any]) -> str:
    """The monitor, and then the rules."""
    tallies = results['tallies']
    blocks = {'monitor': _OWN, 'rules': (*_RIVALS, _AS_MANY)}
    whole = tallies['defaults']
    size = (
        f'{whole["safe_hours"] * 60:.1f} min of safe driving, with {whole["standing"]} standing '
        f'and {whole["moving"]} moving obstacles painted in. What is tuned has a budget of '
        f'{results["budget_per_hour"]:g} an hour.'
    )
    tables = (_columns(title, {x: tallies[x] for x in y}) for title, y in blocks.items())
    return '\n\n'.join([*tables, size])


def plot(results: Mapping[str, Any], path: Path) -> None:
    """False alarms against obstacles warned, a panel for each lead."""
    with figure(path, 2) as axes:
        for panel, lead in zip(axes, '12', strict=True):
            for name, x in results['tallies'].items():
                warned = 100 * x[f'standing_{lead}'] / max(x['standing'], 1)
                point = warned, x['false_alarms'] / x['safe_hours']
                panel.plot(*point, 'o' if name in _OWN else 's', label=name)
            panel.set(xlabel=f'standing obstacles warned at {lead} s (%)', xlim=(0, 102))
            panel.set(ylabel='false alarms an hour', ylim=(0, None))
        entries = axes[0].get_legend_handles_labels()
        axes[0].figure.legend(*entries, loc='outside lower center', ncols=3, fontsize='small')


def _columns(title: str, tallies: Mapping[str, Mapping[str, float]]) -> str:
    """A column for each tally. Three of them leave no room for columns of intervals."""
    each = [trials.figures(x) for x in tallies.values()]
    rows = [(row, *(bracketed(*x[row]) for x in each)) for row in each[0]]
    return markdown((title, *tallies), rows)


def _as_many(drives: Runs, painted: Runs) -> Trial:
    """The quietest rule that warns of as many as the defaults, tuned on this very driving."""
    recall = painted.recall(DEFAULTS, 0.0)
    columns = range(FIRST_RULE, len(drives.scores))
    rules = (Trial(drives, painted, x, painted.threshold_for_recall(x, recall)) for x in columns)
    return min(rules, key=lambda x: drives.false_alarms(x.column, x.threshold))


def _halves(survey: Survey) -> list[Survey]:
    drive, middle = survey.drive, len(survey.drive.track.driving) * STEP / 2
    return [
        Survey(
            drive._replace(track=drive.track.between(start, end)),
            [x for x in survey.painted if start <= x.time < end],
        )
        for start, end in ((0.0, middle), (middle, np.inf))
    ]
