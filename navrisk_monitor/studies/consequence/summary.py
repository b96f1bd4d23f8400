"""The consequence study as tables and plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from navrisk_monitor.plots import figure
from navrisk_monitor.studies.consequence.experiments import MATCHED_RATE, TARGET_RECALL
from navrisk_monitor.tables import markdown

_SAFETY = (
    'high_severity_recall',
    'cost_detection_rate',
    'cost_weighted_f1',
    'missed_cost',
    'false_positive_rate',
)
_SHORT = ('high_severity_recall', 'f1', 'false_positive_rate')
_COLLISIONS = ('collision_recall', 'missed_collision_cost', 'false_positive_rate')


def report(results: Mapping[str, Any]) -> str:
    """Means over the folds. results.json has every metric, with its deviation."""
    primary, extension = results['primary'], results['with_collisions']
    paired = {
        f'fold {i}': {k: [v] for k, v in x.items()}
        for i, x in enumerate(primary['paired_folds'], 1)
    }
    tables: list[tuple[str, Mapping[str, Any], Sequence[str]]] = [
        (_counts(primary), primary['models'], (*_SAFETY, 'f1', 'auroc', 'ms_a_sample')),
        ('Ablation, with logistic regression', primary['ablation'], _SAFETY),
        (
            f'At a false-positive rate of {MATCHED_RATE}',
            primary['matched_false_positives'],
            _SAFETY,
        ),
        ('Adaptive less fixed', paired, list(primary['paired_folds'][0])),
        ('λ', primary['lambda'], _SHORT),
        ('Cost ratio', primary['cost_ratio'], _SHORT),
        ('Factor on the context coefficients', primary['context_coefficients'], _SHORT),
        ('High-severity recall by stratum', primary['strata'], ('fixed', 'adaptive')),
        (f'At a high-severity recall of {TARGET_RECALL}', primary['at_target_recall'], _SHORT),
        (_counts(extension), extension['ablation'], _COLLISIONS),
    ]
    for name, rows in results.get('scitos', {}).items():
        tables.append((f'SCITOS G5, {name.replace("_", " ")}', rows, (*_SAFETY, 'auroc')))
    left_out = [] if 'scitos' in results else ['SCITOS G5 is left out. For it, add --data FILE.']
    return '\n\n'.join([*(f'{x[0]}:\n\n{_table(*x[1:])}' for x in tables), *left_out])


def plot(results: Mapping[str, Any], out: Path) -> None:
    """The trade-off, the ablation, λ, the strata, the features and our model."""
    primary = results['primary']
    with figure(out / 'consequence.png', 6) as (trade, ablation, sweep, strata, features, ours):
        for panel, rows in ((trade, primary['models']), (ablation, primary['ablation'])):
            for index, (name, row) in enumerate(rows.items()):
                style = {'color': f'C{index // 2}', 'marker': 'o^'[index % 2]}
                panel.scatter(
                    row['false_positive_rate'][0],
                    row['cost_detection_rate'][0],
                    label=name,
                    **(style if panel is trade else {}),
                )
            panel.set(xlabel='false-positive rate', ylabel='cost detection rate')
            panel.legend(fontsize='small')
        trade.set(title='The four models')
        ablation.set(title='Ablation, with logistic regression')
        for key in _SHORT:
            strengths = [float(x) for x in primary['lambda']]
            sweep.plot(strengths, _means(primary['lambda'], key), 'o-', label=key.replace('_', ' '))
        sweep.set(title='Fixed weighting', xlabel='λ')
        sweep.legend()
        for key in ('fixed', 'adaptive'):
            strata.plot(_means(primary['strata'], key), list(primary['strata']), 'o', label=key)
        strata.set(title='Risk strata', xlabel='high-severity recall')
        strata.legend()
        ranked = sorted(primary['importance'].items(), key=lambda item: item[1][0])[-12:]
        features.barh([name for name, _ in ranked], [x[0] for _, x in ranked])
        features.set(title="The random forest's features", xlabel='importance')
        rows = primary['at_target_recall']
        ours.barh(list(rows), _means(rows, 'false_positive_rate'))
        ours.set(
            title=f'At a high-severity recall of {TARGET_RECALL}', xlabel='false-positive rate'
        )


def _means(rows: Mapping[str, Any], key: str) -> Any:
    return np.array([row[key][0] for row in rows.values()], float)


def _counts(experiment: Mapping[str, Any]) -> str:
    return ', '.join(f'{count:,} {name}' for name, count in experiment['counts'].items())


def _table(rows: Mapping[str, Any], keys: Sequence[str]) -> str:
    def cell(key: str, value: float | None) -> str:
        form = '.0f' if key.startswith('missed') else '.4f' if key == 'ms_a_sample' else '.3f'
        return 'n/a' if value is None else format(value, form)

    return markdown(
        ('', *(key.replace('_', ' ') for key in keys)),
        [(name, *(cell(key, row[key][0]) for key in keys)) for name, row in rows.items()],
    )
