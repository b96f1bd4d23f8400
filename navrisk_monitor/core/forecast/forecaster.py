"""Runs the model on each scene, with the window of those before it."""

import math
from collections.abc import Sequence
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

from navrisk_monitor.core.forecast.features import Features, describe
from navrisk_monitor.core.forecast.model import AT_HORIZON, IMMINENCE, SCORE, Model
from navrisk_monitor.core.forecast.outlook import Outlook, look_out
from navrisk_monitor.core.forecast.smoothing import Smoothing, log_odds_of
from navrisk_monitor.core.forecast.window import Window
from navrisk_monitor.core.scene import Scene

UNSURE = 0.5  # the uncertainty at the edge of the training data
_PARKED = (0.0,) * len(AT_HORIZON), 0.0, 0.0
_chances = itemgetter(*AT_HORIZON)


class Forecast(NamedTuple):
    """What the geometry and the model say of one scene. A parked robot's chances are 0."""

    outlook: Outlook
    features: Features
    chances: tuple[float, ...]  # of each of KINDS, within the horizon
    score: float
    imminence: float
    uncertainty: float

    @property
    def unsure(self) -> bool:
        """Whether the input is unlike the training data."""
        return self.uncertainty >= UNSURE


class Forecaster:
    """Keeps the window."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._window, self._smoothing = Window(), Smoothing()

    def update(self, scenes: Sequence[tuple[Scene, bool]]) -> list[Forecast]:
        """Take the next scenes, each with whether its score is to stand by itself.

        Each stage runs over all of them in turn, which keeps its code in the processor's cache.
        """
        outlooks = [look_out(scene, self._window) for scene, _ in scenes]
        described = describe(outlooks)
        active = [scene.is_active() for scene, _ in scenes]
        answers = iter(self._model.outputs(list(compress(described, active))))
        forecasts = []
        for (scene, anew), outlook, features, is_active in zip(
            scenes, outlooks, described, active, strict=True
        ):
            if anew:
                self._smoothing = Smoothing()
            said = self._read(scene.time, next(answers)) if is_active else _PARKED
            forecasts.append(Forecast(outlook, features, *said, self._model.uncertainty(features)))
        return forecasts

    def _read(self, time: float, outputs: list[float]) -> tuple[tuple[float, ...], float, float]:
        """The chances, the score and the imminence."""
        log_odds = self._smoothing.update(time, log_odds_of(outputs[SCORE]))
        return _chances(outputs), 1 / (1 + math.exp(-log_odds)), outputs[IMMINENCE]
