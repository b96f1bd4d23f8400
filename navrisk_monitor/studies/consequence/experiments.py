"""Each experiment, fold by fold."""

import functools
import itertools
import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from navrisk_monitor.core.forecast.model import KINDS
from navrisk_monitor.core.forecast.window import STEPS
from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.parallel import Workers
from navrisk_monitor.studies.consequence import windows as source
from navrisk_monitor.studies.consequence.classifiers import FOREST, LINEAR, OURS, PAPERS, Fitted
from navrisk_monitor.studies.consequence.metrics import SEVERE, Metrics, metrics
from navrisk_monitor.studies.consequence.windows import Windows
from navrisk_monitor.studies.scitos import Scitos
from navrisk_monitor.training.labels import COSTS
from navrisk_monitor.training.weights import SCHEMES, Context, Weighting

Fold = tuple[Array, Array]  # the rows for training, and for testing

FOLDS = 5
MATCHED_RATE = 0.333  # of false positives
TARGET_RECALL = 0.986
STYLES = {'standard': Weighting('balanced'), 'cost-sensitive': Weighting('fixed')}
_STRENGTHS = (0.0, 0.5, 1.0, 2.0, 3.0, 4.0)
_COST_RATIOS = ((5.0, 2.0, 1.0), (10.0, 5.0, 1.0), (20.0, 10.0, 1.0), (50.0, 10.0, 1.0))
_CONTEXT_FACTORS = (0.5, 0.75, 1.0, 1.25, 1.5)
_ACTION_COSTS = np.array([0.0, 1.0, 1.0, 5.0])
_AHEAD = 9  # rows of SCITOS in a second


def run(data: Scitos | None, scale: float, workers: Workers) -> dict[str, Any]:
    """Every figure is [mean, standard deviation] over the folds."""
    results: dict[str, Any] = {'scitos': _scitos(data, workers)} if data else {}
    for name, setting, experiment in (
        ('primary', source.PRIMARY, _primary),
        ('with_collisions', source.WITH_COLLISIONS, _ablation),
    ):
        windows, counts = source.gather(setting, scale, workers)
        folds = list(GroupKFold(FOLDS).split(windows.groups, groups=windows.groups))
        each = list(workers.map(functools.partial(_on_fold, experiment, windows), folds, 'folds'))
        results[name] = {'counts': counts, **_over_folds(each)}
        if name == 'primary':
            results[name]['paired_folds'] = [_paired(x['ablation']) for x in each]
    return results


def _on_fold(
    experiment: Callable[[Windows, Windows], dict[str, Any]], windows: Windows, fold: Fold
) -> dict[str, Any]:
    return experiment(*map(windows.rows, fold))


def _fit(
    name: str, train: Windows, weighting: Weighting, costs: Mapping[str, float] = COSTS
) -> Fitted:
    weights = weighting.weights(train.cost(costs), train.context())
    return Fitted(name, _inputs(name, train), train.cost(), weights)


def _inputs(name: str, windows: Windows) -> Array:
    return windows.own_features if name == OURS else windows.features


def _calibration_split(train: Windows) -> tuple[Windows, Windows]:
    apart = np.unique(train.groups, return_inverse=True)[1] % 5 == 0
    return train.rows(~apart), train.rows(apart)


def _primary(train: Windows, test: Windows) -> dict[str, Any]:
    def linear(weighting: Weighting, costs: Mapping[str, float] = COSTS) -> Metrics:
        return metrics(test.cost(), _fit(LINEAR, train, weighting, costs).score(test.features))

    models = {(x, y): _fit(x, train, STYLES[y]) for x in PAPERS for y in STYLES}
    importances = models[FOREST, 'cost-sensitive'].model.feature_importances_
    fixed, usual = STYLES['cost-sensitive'], Weighting('adaptive')
    return {
        'models': {
            ', '.join(key): _timed(x, test.features, test.cost()) for key, x in models.items()
        },
        **_ablation(train, test),
        'matched_false_positives': _matched(train, test),
        'lambda': {f'{x:g}': linear(Weighting('fixed', x)) for x in _STRENGTHS},
        'cost_ratio': {
            ':'.join(f'{cost:g}' for cost in x[::-1]): linear(
                fixed, dict(zip(KINDS, x, strict=True))
            )
            for x in _COST_RATIOS
        },
        'context_coefficients': {
            f'{x:g}': linear(
                Weighting(*usual[:2], x * usual.alpha, x * usual.beta, x * usual.gamma)
            )
            for x in _CONTEXT_FACTORS
        },
        'strata': _strata(train, test),
        'importance': dict(zip(source.FEATURES, importances, strict=True)),
        'at_target_recall': _at_target_recall(train, test),
    }


def _timed(fitted: Fitted, features: Array, cost: Array) -> Metrics:
    start = time.perf_counter()
    score = fitted.score(features)
    return {'ms_a_sample': 1e3 * (time.perf_counter() - start) / len(score), **metrics(cost, score)}


