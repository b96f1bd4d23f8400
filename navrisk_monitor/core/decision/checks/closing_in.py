"""The least clearance is running out faster than the robot's motion and the tracks explain.

This catches what the tracker cannot follow: one who steps out from a wall, or turns sharply.
"""

import numpy as np

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry.rollouts import TIMES
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import LEAST_WARNING

_NEAR = 0.18  # m
_SOON = 0.3  # s
_UNEXPLAINED = 0.05  # m


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN where, at that rate, `least_clearance` is soon reached."""
    outlook = forecast.outlook
    now, recent, earlier = outlook.step, *outlook.past[:2]
    gap = now.gaps[0]
    if gap > _NEAR or not (parameters.least_clearance and earlier.time < recent.time < now.time):
        return 0.0
    # One jump is a thing that has just been believed, so the step before must agree.
    rate = min(
        (recent.gaps[0] - gap) / (now.time - recent.time),
        2 * (earlier.gaps[0] - recent.gaps[0]) / (recent.time - earlier.time),
    )
    if gap - rate * _SOON > parameters.least_clearance or rate <= 0:
        return 0.0
    unexplained = gap < np.interp(now.time - earlier.time, TIMES, earlier.gaps) - _UNEXPLAINED
    return LEAST_WARNING if unexplained and outlook.scene.is_active() else 0.0
