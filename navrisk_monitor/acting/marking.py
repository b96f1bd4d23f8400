"""Writes what the guard does into the alert."""

import cmath
import math

import numpy as np

from navrisk_monitor.acting.guard import Action, Refusal
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.samples import Velocity, is_driving
from navrisk_monitor.core.verdict import WARN_RISK, Level, Reason, Verdict


def marked(
    assessment: Assessment, action: Action, refusal: Refusal | None, wish: Velocity | None
) -> Verdict:
    """The verdict with the guard's action. A held robot is at no risk, and yet gets a WARN."""
    verdict = assessment.verdict._replace(speed_share=action.share, held=action.stop)
    scene = assessment.scene
    if verdict.reason is Reason.SENSOR_OFF_PARKED and wish and is_driving(wish):
        return verdict._replace(reason=Reason.SENSOR_SILENT)
    if not (action.stop and refusal and scene) or verdict.level is Level.ERROR:
        return verdict
    if refusal.obstacle is None:
        reason, distance = Reason.HELD_BLIND, math.nan
        bearing = cmath.phase(refusal.wish.linear or -1)
    else:
        reason, bearing = Reason.HELD, cmath.phase(refusal.obstacle)
        distance = max(float(scene.footprint.clearance(np.array([refusal.obstacle]))[0]), 0.0)
    return verdict._replace(
        level=Level.WARN,
        reason=reason,
        risk=max(verdict.risk, WARN_RISK),
        threat_distance=distance,
        threat_bearing=bearing,
    )
