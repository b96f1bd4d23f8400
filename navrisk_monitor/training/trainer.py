"""One seed in, one model file out. Episodes are split whole, into four sets."""

import functools
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from navrisk_monitor.core.forecast.model import AT_HORIZON, Metadata, Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.stream import play
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.networks import write_model
from navrisk_monitor.parallel import Workers, in_chunks
from navrisk_monitor.scoring import thresholds
from navrisk_monitor.scoring.metrics import LEADS
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track, on_grid
from navrisk_monitor.sim.sampling import sampled
from navrisk_monitor.sim.scenarios import Mix
from navrisk_monitor.training import card, examples, network
from navrisk_monitor.training.examples import Examples, Rows
from navrisk_monitor.training.labels import COSTS, worst_cost
from navrisk_monitor.training.weights import Context, Weighting

Result = TypeVar('Result')

EPISODES = 36_000
EPOCHS = 8
BUDGET = 40.0  # false alarms an hour that the model adds to the checks'; a healthy Nav2 has fewer
SCORERS = 3  # networks whose mean is the score; one alone follows the noise of its start
WHOLE_EVERY = 5  # of the others, only the run-up to a collision is used
# Each set's share of the episodes, and which of them count whole.
SETS = {'fit': (0.9, WHOLE_EVERY), 'platt': (0.02, 1), 'thresholds': (0.04, 2), 'test': (0.04, 2)}
# Features whose range marks what the model knows. Walls and controllers move none of them.
FAMILIAR = ('speed', 'turn', 'radius', 'lone_share', 'changed_share')
_RAREST = 1e-3
_SEEDS_A_RUN = 10**10  # so that no run draws a benchmark's episodes
_CHUNK = 100
_RISK = 2  # the column of _traces after those of a Trace
_OWN_SHARE, _OWN_WEIGHT = 0.25, 20.0  # the most that a user's recordings weigh: in all, and a row


@dataclass(frozen=True)
class Recipe:
    """The defaults make the shipped model."""

    seed: int = 0
    episodes: int = EPISODES
    epochs: int = EPOCHS
    weighting: Weighting = field(default_factory=Weighting)
    costs: Mapping[str, float] = field(default_factory=lambda: COSTS)
    budget: float = BUDGET
    augmentation: float = 0.0  # the share of episodes that are seen again, with sensor noise
    mix: Mix = field(default_factory=Mix)

    def seeds(self, name: str) -> range:
        """Those of one of SETS."""
        first = (self.seed + 1) * _SEEDS_A_RUN + list(SETS).index(name) * 10**9
        return range(first, first + max(round(self.episodes * SETS[name][0]), 20))


def train(
    recipe: Recipe, path: Path, workers: Workers, recorded: Sequence[Examples] = ()
) -> Metadata:
    """Write the model at `path`. `recorded` are examples from a user's bags."""

    def gather(name: str, work: Callable[[range], list[Result]]) -> Iterator[Result]:
        seeds = recipe.seeds(name)
        chunks = in_chunks(seeds, _CHUNK)
        return (x for batch in workers.map(work, chunks, f'{name} episodes') for x in batch)

    simulated = functools.partial(examples.simulated, recipe.mix)
    noisy = functools.partial(simulated, WHOLE_EVERY, augmentation=recipe.augmentation)
    rows = Rows.of(gather('fit', noisy))
    if not (rows.labels[:, AT_HORIZON[0]].any() and (rows.lessons < 0).any()):
        raise NavriskError('The episodes lack a collision or safe driving. Raise --episodes.')
    own = Rows.of(recorded)
    forecaster, scorers = _fit(recipe, rows, own)
    familiar = {name: _limits(rows.column(name), own.column(name)) for name in FAMILIAR}
    held_out = Rows.of(gather('platt', functools.partial(simulated, 1)))
    network.recalibrate(forecaster, held_out.features, held_out.labels)
    fitted = network.joined(forecaster, scorers)

    def judged(name: str, metadata: Metadata) -> Runs:
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, 'draft.onnx')
            write_model(fitted, metadata, draft)
            return Runs.of(gather(name, functools.partial(_traces, recipe.mix, Model(draft))))

    metadata = Metadata(0.5, 0.5, dict(recipe.costs), familiar, {})
    runs = judged('thresholds', metadata)
    # Many simulated robots drive blind or too close, so the checks' alarms come on top.
    warn, _ = thresholds.for_budget(runs, recipe.budget + thresholds.of_the_checks(runs))
    error = thresholds.error_for_budget(runs, recipe.budget)
    metadata = replace(metadata, warn_threshold=warn, error_threshold=error)
    training: dict[str, Any] = {
        'seed': recipe.seed,
        'episodes': recipe.episodes,
        'epochs': recipe.epochs,
        'rows': len(rows.labels),
        'recorded_rows': len(own.labels),
        'hidden_layers': [len(biases) for _, biases in fitted[:-1]],
        'weighting': recipe.weighting._asdict(),
        'augmentation': recipe.augmentation,
        'budget_per_hour': recipe.budget,
        'test': card.figures(judged('test', metadata), _RISK),
    }
    metadata = replace(metadata, training=training)
    write_model(fitted, metadata, path)
    return metadata


