"""Risks that hold whatever the model says."""

import cmath
from typing import NamedTuple

from navrisk_monitor.core import sectors
from navrisk_monitor.core.features import Forecast, direction_of_travel
from navrisk_monitor.core.motion import DRIVING_SPEED, is_driving
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK

RULE_LOOK_AHEAD = 1.5  # s at which the arc rule warns, where the model is unsure

_BRAKING_SLACK = 0.15  # s; the next verdict comes about this much later
_LEADING_WIDTH = 0.73  # rad about the direction of travel, half of which must be in view


class Checks(NamedTuple):
    """Each is on the scale of `risk`."""

    active: bool  # the robot drives or is told to; a parked one cannot fail
    braking: float
    blind_motion: float
    arc_rule: float


def check(scene: Scene, forecast: Forecast, parameters: Parameters) -> Checks:
    """All the checks of one scene."""
    moving = is_driving(scene.velocity)
    active = moving or bool(scene.command and is_driving(scene.command))
    if not active:
        return Checks(False, 0.0, 0.0, 0.0)
    contact = min(forecast.time_to_contact, forecast.commanded_time_to_contact)
    return Checks(
        True,
        _braking(scene, forecast.time_to_contact, parameters) if moving else 0.0,
        _blind_motion(scene),
        min(WARN_RISK * RULE_LOOK_AHEAD / (contact + 1e-3), WARN_RISK + 0.2),
    )


def _braking(scene: Scene, time_to_contact: float, parameters: Parameters) -> float:
    """ERROR_RISK where the way to a standstill is as long as the way to the contact."""
    footprint, velocity = scene.footprint, scene.velocity
    swing = abs(velocity.angular) * (footprint.radius - footprint.inner_radius)
    speed = max(abs(velocity.linear), swing)
    needed = _BRAKING_SLACK + parameters.reaction_time + speed / (2 * parameters.max_deceleration)
    ratio = needed / (time_to_contact + 1e-3)
    return ERROR_RISK * ratio**8 if ratio < 1 else 1 - (1 - ERROR_RISK) / ratio


def _blind_motion(scene: Scene) -> float:
    speed = abs(scene.velocity.linear)
    if speed <= DRIVING_SPEED or scene.view == sectors.ALL:
        return 0.0
    bearing = cmath.phase(direction_of_travel(scene))
    leading = sectors.span(bearing - _LEADING_WIDTH / 2, _LEADING_WIDTH)
    if 2 * (leading & scene.view).bit_count() >= leading.bit_count():
        return 0.0
    return WARN_RISK + 0.1 * min(speed, 1.0)
