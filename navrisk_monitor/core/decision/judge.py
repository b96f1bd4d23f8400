"""Weighs a forecast and the checks into one verdict."""

import cmath
import math
from collections.abc import Mapping

from navrisk_monitor.core.decision import checks
from navrisk_monitor.core.decision.checks import deviation
from navrisk_monitor.core.decision.levels import Scores, Thresholds
from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.forecast.model import KINDS
from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.rollouts import COMMANDED, TIMES, TWO_SECONDS
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK, Reason, Verdict, level_of

_CLOSE = 0.6  # m
_PARTING_SPEED = 0.02  # m/s
_REASONS = (Reason.COLLISION, Reason.NEAR_MISS, Reason.PATH_DEVIATION)  # of KINDS


def judge(
    now: float,
    forecast: Forecast,
    parameters: Parameters,
    thresholds: Thresholds,
    costs: Mapping[str, float],
) -> tuple[Verdict, Scores]:
    """The verdict on this moment alone, before the hold."""
    outlook = forecast.outlook
    collision, near_miss, straying = forecast.chances
    chances = collision, near_miss, max(straying, deviation.chance(outlook, parameters))
    floor, checked = checks.worst(forecast, parameters)
    harmless = outlook.threat.point is None or _draws_away(outlook)
    scores = Scores(*((0.0, 0.0) if harmless else (forecast.score, forecast.imminence)), floor)
    warning, imminent = scores.risks(thresholds)
    risk = max(warning, imminent, floor)
    if risk < WARN_RISK:
        reason = Reason.CLEAR
    elif floor == risk or floor >= ERROR_RISK:
        reason = checked
    elif imminent > warning:
        reason = Reason.COLLISION
    else:
        weighed = [costs[kind] * chance for kind, chance in zip(KINDS, chances, strict=True)]
        reason = _REASONS[weighed.index(max(weighed))]
    place = _place(outlook, reason)
    return Verdict(
        now, level_of(risk), reason, risk, *chances, forecast.uncertainty, *place
    ), scores


def _place(outlook: Outlook, reason: Reason) -> tuple[float, float]:
    """The threat's distance and bearing."""
    threat = outlook.threat
    if reason is Reason.BLIND_MOTION:
        return math.nan, cmath.phase(outlook.heading)
    if threat.point is None:
        return math.nan, math.nan
    return max(threat.distance, 0.0), cmath.phase(threat.point)


def _draws_away(outlook: Outlook) -> bool:
    """Whether it is close to something now, and clear of everything for the 2 s after."""
    clearances = outlook.rollouts.clearances
    now = clearances[0, 0]
    if now > _CLOSE or outlook.mover.belief > 0.3:
        return False
    ahead = clearances[: COMMANDED + 1, 1:TWO_SECONDS]
    return bool((ahead > now + _PARTING_SPEED * TIMES[1:TWO_SECONDS]).all())
