"""Seven classifiers on kinds of scene that their training left out."""

import functools
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessClassifier, kernels
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from navrisk_monitor.core.forecast.model import OUTPUTS
from navrisk_monitor.core.samples import Array
from navrisk_monitor.parallel import Workers, whole_chunks
from navrisk_monitor.plots import figure
from navrisk_monitor.sim import worlds
from navrisk_monitor.sim.scenarios import Mix
from navrisk_monitor.studies.introspection import odd_input
from navrisk_monitor.studies.introspection.ivm import InformativeVectorMachine
from navrisk_monitor.tables import markdown
from navrisk_monitor.training.examples import Examples, Rows, of_episode, simulated

REPEATS = 5
SEEN = 'seen'
ENTROPIES = np.linspace(0.0, 1.0, 21)
MISS_COSTS = 10.0 ** np.arange(8)
_INDOORS = Mix(worlds=((worlds.rooms, 1.0), (worlds.corridors, 1.0)), sonar=0.0, degraded=0.0)
_MIXES = {
    'shelving': replace(_INDOORS, worlds=((worlds.shelving, 1.0),)),
    'sonar': replace(_INDOORS, sonar=1.0),
    'degraded': replace(_INDOORS, degraded=1.0),
}
_ODD = ('too fast', 'ghost returns')
_TRAINING, _TESTING = 600, 450  # moments; a third of them precede a collision
_EPISODES = {'training': 1600, SEEN: 600, **dict.fromkeys(_MIXES, 400), **dict.fromkeys(_ODD, 80)}
_FIRST_SEED = 3_200_000_000
_CHUNK = 20
_LABEL = OUTPUTS.index(('collision', 2.0))


class _Set(NamedTuple):
    features: Array
    labels: Array


def run(scale: float, workers: Workers) -> dict[str, Any]:
    """Each classifier's figures, as means over the repeats."""
    pools = {}
    for index, (kind, count) in enumerate(_EPISODES.items()):
        chunks = whole_chunks(_FIRST_SEED + index * 10**6, round(count * scale), _CHUNK)
        batches = workers.map(functools.partial(_examples, kind), chunks, kind)
        rows = Rows.of(x for batch in batches for x in batch)
        pools[kind] = _Set(rows.features, rows.labels[:, _LABEL])
    work = functools.partial(_repeat, pools, min(max(scale, 0.15), 1.0))
    repeats = list(workers.map(work, range(REPEATS), 'repeats'))
    return {
        name: {
            key: np.mean([x[name][key] for x in repeats], 0).round(4).tolist() for key in figures
        }
        for name, figures in repeats[0].items()
    }


def report(results: Mapping[str, Any]) -> str:
    """Entropy by kind of scene, and the decisions on the unseen ones."""
    kinds = list(_EPISODES)[1:]
    entropies = [
        (name, *(f'{x[f"entropy {k}"]:.2f}' for k in kinds)) for name, x in results.items()
    ]
    decisions = [
        (
            name,
            f'{x["accuracy seen"]:.1%}',
            f'{x["right"][-1]:.1%}',
            f'{x["right"][2]:.1%}',
            f'{x["wrong"][2]:.2%}',
            *(f'{x["loss"][i]:.3g}' for i in (0, 2, 4, 7)),
        )
        for name, x in results.items()
    ]
    header = ('', 'accuracy, seen', 'unseen', 'sure and right', 'sure and wrong')
    return (
        f'Mean normalised entropy:\n\n{markdown(("", *kinds), entropies)}\n\n'
        'Decisions on the unseen kinds. Sure is an entropy of 0.1 at most:\n\n'
        f'{markdown((*header, "loss at a cost of 1", "100", "10^4", "10^7"), decisions)}'
    )


def plot(results: Mapping[str, Any], path: Path) -> None:
    """Entropy, right against wrong decisions, and loss."""
    kinds = list(_EPISODES)[1:]
    with figure(path, 3) as (entropy, decisions, loss):
        for name, x in results.items():
            entropy.plot(kinds, [x[f'entropy {kind}'] for kind in kinds], 'o:', label=name)
            decisions.plot(100 * np.array(x['wrong']), 100 * np.array(x['right']), '.-')
            loss.loglog(MISS_COSTS, x['loss'], '.-', label=name)
        entropy.set(title='By kind of scene', ylabel='mean normalised entropy', ylim=(0, 1))
        entropy.tick_params('x', labelsize='small')
        decisions.set(title='Unseen kinds, as the entropy threshold rises')
        decisions.set(xlabel='wrong decisions (%)', ylabel='right decisions (%)')
        loss.set(title='Unseen kinds', xlabel='cost of a miss', ylabel='loss a decision')
        loss.legend(fontsize='small')


