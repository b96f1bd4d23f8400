"""The robot is leaving its plan."""

import math

import numpy as np

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.rollouts import EXPECTED, TWO_SECONDS
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import is_driving
from navrisk_monitor.core.verdict import LEAST_WARNING

_ON_PLAN = 0.3  # of the distance that counts as a deviation
_LIKELY = 0.7


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN where a deviation is likely."""
    return LEAST_WARNING if chance(forecast.outlook, parameters) > _LIKELY else 0.0


def chance(outlook: Outlook, parameters: Parameters) -> float:
    """0 near the plan, and 1 from `deviation_distance` off it, unless the robot turns back."""
    plan, distance = outlook.scene.plan, parameters.deviation_distance
    if plan is None or len(plan) < 2:  # past a local plan's end is not off it
        return 0.0
    now = abs(complex(plan[0]))
    if not distance or now < _ON_PLAN * distance or not is_driving(outlook.scene.velocity):
        return 0.0
    gaps = np.abs(plan - outlook.rollouts.place(EXPECTED, TWO_SECONDS - 1)[0])
    soon = float(gaps.min()) if gaps.argmin() < len(gaps) - 1 else now
    shares = ((min(x / distance, 1.0) - _ON_PLAN) / (1 - _ON_PLAN) for x in (now, soon))
    return math.sqrt(max(math.prod(shares), 0.0))
