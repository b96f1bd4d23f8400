"""Khedher, Mziou and Hadji (ICAART 2021): augmentation, and robustness that is proved."""

import functools
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.networks import Layer, forward
from navrisk_monitor.parallel import Workers
from navrisk_monitor.plots import figure
from navrisk_monitor.proof.bounds import keeps_class
from navrisk_monitor.studies.scitos import SENSORS, Scitos
from navrisk_monitor.tables import markdown
from navrisk_monitor.training.sensor_error import within

SPLITS = 5
RATES = (0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 200, 500, 1000)  # percent
FIGURES = ('performance', 'robustness', 'efficiency')
_HIDDEN = (64, 32)
_SEEN = 600_000  # rows that a fit sees in all its epochs
_SHARES = (0.7, 0.15)  # of all rows for training, and of those for validation


class Design(NamedTuple):
    """A network's augmentation and inputs. The paper's takes the raw ranges of all sensors."""

    rate: int = 0
    reciprocal: bool = False
    sensors: int = SENSORS  # those that the decision rests on most


_REFINED = [Design(rate, True, count) for count in (7, 8, 10) for rate in (0, 100)]


class _Network(NamedTuple):
    """Its input is monotonic in each range, so a box of ranges is exactly a box of inputs."""

    layers: Sequence[Layer]
    sensors: Array
    reciprocal: bool

    def inputs(self, ranges: Array) -> Array:
        chosen = ranges[:, self.sensors]
        return 4 - 4 / np.maximum(chosen, 0.05) if self.reciprocal else chosen - 1.5

    def decide(self, ranges: Array) -> Array:
        actions: Array = forward(self.layers, self.inputs(ranges)).argmax(1)
        return actions

    def judge(self, data: Scitos, error: Array) -> list[float]:
        """FIGURES in percent. Robustness counts over the rows that it gets right."""
        right = self.decide(data.ranges) == data.actions
        box = (self.inputs(data.ranges[right] + sign * error) for sign in (-1, 1))
        proved = keeps_class(self.layers, next(box), next(box), data.actions[right])
        performance, robustness = 100 * right.mean(), 100 * proved.sum() / max(right.sum(), 1)
        return [performance, robustness, 2 * performance * robustness / (performance + robustness)]


def run(data: Scitos | None, scale: float, workers: Workers) -> dict[str, Any]:
    """Five shuffled splits, and one by time."""
    if data is None:
        raise ParameterError('This study needs the SCITOS G5 data. Add --data FILE.')
    error = data.ranges.std(0, ddof=1) / np.sqrt(len(data.ranges))
    work = functools.partial(_split, data, error, scale)
    *shuffled, by_time = workers.map(work, [*range(SPLITS), None], 'splits')
    sweep = np.mean([x['sweep'] for x in shuffled], 0)
    chosen = np.array([x['chosen'] for x in shuffled])
    disturbance = np.mean([x['disturbance'] for x in shuffled], 0)
    return {
        **_named(chosen.mean(0)),
        'efficiency_of_splits': chosen[:, 2].round(2).tolist(),
        'designs_of_splits': [x['design']._asdict() for x in shuffled],
        'paper_method': _named(np.mean([x['paper_method'] for x in shuffled], 0)),
        'by_time': {name: _named(by_time[name]) for name in ('chosen', 'paper_method')},
        'sweep': [
            {'rate': rate, **_named(row), 'pareto': not _dominated(row, sweep)}
            for rate, row in zip(RATES, sweep, strict=True)
        ],
        'sensors': [
            {'sensor': int(x) + 1, 'error': round(error[x], 4), 'flips': round(disturbance[x], 3)}
            for x in np.argsort(-disturbance)
        ],
    }


def report(results: Mapping[str, Any]) -> str:
    """The tables."""
    named = {f'R = {x["rate"]}%{" (Pareto)" * x["pareto"]}': x for x in results['sweep']}
    named |= {
        "the paper's method, R chosen on validation": results['paper_method'],
        'ours, chosen on validation': results,
        "the paper's method, split by time": results['by_time']['paper_method'],
        'ours, split by time': results['by_time']['chosen'],
    }
    rows = [(name, *(f'{x[key]:.1f}' for key in FIGURES)) for name, x in named.items()]
    ranking = ', '.join(f'{x["sensor"]} ({x["flips"]:.2f}%)' for x in results['sensors'][:8])
    return (
        f'{markdown(("", *FIGURES), rows)}\n\nSensors whose error flips most decisions: {ranking}'
    )