def _fit(recipe: Recipe, rows: Rows, own: Rows) -> tuple[MLPClassifier, list[MLPClassifier]]:
    """The network that forecasts each failure, and those that tell when to raise the alarm."""
    # Every episode gave its collision, and only each nth its other moments.
    shares = np.where(rows.labels[:, AT_HORIZON[0]], 1 / WHOLE_EVERY, 1.0)
    emphasis = np.ones(len(shares))
    if len(own.labels):
        each = np.clip(
            _OWN_SHARE / (1 - _OWN_SHARE) * shares.sum() / len(own.labels), 1, _OWN_WEIGHT
        )
        shares, emphasis = (np.append(x, [each] * len(own.labels)) for x in (shares, emphasis))
        rows = Rows(*map(np.concatenate, zip(rows, own, strict=True)))
    context = Context(rows.column('speed'), rows.column('lone_share'), -rows.column('clearance'))
    cost = worst_cost(rows.labels[:, AT_HORIZON], recipe.costs)
    consequence = recipe.weighting.weights(cost, context)
    # For the score, consequence ranks the failures among themselves. The budget sets the rest.
    failing, taught = rows.lessons > 0, rows.lessons != 0
    emphasis *= np.abs(rows.lessons) * np.where(
        failing, consequence / consequence[failing].mean(), 1
    )
    tasks = [(rows.features, rows.labels, shares * consequence)]
    tasks += [(rows.features[taught], failing[taught], emphasis[taught])] * SCORERS
    total, first = len(tasks) * recipe.epochs, len(tasks) * recipe.seed
    with tqdm(desc='fit', total=total, unit='epoch', disable=None, leave=False) as bar:
        forecaster, *scorers = (
            network.fit(features, labels, weights / weights.mean(), recipe.epochs, seed, bar.update)
            for seed, (features, labels, weights) in enumerate(tasks, first)
        )
    return forecaster, scorers


def _limits(simulated: Array, own: Array) -> list[float]:
    """The median, and just beyond the rarest values on both sides, of either kind of row."""
    ends = [np.quantile(x, [_RAREST, 1 - _RAREST]) for x in (simulated, own) if len(x)]
    low, middle, high = float(np.min(ends)), float(np.median(simulated)), float(np.max(ends))
    reach = max(high - middle, middle - low, 0.2)
    below = 1.1 if low < 0 else 3.0  # a share of 0 is nothing odd
    lowest = low - 0.005 if low > 0 else middle - below * reach
    return [round(x, 4) for x in (middle, lowest, middle + 1.1 * reach)]


def _traces(mix: Mix, model: Model, seeds: range) -> list[tuple[Track, Array]]:
    traces = []
    for episode, start in sampled(mix, SETS['test'][1], seeds, max(LEADS)):
        monitor, trace = Monitor(episode.scenario.parameters(), model), thresholds.Trace()
        risks = []
        for assessment in play(monitor, episode.samples(start or 0.0)):
            trace.add(assessment)
            risks.append((assessment.verdict.time, assessment.verdict.risk))
        track = episode.track() if start is None else episode.track().unsafe()
        (times, values), length = np.reshape(risks, (-1, 2)).T, len(track.driving)
        scores = trace.scores(length, monitor.parameters.hold_time)
        traces.append((track, np.column_stack([scores, on_grid(times, values, length)])))
    return traces