def _examples(kind: str, seeds: range) -> list[Examples]:
    if kind in _ODD:
        return [of_episode(odd_input.episode(kind, seed, _INDOORS)) for seed in seeds]
    return simulated(_MIXES.get(kind, _INDOORS), 10, seeds)


def _repeat(pools: Mapping[str, _Set], scale: float, seed: int) -> dict[str, dict[str, Any]]:
    rng = np.random.default_rng(seed)
    sets = {
        kind: _drawn(pool, scale * (_TRAINING if kind == 'training' else _TESTING), rng)
        for kind, pool in pools.items()
    }
    training = sets.pop('training')
    scaler = StandardScaler().fit(training.features)
    # A feature that hardly varies in training would otherwise swamp every distance.
    scaler.scale_ = np.maximum(scaler.scale_, 0.02)
    results = {}
    for name, fitted in _fitted(scaler.transform(training.features), training.labels, seed):
        chances = {
            k: fitted.predict_proba(scaler.transform(x.features))[:, 1] for k, x in sets.items()
        }
        results[name] = _figures(chances, {kind: x.labels for kind, x in sets.items()})
    return results


def _drawn(pool: _Set, count: float, rng: np.random.Generator) -> _Set:
    rows = [
        rng.permutation(np.flatnonzero(flags))[: round(count * share)]
        for flags, share in ((pool.labels, 1 / 3), (~pool.labels, 2 / 3))
    ]
    return _Set(*(x[np.concatenate(rows)] for x in (pool.features.astype(float), pool.labels)))


def _fitted(features: Array, labels: Array, seed: int) -> Iterator[tuple[str, Any]]:
    amplitude = functools.partial(kernels.ConstantKernel, constant_value_bounds=(1e-4, 1e3))
    smooth = GaussianProcessClassifier(amplitude(10.0) * kernels.RBF(20.0))
    classifiers = {
        'linear SVM': CalibratedClassifierCV(SVC(kernel='linear', C=0.1), ensemble=False),
        'SE SVM': CalibratedClassifierCV(SVC(C=3.0), ensemble=False),
        # Full Newton steps on the logistic loss, with stumps: that is LogitBoost.
        'LogitBoost': XGBClassifier(
            n_estimators=500, max_depth=1, learning_rate=1.0, min_child_weight=0, n_jobs=1
        ),
        'random forest': RandomForestClassifier(500, random_state=seed),
        'linear GPC': GaussianProcessClassifier(amplitude(0.1) * kernels.DotProduct(1.0, 'fixed')),
        'SE GPC': smooth,
    }
    with warnings.catch_warnings():
        warnings.simplefilter('ignore', ConvergenceWarning)
        fitted = {name: x.fit(features, labels) for name, x in classifiers.items()}
    yield from fitted.items()
    # The probit is 1.7 times as steep as the logistic link that the kernel was fitted for.
    yield 'IVM', InformativeVectorMachine(smooth.kernel_ * (1 / 1.7**2)).fit(features, labels)


def _figures(by_kind: Mapping[str, Array], labels: Mapping[str, Array]) -> dict[str, Any]:
    unseen = [kind for kind in by_kind if kind != SEEN]
    chances, truth = (np.concatenate([x[kind] for kind in unseen]) for x in (by_kind, labels))
    right, decided = (chances >= 0.5) == truth, _entropy(chances) <= ENTROPIES[:, None] + 1e-9
    # It stops wherever a miss is expected to cost more than a needless stop, which costs 1.
    stops = chances * MISS_COSTS[:, None] >= 1 - chances
    return {
        **{f'entropy {kind}': _entropy(x).mean() for kind, x in by_kind.items()},
        'accuracy seen': np.mean((by_kind[SEEN] >= 0.5) == labels[SEEN]),
        'right': (decided & right).mean(1),
        'wrong': (decided & ~right).mean(1),
        'loss': (stops & ~truth).mean(1) + MISS_COSTS * (~stops & truth).mean(1),
    }


def _entropy(chances: Array) -> Array:
    bits: Array = (entr(chances.astype(float)) + entr(1 - chances.astype(float))) / np.log(2)
    return bits