def plot(results: Mapping[str, Any], out: Path) -> None:
    """The sweep, the Pareto front and the sensors."""
    sweep = results['sweep']
    with figure(out / 'robustness.png', 3) as (rates, front, sensors):
        for key in FIGURES:
            rates.plot([x[key] for x in sweep], 'o-', label=key)
        rates.set_xticks(range(len(sweep)), [x['rate'] for x in sweep], fontsize='small')
        rates.set(xlabel='augmentation rate R (%)', ylabel='%', title="The paper's method")
        rates.legend(loc='center right', bbox_to_anchor=(1, 0.72))
        best = sorted((x for x in sweep if x['pareto']), key=lambda x: x['performance'])
        for rows, style, label in (
            (sweep, 'o', 'each rate'),
            (best, 's-', 'their Pareto front'),
            ([results], '*', 'ours'),
        ):
            front.plot(*([x[key] for x in rows] for key in FIGURES[:2]), style, label=label)
        front.set(xlabel='performance (%)', ylabel='robustness (%)', title='Pareto front')
        front.legend()
        sensors.bar(*([x[key] for x in results['sensors']] for key in ('sensor', 'flips')))
        sensors.set(xlabel='sensor', ylabel='decisions flipped (%)', title="One sensor's error")


def _split(data: Scitos, error: Array, scale: float, seed: int | None) -> dict[str, Any]:
    """The test rows choose nothing. With no seed, the rows keep their order in time."""
    rng, count = np.random.default_rng(seed or 0), len(data.actions)
    order = np.arange(count) if seed is None else rng.permutation(count)
    end = int(_SHARES[0] * count)
    fit, validation, test = (
        Scitos(data.ranges[rows], data.actions[rows])
        for rows in np.split(order, [int(end * (1 - _SHARES[1])), end])
    )
    train = functools.partial(_train, error, round(scale * _SEEN), rng)
    everything = np.arange(SENSORS)
    papers = {Design(rate): train(fit, Design(rate), everything) for rate in RATES}
    guide = train(fit, Design(0, True), everything)
    ranking = np.argsort(-_reliance(guide, fit.ranges, rng))
    ours = {design: train(fit, design, ranking) for design in _REFINED}

    def best(networks: Mapping[Design, _Network]) -> Design:
        return max(networks, key=lambda design: networks[design].judge(validation, error)[2])

    design, both = best(ours), Scitos(*map(np.concatenate, zip(fit, validation, strict=True)))
    return {
        'sweep': [network.judge(test, error) for network in papers.values()],
        'paper_method': train(both, best(papers), everything).judge(test, error),
        'chosen': train(both, design, ranking).judge(test, error),
        'design': design,
        'disturbance': _disturbance(guide, test.ranges, error),
    }


def _train(
    error: Array, seen: int, rng: np.random.Generator, data: Scitos, design: Design, ranking: Array
) -> _Network:
    network = _Network([], ranking[: design.sensors], design.reciprocal)
    copies = np.resize(rng.permutation(len(data.actions)), len(data.actions) * design.rate // 100)
    noisy = data.ranges[copies] + within(error, (len(copies), SENSORS), rng)
    inputs = network.inputs(np.vstack([data.ranges, noisy])).astype(np.float32)
    epochs = max(seen // len(inputs), 1)
    fitted = MLPClassifier(
        _HIDDEN,
        alpha=0.01,
        batch_size=128,
        learning_rate_init=3e-3,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=int(rng.integers(2**31)),
    )
    with warnings.catch_warnings():
        warnings.simplefilter('ignore', ConvergenceWarning)
        fitted.fit(inputs, np.append(data.actions, data.actions[copies]))
    return network._replace(layers=list(zip(fitted.coefs_, fitted.intercepts_, strict=True)))


def _reliance(network: _Network, ranges: Array, rng: np.random.Generator) -> Array:
    """For each sensor, the share of decisions that change when its readings are shuffled."""
    usual, shuffled = network.decide(ranges), rng.permutation(ranges)
    changed = (np.where(one, shuffled, ranges) for one in np.eye(SENSORS, dtype=bool))
    return np.array([np.mean(network.decide(x) != usual) for x in changed])


def _disturbance(network: _Network, ranges: Array, error: Array) -> Array:
    """For each sensor, the percentage of decisions that flip when it alone is off by its error."""
    usual = network.decide(ranges)
    flips = [
        (network.decide(ranges - shift) != usual) | (network.decide(ranges + shift) != usual)
        for shift in np.diag(error)
    ]
    percent: Array = 100 * np.mean(flips, 1)
    return percent


def _dominated(row: Array, rows: Array) -> bool:
    return bool(((rows[:, :2] >= row[:2]).all(1) & (rows[:, :2] > row[:2]).any(1)).any())


def _named(figures: Sequence[float] | Array) -> dict[str, float]:
    return {name: round(float(x), 2) for name, x in zip(FIGURES, figures, strict=True)}
