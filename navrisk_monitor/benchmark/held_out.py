"""The monitor and the rules on driving that calibration has not seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from navrisk_monitor.calibration.basis import Basis
from navrisk_monitor.calibration.choosing import Choice
from navrisk_monitor.calibration.stretches import ALWAYS, Setting, Stretch, runs_of
from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.forecast.smoothing import log_odds_of
from navrisk_monitor.core.samples import Array
from navrisk_monitor.scoring.rules import SETTINGS
from navrisk_monitor.scoring.runs import Runs

# The columns. Those of the monitor are taken from its threshold, so that its alarm starts at 0.
DEFAULTS, MODEL_ALONE, CALIBRATED, FIRST_RULE = range(4)


def scored(stretches: Sequence[Stretch], basis: Basis, usual: Thresholds, choice: Choice) -> Runs:
    """Every contender's scores, in the columns above. The stretches must have the rules'."""

    def scores(stretch: Stretch) -> Array:
        values, warn = basis.values(stretch.features), log_odds_of(usual.warn)
        own, fitted = (values @ x[:, None] for x in (basis.own_score(), choice.score))
        facts = stretch.facts.copy()
        facts['floor'] = 0.0
        return np.hstack(
            [
                stretch.alarms(own, Setting(usual.error)) - warn,
                stretch._replace(facts=facts).alarms(own, Setting(usual.error)) - warn,
                stretch.alarms(fitted, choice.setting) - choice.trials[0].threshold,
                stretch.rules.clip(-10 * ALWAYS),
            ]
        )

    return runs_of(stretches, map(scores, stretches))


def rules_within(runs: Runs, per_hour: float) -> Iterator[tuple[int, float]]:
    """Each setting's column, and its lowest threshold for that many false alarms."""
    for column in range(FIRST_RULE, FIRST_RULE + len(SETTINGS)):
        yield column, runs.threshold_for_budget(column, per_hour)


def rule_of(column: int, threshold: float) -> dict[str, object]:
    """A rule's setting as results.json has it. The threshold is in m or s."""
    limit = round(-threshold, 3) if np.isfinite(threshold) else None
    return {**SETTINGS[column - FIRST_RULE]._asdict(), 'threshold': limit}
