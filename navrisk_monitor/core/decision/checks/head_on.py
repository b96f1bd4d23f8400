"""The robot holds its course squarely at an obstacle, with no sign of reacting."""

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry.rollouts import PLAN, TWO_SECONDS
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import is_driving
from navrisk_monitor.core.verdict import LEAST_WARNING

_STEADY_SPEED = 0.12  # of the speed
_STEADY_TURN = 0.08  # rad/s
_SQUARELY = 0.35  # the sine of the contact's bearing
_SPEED_CHANGES = [f'{x}_change_{lag}' for x in ('speed', 'wanted_speed') for lag in (4, 8)]
_TURNS = ('turn', 'wanted_turn', 'turn_change_8')


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN from `head_on_time` before the contact."""
    outlook, features = forecast.outlook, forecast.features
    scene, contact = outlook.scene, max(outlook.time_to_contact, outlook.commanded_time_to_contact)
    if contact > parameters.head_on_time or not is_driving(scene.velocity):
        return 0.0
    steady = max(abs(features[x]) for x in _SPEED_CHANGES) < _STEADY_SPEED * features['speed']
    straight = max(abs(features[x]) for x in _TURNS) < _STEADY_TURN
    evades = scene.plan is not None and outlook.clearances[PLAN, :TWO_SECONDS].min() > 0
    squarely = features['threat_side_at_contact'] < _SQUARELY
    return LEAST_WARNING if steady and straight and squarely and not evades else 0.0
