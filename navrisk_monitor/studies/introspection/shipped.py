"""The shipped monitor's uncertainty on odd input, and the calibration of its probabilities."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from navrisk_monitor.core.forecast.features import Features
from navrisk_monitor.core.forecast.forecaster import UNSURE
from navrisk_monitor.core.forecast.model import AT_HORIZON, KINDS, Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import WARN_RISK
from navrisk_monitor.parallel import Workers, whole_chunks
from navrisk_monitor.plots import figure
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track, on_grid
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.scenarios import Mix, draw
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.studies.introspection import odd_input
from navrisk_monitor.tables import markdown
from navrisk_monitor.training.examples import Rows, simulated

ORDINARY = 'ordinary'
_EPISODES = {ORDINARY: 400, **dict.fromkeys(odd_input.KINDS, 160)}
_FOR_CALIBRATION = 600  # episodes
_FASTEST = 3.0  # m/s in training
_FIRST_SEED = 3_300_000_000
_CHUNK = 8
_BINS = np.array([0.0, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9])
_GRID = np.linspace(0.0, 1.0, 101)


class _AlwaysSure(Model):
    def uncertainty(self, features: Features) -> float:
        return 0.0


class _Judged(NamedTuple):
    uncertainties: Array  # of the moments that count as its kind
    track: Track
    risks: Array  # as [step, with the rule's say or without]


def run(scale: float, workers: Workers) -> dict[str, Any]:
    """Each odd kind against ordinary episodes."""
    values, kinds = {}, {}
    for index, kind in enumerate(_EPISODES):
        judged = _sample(index, kind, scale, workers)
        values[kind] = np.concatenate([x.uncertainties for x in judged])
        runs = Runs.of((x.track, x.risks) for x in judged)
        warned, alone = (runs.before_collisions(x, 1.0) >= WARN_RISK for x in (0, 1))
        truth = np.repeat([False, True], [len(values[ORDINARY]), len(values[kind])])
        scores = np.concatenate([values[ORDINARY], values[kind]])
        kinds[kind] = {
            'auroc': round(roc_auc_score(truth, scores), 3),
            'roc': np.interp(_GRID, *roc_curve(truth, scores)[:2]).round(3).tolist(),
            'unsure_share': round(float(np.mean(values[kind] >= UNSURE)), 4),
            'collisions': len(warned),
            'missed_without_rule': int((~alone).sum()),
            'saved_by_rule': int((warned & ~alone).sum()),
            'false_alarms_per_hour': [round(runs.false_alarm_rate(x, WARN_RISK)) for x in (1, 0)],
        }
    rows = list(
        workers.map(_rows, _chunks(len(_EPISODES), _FOR_CALIBRATION * scale), 'calibration')
    )
    features, labels, _ = map(np.concatenate, zip(*rows, strict=True))
    chances = Model().probabilities(features)
    return {
        'auroc': round(float(np.mean([kinds[x]['auroc'] for x in odd_input.KINDS])), 3),
        'kinds': kinds,
        'calibration': {
            kind: _calibration(chances[:, x], labels[:, x])
            for kind, x in zip(KINDS, AT_HORIZON, strict=True)
        },
    }


def report(results: Mapping[str, Any]) -> str:
    """A row for each kind of input."""
    rows = [
        (
            kind,
            '' if kind == ORDINARY else f'{x["auroc"]:.3f}',
            f'{x["unsure_share"]:.1%}',
            x['collisions'],
            x['missed_without_rule'],
            x['saved_by_rule'],
            '{} to {}'.format(*x['false_alarms_per_hour']),
        )
        for kind, x in results['kinds'].items()
    ]
    header = ('input', 'AUROC', 'unsure', 'collisions', 'missed at 1 s', 'saved by the rule')
    errors = (f'{k.replace("_", " ")} {x["error"]:.3f}' for k, x in results['calibration'].items())
    return (
        f'The shipped monitor:\n\n{markdown((*header, "false alarms an hour"), rows)}\n\n'
        f'Mean AUROC: {results["auroc"]:.3f}. Expected calibration error: {", ".join(errors)}.'
    )


def plot(results: Mapping[str, Any], path: Path) -> None:
    """ROC curves, and reliability."""
    with figure(path, 2) as (roc, reliability):
        for kind in odd_input.KINDS:
            x = results['kinds'][kind]
            roc.plot(_GRID, x['roc'], label=f'{kind} ({x["auroc"]:.2f})')
        roc.set(title='Uncertainty on odd input', xlabel='share of ordinary input flagged')
        roc.set(ylabel='share of odd input flagged')
        roc.legend(fontsize='small')
        reliability.plot([0, 1], [0, 1], ':', color='gray')
        for kind, x in results['calibration'].items():
            reliability.plot(x['forecast'], x['observed'], 'o-', label=kind.replace('_', ' '))
        reliability.set(title='Calibration, 5 s ahead', xlabel='forecast', ylabel='observed')
        reliability.legend(fontsize='small')


def _chunks(index: int, count: float) -> list[range]:
    return whole_chunks(_FIRST_SEED + index * 10**6, round(count), _CHUNK)


def _sample(index: int, kind: str, scale: float, workers: Workers) -> list[_Judged]:
    """One kind's episodes. At a tiny scale no robot may get too fast, and more are then drawn."""
    chunks = _chunks(index, _EPISODES[kind] * scale)
    judged = [x for y in workers.map(functools.partial(_judge_all, kind), chunks, kind) for x in y]
    for seeds in _chunks(index, _EPISODES[kind])[len(chunks) :]:
        if any(len(x.uncertainties) for x in judged):
            break
        judged += _judge_all(kind, seeds)
    return judged


def _judge_all(kind: str, seeds: range) -> list[_Judged]:
    models = Model(), _AlwaysSure()
    if kind == ORDINARY:
        return [_judge(Simulation(draw(seed)).run(), models, 0.0) for seed in seeds]
    slowest = _FASTEST if kind == 'too fast' else 0.0
    return [_judge(odd_input.episode(kind, seed, Mix()), models, slowest) for seed in seeds]


def _judge(episode: Episode, models: tuple[Model, Model], slowest: float) -> _Judged:
    track, samples, tables = episode.track(), episode.samples(), []
    for model in models:
        assessments = play(Monitor(episode.scenario.parameters(), model), samples)
        rows = np.array([(x.time, x.risk, x.uncertainty) for x, *_ in assessments])
        tables.append(on_grid(rows[:, 0], rows[:, 1:], len(track.driving)))
    counts = track.driving & (np.abs(np.append(0.0, episode.steps['speed'])) >= slowest)
    uncertainties = tables[0][counts, 1]
    risks = np.column_stack([x[:, 0] for x in tables])
    return _Judged(uncertainties[np.isfinite(uncertainties)], track, risks)


def _rows(seeds: range) -> Rows:
    return Rows.of(simulated(Mix(), 1, seeds))


def _calibration(chances: Array, truth: Array) -> dict[str, Any]:
    bins = np.searchsorted(_BINS, chances, side='right')
    counts, forecast, observed = (np.bincount(bins, x) for x in (None, chances, truth))
    shown = counts >= 50
    return {
        'error': round(float(np.abs(forecast - observed).sum() / len(truth)), 4),
        'forecast': (forecast[shown] / counts[shown]).round(4).tolist(),
        'observed': (observed[shown] / counts[shown]).round(4).tolist(),
    }
