"""Weighs a forecast and the checks into one verdict."""

import cmath
import math
from collections.abc import Mapping

from navrisk_monitor.core.decision import checks
from navrisk_monitor.core.decision.checks import blind_motion, deviation
from navrisk_monitor.core.decision.levels import Scores, Thresholds
from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.forecast.model import KINDS
from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.rollouts import (
    COMMANDED,
    EXPECTED,
    MEASURED,
    PLAN,
    TIMES,
    TWO_SECONDS,
)
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import DRIVING_SPEED
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK, Reason, Verdict, level_of

_CLOSE = 0.6  # m
_CLEAR = 0.15  # m
_LIKELY_PATHS = [MEASURED, COMMANDED, EXPECTED, PLAN]
_PARTING = (0.02 * TIMES[1:TWO_SECONDS]).tolist()  # m by each of those times, at 2 cm/s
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
    harmless = is_harmless(outlook)
    # A model outside its range may warn, and stops no robot.
    imminence = 0.0 if harmless or forecast.unsure or _is_pursued(outlook) else forecast.imminence
    scores = Scores(0.0 if harmless else forecast.score, imminence, floor)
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
    distance, bearing, speed = _threat(outlook, reason)
    numbers = *chances, forecast.uncertainty, distance, bearing
    return Verdict(now, level_of(risk), reason, risk, *numbers, threat_speed=speed), scores


def is_harmless(outlook: Outlook) -> bool:
    """Whether the geometry leaves the model nothing to warn of."""
    return outlook.threat.point is None or _draws_away(outlook) or _keeps_clear(outlook)


def _threat(outlook: Outlook, reason: Reason) -> tuple[float, float, float]:
    """Its distance, bearing and speed."""
    threat = outlook.threat
    if reason is Reason.BLIND_MOTION:
        return math.nan, cmath.phase(blind_motion.unseen(outlook).mean()), math.nan
    if threat.point is None:
        return math.nan, math.nan, math.nan
    return max(threat.distance, 0.0), cmath.phase(threat.point), abs(threat.velocity)


def _is_pursued(outlook: Outlook) -> bool:
    """Whether the threat comes up from behind, so that a stop would only bring it nearer."""
    point, velocity = outlook.threat.point or 0j, outlook.threat.velocity
    drives = abs(outlook.scene.velocity.linear) > DRIVING_SPEED
    behind = (point / outlook.heading).real < -outlook.scene.footprint.radius
    return drives and behind and (velocity / outlook.heading).real > 0


def _draws_away(outlook: Outlook) -> bool:
    """Whether it is close to something now, and clear of everything for the 2 s after."""
    now = outlook.step.gaps[0]
    if now > _CLOSE or outlook.scene.tracks:
        return False
    paths = outlook.clearances[: COMMANDED + 1, 1:TWO_SECONDS].tolist()
    return all(gap > now + way for path in paths for gap, way in zip(path, _PARTING, strict=True))


def _keeps_clear(outlook: Outlook) -> bool:
    """Whether nothing stirs, and every path that it means to take stays well clear to its end."""
    scene = outlook.scene
    if scene.tracks or scene.suspects or not scene.has_lidar:
        return False
    paths = outlook.clearances.tolist()
    return all(min(paths[path]) > _CLEAR for path in _LIKELY_PATHS)
