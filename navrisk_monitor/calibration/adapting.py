"""Refits the score to tell one robot's ordinary driving from the run-ups to painted obstacles."""

import numpy as np

from navrisk_monitor.calibration.stretches import Stretch
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.networks import chance

# How much a moment counts, by the seconds to its contact.
_RUN_UP = (0.7, 0.9, 2.2, 2.6), (0.0, 1.0, 1.0, 0.0)
_PAINTED_SHARE = 0.05  # of the weight. A budget concerns the very worst of the ordinary moments
_ROUNDS = 12  # of Newton's method
_LEAST_SPREAD = 0.1  # of a unit, so that one which hardly varies is still pulled


def lessons(stretch: Stretch, painted: bool) -> Array:
    """For each verdict, how much it calls for an alarm (above 0) or against one (below 0)."""
    facts, track = stretch.facts, stretch.track
    if not painted:
        against: Array = -1.0 * (stretch.at_verdicts(track.safe()) & facts['heeded'])
        return against
    due: Array = np.interp((len(track.driving) - 1) * STEP - facts['time'], *_RUN_UP)
    return np.where(facts['heeded'], due, 0.0)


def adapted(values: Array, taught: Array, start: Array, stiffness: float) -> Array:
    """Logistic regression, drawn towards the score `start` as by that many moments.

    The pull keeps what the model knows of failures that painting does not show.
    """
    values, taught = values[taught != 0].astype(float), taught[taught != 0]
    failing, weights = taught > 0, np.abs(taught)
    if failing.all() or not failing.any():
        return start
    weights[failing] *= _PAINTED_SHARE * weights[~failing].sum() / weights[failing].sum()
    pull = stiffness * np.maximum(values[failing].std(0), _LEAST_SPREAD) ** 2
    pull[-1] = 1e-3  # the constant is all but free

    def loss(score: Array) -> float:
        misfit = np.logaddexp(0.0, np.where(failing, -1, 1) * (values @ score))
        return float(weights @ misfit + pull @ (score - start) ** 2 / 2)

    score = start
    for _ in range(_ROUNDS):  # Newton's method, with steps that never make it worse
        chances = chance(values @ score)
        slope = values.T @ (weights * (chances - failing)) + pull * (score - start)
        curve = (values.T * (weights * chances * (1 - chances))) @ values + np.diag(pull)
        step = np.linalg.solve(curve, slope)
        score = min((score - share * step for share in (1.0, 0.3, 0.1, 0.01, 0.0)), key=loss)
    return score
