"""Runs the model on each scene, with the window of those before it."""

import math
from typing import NamedTuple

from navrisk_monitor.core.forecast.features import Features, describe
from navrisk_monitor.core.forecast.model import AT_HORIZON, IMMINENCE, SCORE, Model
from navrisk_monitor.core.forecast.outlook import Outlook, look_out
from navrisk_monitor.core.forecast.smoothing import Smoothing, log_odds_of
from navrisk_monitor.core.forecast.window import Window
from navrisk_monitor.core.scene import Scene

UNSURE = 0.5  # the uncertainty at the edge of the training data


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
        self._run = 0

    def interrupt(self) -> None:
        """Let the next score stand by itself."""
        self._smoothing = Smoothing()

    def update(self, scene: Scene, horizon: float) -> Forecast:
        """Take the next scene. The rollouts last for `horizon` seconds at least."""
        if scene.run != self._run:
            self._run, self._window = scene.run, Window()
        outlook = look_out(scene, self._window, horizon)
        features = describe(outlook)
        uncertainty = self._model.uncertainty(features)
        if not scene.is_active():
            return Forecast(outlook, features, (0.0,) * len(AT_HORIZON), 0.0, 0.0, uncertainty)
        outputs = self._model.outputs(features)
        chances = tuple(outputs[index] for index in AT_HORIZON)
        log_odds = self._smoothing.update(scene.time, log_odds_of(outputs[SCORE]))
        score = 1 / (1 + math.exp(-log_odds))
        return Forecast(outlook, features, chances, score, outputs[IMMINENCE], uncertainty)
