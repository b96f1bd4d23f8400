"""Sets the monitor's two thresholds to a budget of false alarms."""

import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import held, on_grid

BUDGET = 70.0  # false alarms an hour of safe driving
ERROR_SHARE = 0.125  # of the budget
ALARM, ERROR = range(2)  # the columns of a Trace
_LOWEST, _HIGHEST = 0.01, 0.98
_LEAST_IMMINENCE = 0.25  # a collision that is less likely is not called imminent
_ALWAYS = 2.0  # above any score


class Thresholds(NamedTuple):
    """Of the model's score, and of its probability of a collision within 1 s."""

    warn: float
    error: float


class Trace:
    """A monitor's scores, from which its level under any thresholds follows."""

    def __init__(self) -> None:
        self._rows: list[tuple[float, float, float]] = []
        self._hold_time = 0.0

    def add(self, time: float, monitor: Monitor) -> None:
        """Take the monitor's latest verdict."""
        self._hold_time = monitor.parameters.hold_time
        alarm = _ALWAYS if monitor.floor >= WARN_RISK else monitor.score
        error = _ALWAYS if monitor.floor >= ERROR_RISK else monitor.imminence
        self._rows.append((time, alarm, error) if monitor.scene else (time, math.nan, math.nan))

    def scores(self, length: int) -> Array:
        """As [step, ALARM or ERROR], after the hold."""
        table = np.array(self._rows).reshape(-1, 3)
        times, scores = table[:, 0], table[:, 1:]
        holding = held(times, np.nan_to_num(scores), self._hold_time)
        return on_grid(times, np.where(np.isnan(scores), np.nan, holding), length)


def for_budget(runs: Runs, budget: float) -> Thresholds:
    """The lowest thresholds that keep to `budget` false alarms an hour on these traces."""
    fixed = runs.false_alarm_rate(ALARM, _HIGHEST)
    if fixed > budget:
        raise NavriskError(
            f'No threshold meets {budget:g} false alarms an hour: {fixed:.0f} remain at the '
            'highest, as the braking and blind-motion checks heed none. Raise --budget, or check '
            'the footprint, max_deceleration and reaction_time.'
        )
    warn = min(max(runs.threshold_for_budget(ALARM, budget), _LOWEST), _HIGHEST)
    # The braking check's own ERRORs come on top, as no threshold could remove them.
    allowed = ERROR_SHARE * budget + runs.false_alarm_rate(ERROR, _ALWAYS)
    error = min(max(runs.threshold_for_budget(ERROR, allowed), _LEAST_IMMINENCE), _HIGHEST)
    return Thresholds(math.ceil(warn * 1e4) / 1e4, math.ceil(error * 1e4) / 1e4)
