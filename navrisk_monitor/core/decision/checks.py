"""Risks that hold whatever the model says."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.features import NAMES, Forecast, direction_of_travel
from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.rollouts import COMMANDED, EXPECTED, PLAN, TIMES
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.odometry import DRIVING_SPEED, is_driving
from navrisk_monitor.core.samples import Velocity
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import WARN_RISK, Reason, towards_error

DEVIATION_DISTANCE = 1.0  # m from the plan
RULE_LOOK_AHEAD = 1.5  # s at which the arc rule warns, where the model is unsure
HEAD_ON_LOOK_AHEAD = 1.75  # s; at 5 Hz that leaves 1.5 s

_BRAKING_SLACK = 0.15  # s; the next verdict comes about this much later
_CREEPING = Velocity(0.012, 0.05)  # slower than driving, and above a parked robot's noise
_CLOSE = 0.6  # m
_PARTING_SPEED = 0.02  # m/s
_TWO_SECONDS = 10  # entries of TIMES
_ON_PLAN = 0.3  # m
_STEADY = Velocity(0.12, 0.08)  # a share of the speed, and rad/s
_SQUARELY = 0.35  # the sine of the contact's bearing
_LEADING_WIDTH = 0.73  # rad about the direction of travel, half of which must be in view


class Checks(NamedTuple):
    """The last three are on the scale of `risk`."""

    active: bool  # the robot moves or is told to; a parked one cannot fail
    harmless: bool  # nothing is in sight, or it draws away from all that is
    head_on: bool  # it holds its course squarely at an obstacle, with no sign of reacting
    straying: float  # how surely it is leaving its plan, from 0 to 1
    braking: float
    blind_motion: float
    arc_rule: float

    def worst(self, unsure: bool) -> tuple[float, Reason]:
        """The highest risk. The arc rule has a say only where the model is unsure."""
        risk, reason = self.blind_motion, Reason.BLIND_MOTION
        if unsure and self.arc_rule > risk:
            risk, reason = self.arc_rule, Reason.UNSURE_RULE
        return (self.braking, Reason.BRAKING) if self.braking > risk else (risk, reason)


def check(scene: Scene, forecast: Forecast, parameters: Parameters) -> Checks:
    """All the checks of one scene."""
    moving = is_driving(scene.velocity)
    if not (_creeps(scene.velocity) or (scene.command and _creeps(scene.command))):
        return Checks(False, True, False, 0.0, 0.0, 0.0, 0.0)
    contact = forecast.commanded_time_to_contact
    return Checks(
        True,
        forecast.threat is None or _draws_away(forecast),
        moving and _is_head_on(scene, forecast),
        _straying(scene, forecast) if moving else 0.0,
        _braking(scene, forecast, parameters) if moving else 0.0,
        _blind_motion(scene),
        min(WARN_RISK * RULE_LOOK_AHEAD / (contact + 1e-3), WARN_RISK + 0.2),
    )


def _creeps(velocity: Velocity) -> bool:
    return abs(velocity.linear) > _CREEPING.linear.real or abs(velocity.angular) > _CREEPING.angular


def _draws_away(forecast: Forecast) -> bool:
    """Whether it is close to something now, and clear of everything for the 2 s after."""
    clearances = forecast.rollouts.clearances
    now = clearances[0, 0]
    if now > _CLOSE or forecast.has_mover:
        return False
    ahead = clearances[: COMMANDED + 1, 1:_TWO_SECONDS]
    return bool((ahead > now + _PARTING_SPEED * TIMES[1:_TWO_SECONDS]).all())


def _is_head_on(scene: Scene, forecast: Forecast) -> bool:
    if max(forecast.time_to_contact, forecast.commanded_time_to_contact) > HEAD_ON_LOOK_AHEAD:
        return False
    named = dict(zip(NAMES, np.abs(forecast.features[0]).tolist(), strict=True))
    speed_change = max(named[f'{x}_change_{n}'] for x in ('speed', 'wanted_speed') for n in (4, 8))
    steady = speed_change < _STEADY.linear.real * named['speed']
    straight = max(named['turn'], named['wanted_turn'], named['turn_change_8']) < _STEADY.angular
    evades = scene.plan is not None and forecast.rollouts.clearances[PLAN, :_TWO_SECONDS].min() > 0
    return steady and straight and not evades and named['threat_side_at_contact'] < _SQUARELY


def _straying(scene: Scene, forecast: Forecast) -> float:
    """0 within 0.3 m of the plan, and 1 from 1 m off it, unless the robot is on its way back."""
    if scene.plan is None or len(scene.plan) < 2:  # past a local plan's end is not off it
        return 0.0
    now = abs(complex(scene.plan[0]))
    if now < _ON_PLAN:
        return 0.0
    gaps = np.abs(scene.plan - forecast.rollouts.positions[EXPECTED, _TWO_SECONDS - 1])
    soon = float(gaps.min()) if gaps.argmin() < len(gaps) - 1 else now
    shares = (
        (min(x, DEVIATION_DISTANCE) - _ON_PLAN) / (DEVIATION_DISTANCE - _ON_PLAN)
        for x in (now, soon)
    )
    return math.sqrt(max(math.prod(shares), 0.0))


def _braking(scene: Scene, forecast: Forecast, parameters: Parameters) -> float:
    """ERROR_RISK where the way to a standstill is as long as the way to the contact."""
    footprint, velocity = scene.footprint, scene.velocity
    swing = abs(velocity.angular) * (footprint.radius - footprint.inner_radius)
    speed = max(abs(velocity.linear), swing)
    needed = parameters.reaction_time + speed / (2 * parameters.max_deceleration)
    # A controller that has already turned or braked does not wait for the next verdict.
    if forecast.commanded_time_to_contact < forecast.time_to_contact + needed:
        needed += _BRAKING_SLACK
    return towards_error(needed / (forecast.time_to_contact + 1e-3))


def _blind_motion(scene: Scene) -> float:
    speed = abs(scene.velocity.linear)
    bearing = cmath.phase(direction_of_travel(scene))
    if speed <= DRIVING_SPEED or sectors.share_seen(scene.view, bearing, _LEADING_WIDTH) >= 0.5:
        return 0.0
    return WARN_RISK + 0.1 * min(speed, 1.0)
