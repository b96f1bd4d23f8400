"""Which of a model's decisions provably hold under the spread that a sensor error causes."""

from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.features import as_row
from navrisk_monitor.core.forecast.model import IMMINENCE, SCORE, Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Array, Sample
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.networks import Layer, chance, forward, layers_of
from navrisk_monitor.proof.bounds import output_bounds
from navrisk_monitor.training.sensor_error import moved, within

LEVELS = (Level.OK, Level.WARN, Level.ERROR)
NOISY_TWINS = 4
_ROUNDING = 1e-3  # of the log-odds; far more than the model's float32 arithmetic can differ by
_BATCH = 1024  # decisions that are proved together


class Counts(NamedTuple):
    """Numbers of decisions. Each field has an entry for each of LEVELS."""

    decisions: Array
    proved: Array
    flipped: Array  # a twin came to another decision, so no proof can exist


class TwinnedMonitor(Monitor):
    """A monitor with twins whose ranges are off by up to `error` m: all near, all far, or noisy."""

    def __init__(self, parameters: Parameters, model: Model, error: float) -> None:
        super().__init__(parameters, model)
        self._error, self._rng = error, np.random.default_rng(0)
        self._twins = [Monitor(parameters, model) for _ in range(2 + NOISY_TWINS)]
        self._layers = deciding_layers(model)
        self._waiting: list[Array] = []
        self._counts = np.zeros((len(Counts._fields), len(LEVELS)), int)

    def update(self, sample: Sample) -> Assessment | None:
        """Take one sample, and give each twin its version."""
        near, far, *noisy = self._twins
        seen = [
            near.update(moved(sample, lambda _: -self._error)),
            far.update(moved(sample, lambda _: self._error)),
            *(x.update(moved(sample, lambda n: within(self._error, n, self._rng))) for x in noisy),
        ]
        return self._keep(super().update(sample), seen)

    def tick(self, now: float) -> Assessment | None:
        """Let time pass for all."""
        return self._keep(super().tick(now), [twin.tick(now) for twin in self._twins])

    def counts(self) -> Counts:
        """Of the decisions so far that were made under way."""
        self._settle()
        return Counts(*self._counts)

    def _keep(self, own: Assessment | None, twins: list[Assessment | None]) -> Assessment | None:
        if own and own.forecast and own.forecast.outlook.scene.is_active():
            forecasts = [own.forecast, *((x and x.forecast) or own.forecast for x in twins)]
            rows = np.concatenate([as_row(forecast.features) for forecast in forecasts])
            self._waiting.append(rows[:, self.model.columns])
            if len(self._waiting) == _BATCH:
                self._settle()
        return own

    def _settle(self) -> None:
        features = np.reshape(self._waiting, (-1, 1 + len(self._twins), len(self.model.columns)))
        self._waiting.clear()
        levels = self._level(forward(self._layers, features))
        least, most = output_bounds(self._layers, features.min(1), features.max(1))
        proved = self._level(least - _ROUNDING) == self._level(most + _ROUNDING)
        own, flipped = levels[:, 0], (levels != levels[:, :1]).any(1)
        self._counts += [np.bincount(x, minlength=3) for x in (own, own[proved], own[flipped])]

    def _level(self, log_odds: Array) -> Array:
        """It never falls as either value rises, so the ends of their bounds decide."""
        levels: Array = self.thresholds.level(chance(log_odds[..., 0]), chance(log_odds[..., 1]))
        return levels


def deciding_layers(model: Model) -> list[Layer]:
    """The model's network, with the log-odds of SCORE and of IMMINENCE as its outputs."""
    *inner, (weights, biases) = layers_of(model)
    return [*inner, (weights[:, [SCORE, IMMINENCE]], biases[[SCORE, IMMINENCE]])]
