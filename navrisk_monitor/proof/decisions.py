"""Which of a model's decisions provably hold under the spread that a sensor error causes."""

from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.feature_reader import FeatureReader
from navrisk_monitor.core.forecast.features import NAMES
from navrisk_monitor.core.forecast.model import IMMINENCE, SCORE, Model
from navrisk_monitor.core.intake import Observation
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Array, Sample
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.networks import Layer, chance, forward, layers_of
from navrisk_monitor.proof.bounds import output_bounds
from navrisk_monitor.training.sensor_error import Shifts, moved, within

LEVELS = (Level.OK, Level.WARN, Level.ERROR)
NOISY_TWINS = 4
_ROUNDING = 1e-3  # of the log-odds; far more than the model's float32 arithmetic can differ by
_BATCH = 256  # moments that are described and proved together


class Counts(NamedTuple):
    """Numbers of decisions. Each field has an entry for each of LEVELS."""

    decisions: Array
    proved: Array
    flipped: Array  # a twin came to another decision, so no proof can exist


class Twins:
    """A monitor, and twins whose ranges are off by up to `error` m: all near, all far, or noisy."""

    def __init__(self, parameters: Parameters, model: Model, error: float) -> None:
        rng = np.random.default_rng(0)
        self._errors: list[Shifts] = [lambda _: -error, lambda _: error]
        self._errors += [lambda shape: within(error, shape, rng)] * NOISY_TWINS
        self._readers = [FeatureReader(parameters) for _ in range(1 + len(self._errors))]
        self._layers, self._columns = deciding_layers(model), model.columns
        self._thresholds = Thresholds.of(
            model.metadata, parameters.warn_threshold, parameters.error_threshold
        )
        self._waiting: list[list[Observation | None]] = []  # the monitor's first
        self._counts = np.zeros((len(Counts._fields), len(LEVELS)), int)

    def update(self, sample: Sample) -> None:
        """Take one sample, and give each twin its version."""
        versions = sample, *(moved(sample, error) for error in self._errors)
        self._keep([x.intake.update(y) for x, y in zip(self._readers, versions, strict=True)])

    def tick(self, now: float) -> None:
        """Let time pass for all."""
        self._keep([reader.intake.tick(now) for reader in self._readers])

    def counts(self) -> Counts:
        """Of the decisions so far that were made under way."""
        self._settle()
        return Counts(*self._counts)

    def _keep(self, observations: list[Observation | None]) -> None:
        if any(observations):
            self._waiting.append(observations)
        if len(self._waiting) == _BATCH:
            self._settle()

    def _features(self) -> Array:
        """As [decision, twin, feature]. A twin that has no scene stands in with the monitor's."""
        waiting, self._waiting = self._waiting, []
        each = [reader.rows([x[i] for x in waiting]) for i, reader in enumerate(self._readers)]
        rows = [
            [own if row is None else row for row in (own, *twins)]
            for (seen, *_), own, *twins in zip(waiting, *each, strict=True)
            if seen and seen.is_active()
        ]
        return np.array(rows, np.float32).reshape(-1, len(each), len(NAMES))[..., self._columns]

    def _settle(self) -> None:
        features = self._features()
        levels = self._level(forward(self._layers, features))
        least, most = output_bounds(self._layers, features.min(1), features.max(1))
        proved = self._level(least - _ROUNDING) == self._level(most + _ROUNDING)
        own, flipped = levels[:, 0], (levels != levels[:, :1]).any(1)
        self._counts += [np.bincount(x, minlength=3) for x in (own, own[proved], own[flipped])]

    def _level(self, log_odds: Array) -> Array:
        """It never falls as either value rises, so the ends of their bounds decide."""
        levels: Array = self._thresholds.level(chance(log_odds[..., 0]), chance(log_odds[..., 1]))
        return levels


def deciding_layers(model: Model) -> list[Layer]:
    """The model's network, with the log-odds of SCORE and of IMMINENCE as its outputs."""
    *inner, (weights, biases) = layers_of(model)
    return [*inner, (weights[:, [SCORE, IMMINENCE]], biases[[SCORE, IMMINENCE]])]
