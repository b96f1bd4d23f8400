"""Tries each candidate score on driving that it was not fitted to, and keeps the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.calibration import adapting, budget
from navrisk_monitor.calibration.basis import RULES, Basis
from navrisk_monitor.calibration.stretches import ALWAYS, Setting, Stretch, runs_of
from navrisk_monitor.calibration.survey import Survey, movers_in
from navrisk_monitor.calibration.trials import EARLY_LEADS, Trial
from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.forecast.smoothing import log_odds_of
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.scoring.runs import Runs

UNCHANGED = 'the model as it was'
ADAPTED = {'the model, adapted a little': 300.0, 'the model, adapted': 30.0}  # their stiffnesses
LEAST_DRIVING = 20.0  # s of safe time
LEAST_PAINTED = 5
_FOLDS, _BLOCK = 4, 30.0  # folds, dealt out in blocks of this many s
_CENTRE = log_odds_of(0.7)  # of a new score's threshold, so that `risk` has its usual scale
# A rule must win clearly: the best of many is flattered by chance, and painting shows one kind of
# failure where the model knows many.
_RULES_HANDICAP = 0.05


class Choice(NamedTuple):
    """The chosen score, for a Basis. Its trials are of WARN or ERROR, and of ERROR."""

    name: str
    score: Array
    setting: Setting
    trials: tuple[Trial, Trial]
    merits: dict[str, float]


class Evidence:
    """A robot's surveys. Each 30 s of them is scored by fits to the other three quarters."""

    def __init__(self, surveys: Sequence[Survey], basis: Basis) -> None:
        self.drives, self._basis = [x.drive for x in surveys], basis
        self.painted = [y.stretch for x in surveys for y in x.painted]
        self.moves = movers_in(surveys)
        safe = sum(int(x.track.safe().sum()) for x in self.drives) * STEP
        if safe < LEAST_DRIVING or len(self.painted) < LEAST_PAINTED:
            raise NavriskError(
                f'There is too little driving: {safe:.0f} s clear of near misses, with '
                f'{len(self.painted)} places for an obstacle. Record ten minutes under way. If '
                "you have, check the robot's size and its sensors with navrisk replay."
            )
        blocks = [x.drive.facts['time'] // _BLOCK + i for i, x in enumerate(surveys)]
        blocks += [
            np.full(len(y.stretch.facts), (y.time - EARLY_LEADS[1]) // _BLOCK + i)
            for i, x in enumerate(surveys)
            for y in x.painted
        ]
        self._folds = np.concatenate(blocks).astype(int) % _FOLDS
        self._values = np.concatenate([basis.values(x.features) for x in self._stretches()])

    def as_it_is(self, thresholds: Thresholds) -> tuple[Trial, Trial]:
        """The model's own score, at these thresholds."""
        runs = self._runs(
            self._values @ self._basis.own_score()[:, None], Setting(thresholds.error)
        )
        return Trial(*runs, 0, log_odds_of(thresholds.warn)), self._errors(thresholds.error)

    def choose(self, before: Thresholds, per_hour: float, may_change: bool = True) -> Choice:
        """The best candidate within the budget. Unless it `may_change`, the score stays."""
        error = budget.error_threshold(self._errors(before.error).drives, before.error, per_hour)
        candidates = self._candidates(may_change)
        scores = np.stack(list(candidates.values()), -1)  # as [fold, value, candidate]
        log_odds = np.empty((len(self._values), len(candidates)))
        for fold, weights in enumerate(scores):
            log_odds[self._folds == fold] = self._values[self._folds == fold] @ weights
        setting = self._setting(error, per_hour)
        trials = self._trials(log_odds, setting, per_hour)
        if may_change:
            shifts = np.array([_CENTRE - x.threshold for x in trials])
            scores[:, -1] += shifts
            trials = self._trials(log_odds + shifts, setting, per_hour)
        merits = {name: x.merit() for name, x in zip(candidates, trials, strict=True)}
        name = max(merits, key=lambda x: merits[x] - _RULES_HANDICAP * (x in RULES))
        best = trials[list(merits).index(name)]
        return Choice(
            name, scores.mean(0)[:, best.column], setting, (best, self._errors(error)), merits
        )

    def _stretches(self) -> list[Stretch]:
        return self.drives + self.painted

    def _candidates(self, may_change: bool) -> dict[str, Array]:
        own = self._basis.own_score()
        if not may_change:
            return {UNCHANGED: np.array([own] * _FOLDS)}
        lessons = [adapting.lessons(x, False) for x in self.drives]
        taught = np.concatenate(lessons + [adapting.lessons(x, True) for x in self.painted])
        apart = [taught * (self._folds != fold) for fold in range(_FOLDS)]
        scores = {UNCHANGED: [own] * _FOLDS}
        for name, stiffness in ADAPTED.items():
            scores[name] = [adapting.adapted(self._values, x, own, stiffness) for x in apart]
        scores |= {name: [self._basis.rule_score(name)] * _FOLDS for name in RULES}
        return {name: np.array(x) for name, x in scores.items()}

    def _setting(self, error: float, per_hour: float) -> Setting:
        """Lenient, if the checks alone overrun the budget and that helps."""
        settings, silent = [Setting(error), Setting(error, True)], np.zeros((len(self._values), 1))
        strict, lenient = (self._runs(silent, x)[0].false_alarm_rate(0, ALWAYS) for x in settings)
        return settings[strict > max(per_hour, lenient)]

    def _trials(self, log_odds: Array, setting: Setting, per_hour: float) -> list[Trial]:
        drives, painted = self._runs(log_odds, setting)
        columns = range(log_odds.shape[1])
        return [
            Trial(drives, painted, x, budget.warn_threshold(drives, x, per_hour)) for x in columns
        ]

    def _runs(self, log_odds: Array, setting: Setting) -> tuple[Runs, Runs]:
        parts = np.split(log_odds, np.cumsum([len(x.facts) for x in self._stretches()])[:-1])
        scores = [x.alarms(y, setting) for x, y in zip(self._stretches(), parts, strict=True)]
        count = len(self.drives)
        return runs_of(self.drives, scores[:count]), runs_of(self.painted, scores[count:])

    def _errors(self, threshold: float) -> Trial:
        drives, painted = (runs_of(x, map(Stretch.errors, x)) for x in (self.drives, self.painted))
        return Trial(drives, painted, 0, threshold)
