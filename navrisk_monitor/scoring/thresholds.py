"""Sets the monitor's two thresholds to a budget of false alarms."""

import math

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.decision.levels import ALWAYS, Thresholds
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import WARNING_RATIO
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import held, on_grid

ERROR_SHARE = 0.125  # of the budget
ALARM, ERROR = range(2)  # the columns of a Trace
_LOWEST, HIGHEST = 0.01, 0.98
LEAST_IMMINENCE = 0.25  # a collision that is less likely is not called imminent


class Trace:
    """A monitor's scores, from which its level under any thresholds follows."""

    def __init__(self) -> None:
        self._rows: list[tuple[float, float, float]] = []

    def add(self, assessment: Assessment) -> None:
        """Take the next one."""
        self._rows.append((assessment.verdict.time, *assessment.scores.against_thresholds()))

    def scores(self, length: int, hold_time: float) -> Array:
        """As [step, ALARM or ERROR], after the hold."""
        table = np.array(self._rows).reshape(-1, 3)
        times, scores = table[:, 0], table[:, 1:]
        holding = held(times, np.nan_to_num(scores), hold_time)
        return on_grid(times, np.where(np.isnan(scores), np.nan, holding), length)


def with_errors(runs: Runs, error: float) -> Runs:
    """The runs, where what is an ERROR at this threshold, or nearly one, is always an alarm."""
    scores = runs.scores.copy()
    scores[ALARM, scores[ERROR] >= WARNING_RATIO * error] = ALWAYS
    return runs._replace(scores=scores)


def of_the_checks(runs: Runs) -> float:
    """The false alarms an hour that no threshold removes."""
    return runs.false_alarm_rate(ALARM, HIGHEST)


def for_budget(runs: Runs, budget: float) -> Thresholds:
    """The lowest thresholds that keep to `budget` false alarms an hour on these traces."""
    error = error_for_budget(runs, budget)
    runs = with_errors(runs, error)
    fixed = of_the_checks(runs)
    if fixed > budget:
        raise NavriskError(
            f'No threshold meets {budget:g} false alarms an hour: {fixed:.0f} remain at the '
            'highest, as the checks heed none. Raise --budget, or check '
            'the footprint, max_deceleration and reaction_time.'
        )
    warn = min(max(runs.threshold_for_budget(ALARM, budget), _LOWEST), HIGHEST)
    return Thresholds(rounded_up(warn), error)


def error_for_budget(runs: Runs, budget: float) -> float:
    """The lowest threshold of ERROR that keeps to ERROR_SHARE of the budget."""
    # The braking check's own ERRORs come on top, as no threshold could remove them.
    allowed = ERROR_SHARE * budget + runs.false_alarm_rate(ERROR, ALWAYS)
    return rounded_up(min(max(runs.threshold_for_budget(ERROR, allowed), LEAST_IMMINENCE), HIGHEST))


def rounded_up(threshold: Array | float) -> float:
    """A threshold to four places. Rounding down could break its budget."""
    return math.ceil(threshold * 1e4) / 1e4