def _ablation(train: Windows, test: Windows) -> dict[str, Any]:
    scores = {x: _fit(LINEAR, train, Weighting(x)).score(test.features) for x in SCHEMES}
    balanced, *weighted = ((name, metrics(test.cost(), x)) for name, x in scores.items())
    # The threshold at which a false alarm, costing 1, weighs as much as the mean miss.
    moved = 1 / (1 + train.cost()[train.cost() > 0].mean())
    moving = 'threshold-moving', metrics(test.cost(), scores['balanced'], moved)
    return {'ablation': dict([balanced, moving, *weighted])}


def _matched(train: Windows, test: Windows) -> dict[str, Metrics]:
    """Threshold-moving is left out, as it is the balanced model once thresholds are matched."""
    fit, apart = _calibration_split(train)
    results = {}
    for scheme in SCHEMES:
        fitted = _fit(LINEAR, fit, Weighting(scheme))
        threshold = np.quantile(fitted.score(apart.features[apart.cost() == 0]), 1 - MATCHED_RATE)
        results[scheme] = metrics(test.cost(), fitted.score(test.features), float(threshold))
    return results


def _at_target_recall(train: Windows, test: Windows) -> dict[str, Metrics]:
    fit, apart = _calibration_split(train)
    severe, results = apart.rows(apart.cost() >= SEVERE), {}
    for name in (*PAPERS, OURS):
        fitted = _fit(name, fit, STYLES['cost-sensitive'])
        scores = fitted.score(_inputs(name, severe)) if len(severe.groups) else [0.5]
        threshold = float(np.quantile(scores, 1 - TARGET_RECALL))
        results[name] = metrics(test.cost(), fitted.score(_inputs(name, test)), threshold)
    return results


def _strata(train: Windows, test: Windows) -> dict[str, Metrics]:
    """High-severity recall in each third of the severe windows, by each context term."""
    severe = test.rows(test.cost() >= SEVERE)
    hits = {
        scheme: _fit(LINEAR, train, Weighting(scheme)).score(severe.features) >= 0.5
        for scheme in ('fixed', 'adaptive')
    }
    return {
        f'{band} {term}': {scheme: x[rows].mean() for scheme, x in hits.items()}
        for term, values in zip(Context._fields, severe.context(), strict=True)
        for band, rows in zip(
            ('low', 'middle', 'high'), np.array_split(np.argsort(values), 3), strict=True
        )
    }


def _paired(ablation: Mapping[str, Metrics]) -> dict[str, float | None]:
    """Adaptive less fixed."""
    names = ('high_severity_recall', 'cost_detection_rate', 'missed_cost')
    return {x: _spread([ablation['adaptive'][x] - ablation['fixed'][x]])[0] for x in names}


def _scitos(data: Scitos, workers: Workers) -> dict[str, Any]:
    """The same step's action on shuffled folds, and the next second's on folds in time."""
    windows = sliding_window_view(data.ranges, STEPS, 0)[:-_AHEAD]
    features = np.hstack([windows[..., -1], windows.mean(2), windows[..., -1] - windows[..., 0]])
    costs = sliding_window_view(_ACTION_COSTS[data.actions][STEPS - 1 :], _AHEAD + 1)
    shuffled = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(features, costs[:, 0])
    gap = STEPS + _AHEAD  # so that no training window overlaps a test window or its future
    in_time = [
        (train[(train < test[0] - gap) | (train > test[-1] + gap)], test)
        for train, test in KFold(FOLDS).split(features)
    ]
    if any(costs[train, 1:].any(1).all() for train, _ in in_time):
        raise ParameterError('The robot never drives on for a second. Keep the rows in time order.')
    tasks = {'same_step': (costs[:, 0], list(shuffled)), 'ahead': (costs[:, 1:].max(1), in_time)}
    return {
        name: _over_folds(workers.map(functools.partial(_scitos_fold, features, cost), folds, name))
        for name, (cost, folds) in tasks.items()
    }


def _scitos_fold(features: Array, cost: Array, fold: Fold) -> dict[str, Metrics]:
    train, test = fold
    none = Context(*np.zeros((3, len(train))))
    results = {}
    for name, (style, weighting) in itertools.product(PAPERS, STYLES.items()):
        fitted = Fitted(name, features[train], cost[train], weighting.weights(cost[train], none))
        results[f'{name}, {style}'] = metrics(cost[test], fitted.score(features[test]))
    return results


def _over_folds(folds: Iterable[Any]) -> Any:
    """Trees of numbers as one tree of [mean, standard deviation]."""
    first, *_ = trees = list(folds)
    if isinstance(first, dict):
        return {key: _over_folds(tree[key] for tree in trees) for key in first}
    return _spread(trees)


def _spread(values: list[float]) -> list[float | None]:
    known = [x for x in values if not math.isnan(x)]
    return [float(f'{x(known):.4g}') if known else None for x in (np.mean, np.std)]
