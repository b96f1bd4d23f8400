"""Thresholds for a budget of false alarms, from driving that may hold only one or two of them."""

import math

import numpy as np

from navrisk_monitor.calibration.stretches import ALWAYS
from navrisk_monitor.core.forecast.smoothing import SUREST
from navrisk_monitor.scoring.intervals import count_limits
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.thresholds import ERROR_SHARE, HIGHEST, LEAST_IMMINENCE

ENOUGH_FOR_ERROR = 10 / 60  # h of safe driving
_CAUTION = 0.8  # of the budget is aimed at
# The score is left this share of the budget, or of the checks' alarms where those overrun it.
# Silencing it then would cost most of the warnings, and remove few false alarms.
_LEAST_SHARE = 0.4
_TAIL = 8  # of the worst alarms show how fast they thin out


def warn_threshold(runs: Runs, column: int, budget: float) -> float:
    """WARN's threshold in log-odds. Past the worst alarms seen, their thinning is extrapolated."""
    allowed, fixed = budget * runs.safe_hours, runs.false_alarms(column, ALWAYS)
    free = max(allowed - fixed, _LEAST_SHARE * max(allowed, fixed))

    def leaving(count: float) -> float:
        rate = (fixed + math.floor(count) + 0.5) / runs.safe_hours
        return float(np.clip(runs.threshold_for_budget(column, rate), -SUREST, SUREST))

    aim = _CAUTION * free
    if aim > _TAIL:
        return leaving(aim)
    *peaks, foot = map(leaving, range(_TAIL + 1))
    # Steeper than the logarithm, as so few peaks leave it in doubt how fast they thin out.
    carried = foot + (sum(peaks) - _TAIL * foot) * (((_TAIL + 0.5) / aim) ** (1 / _TAIL) - 1)
    return min(max(leaving(free), carried), SUREST)


def error_threshold(runs: Runs, before: float, budget: float) -> float:
    """ERROR's threshold. It leaves `before` only as far as the driving proves it may or must."""
    if runs.safe_hours < ENOUGH_FOR_ERROR:
        return before
    # The braking check's own ERRORs come on top, as no threshold could remove them.
    allowed, fixed = ERROR_SHARE * budget * runs.safe_hours, runs.false_alarms(0, ALWAYS)

    def limits(threshold: float) -> tuple[float, float]:
        return count_limits(max(runs.false_alarms(0, threshold) - fixed, 0))

    levels = np.arange(LEAST_IMMINENCE, HIGHEST, 0.01).round(2).tolist()
    if limits(before)[0] > allowed:
        return next((x for x in levels if x > before and limits(x)[0] <= allowed), HIGHEST)
    return next((x for x in levels if x < before and limits(x)[1] <= allowed), before)
