"""What the monitor saw over a stretch of driving, kept so that any score can be tried on it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.decision import checks
from navrisk_monitor.core.forecast.features import NAMES, as_row
from navrisk_monitor.core.forecast.smoothing import SUREST, Smoothing
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK, WARNING_RATIO, Reason
from navrisk_monitor.replay.events.recording import REASONS
from navrisk_monitor.scoring.rules import SETTINGS, Rules
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track, held, on_grid

ALWAYS = 2 * SUREST  # above any threshold
# The most that calibration takes from the checks. None that guards the last half second is lost.
LENIENT = {'deviation_distance': 0.0, 'mover_time': 0.7}
_FACTS = np.dtype(
    [
        *(('time', 'f8'), ('stale', '?'), ('active', '?'), ('heeded', '?'), ('imminence', 'f4')),
        *(('floor', 'f4'), ('reason', 'i1'), ('lenient_floor', 'f4'), ('lenient_reason', 'i1')),
    ]
)
_NO_FEATURES = np.zeros((1, len(NAMES)), np.float32)


class Setting(NamedTuple):
    """What decides the alarms, besides the score."""

    error_threshold: float
    lenient: bool = False


class Stretch(NamedTuple):
    """A stretch of driving. `facts`, `features` and `rules` have a row for each verdict."""

    track: Track
    hold_time: float
    facts: Array
    features: Array
    rules: Array  # the score of each of the rules' SETTINGS, or no column

    def at_verdicts(self, flags: Array) -> Array:
        """One of the track's arrays, by verdict."""
        taken: Array = flags.take(np.round(self.facts['time'] / STEP).astype(int), mode='clip')
        return taken

    def checked(self, lenient: bool) -> tuple[Array, Array]:
        """The checks' risk, and its reason as an index into REASONS."""
        prefix = 'lenient_' * lenient
        return self.facts[f'{prefix}floor'], self.facts[f'{prefix}reason']

    def alarms(self, log_odds: Array, setting: Setting) -> Array:
        """The highest thresholds at which the monitor would alarm, for each column of scores."""
        facts, smoothing = self.facts, Smoothing()
        scores = log_odds.clip(-SUREST, SUREST)
        for row in np.flatnonzero(facts['active']).tolist():
            scores[row] = smoothing.update(facts['time'][row], scores[row])
        scores[~facts['heeded']] = -ALWAYS
        scores[self.checked(setting.lenient)[0] >= WARN_RISK] = ALWAYS
        scores[facts['imminence'] >= WARNING_RATIO * setting.error_threshold] = ALWAYS
        return scores

    def errors(self) -> Array:
        """The highest `error_threshold` at which each verdict is an ERROR, as one column."""
        return np.where(self.facts['floor'] >= ERROR_RISK, ALWAYS, self.facts['imminence'])[:, None]

    def on_grid(self, scores: Array) -> Array:
        """Scores by verdict as [step, column], after the hold."""
        times = self.facts['time']
        holding = held(times, scores, self.hold_time)
        holding[self.facts['stale']] = np.nan
        return on_grid(times, holding, len(self.track.driving))


def runs_of(stretches: Iterable[Stretch], scores: Iterable[Array]) -> Runs:
    """The stretches as Runs, from each one's scores by verdict."""
    return Runs.of((x.track, x.on_grid(y)) for x, y in zip(stretches, scores, strict=True))


class Notebook:
    """Keeps a monitor's assessments. The rules are scored only for a benchmark."""

    def __init__(self, parameters: Parameters, with_rules: bool) -> None:
        self._parameters, self._lenient = parameters, parameters.updated(leniency(parameters))
        self._rules = Rules() if with_rules else None
        self._facts: list[tuple[object, ...]] = []
        self._features, self._ruled = bytearray(), bytearray()

    def add(self, assessment: Assessment) -> None:
        """Take the next assessment."""
        verdict, forecast, scores, _ = assessment
        worst = lenient = 0.0, Reason.CLEAR
        if forecast and scores.floor >= WARN_RISK:
            worst, lenient = (checks.worst(forecast, x) for x in (self._parameters, self._lenient))
        state = not forecast, bool(forecast and forecast.score), scores.score > 0
        checked = worst[0], REASONS.index(worst[1]), lenient[0], REASONS.index(lenient[1])
        self._facts.append((verdict.time, *state, scores.imminence if forecast else 0.0, *checked))
        self._features += (as_row(forecast.features) if forecast else _NO_FEATURES).tobytes()
        if self._rules:
            self._ruled += self._rules.scores(assessment.scene).tobytes()

    def stretch(self, track: Track, start: float = 0.0) -> Stretch:
        """All that was kept. The track's first step is at the time `start`."""
        facts = np.array(self._facts, _FACTS)
        facts['time'] -= start
        features = np.frombuffer(self._features, np.float32).reshape(len(facts), len(NAMES))
        columns = len(SETTINGS) if self._rules else 0
        rules = np.frombuffer(self._ruled, np.float32).reshape(len(facts), columns)
        return Stretch(track, self._parameters.hold_time, facts, features, rules)


def leniency(parameters: Parameters) -> dict[str, float]:
    """LENIENT, where the user has not gone further already."""
    return {name: min(value, getattr(parameters, name)) for name, value in LENIENT.items()}
