"""The robot can barely brake in time."""

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import is_driving
from navrisk_monitor.core.verdict import towards_error

_SLACK = 0.15  # s; the next verdict comes about this much later


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """An ERROR where the way to a standstill is as long as the way to the contact."""
    outlook = forecast.outlook
    footprint, velocity = outlook.scene.footprint, outlook.scene.velocity
    if not is_driving(velocity):
        return 0.0
    swing = abs(velocity.angular) * (footprint.radius - footprint.inner_radius)
    speed = max(abs(velocity.linear), swing)
    needed = parameters.reaction_time + speed / (2 * parameters.max_deceleration)
    # A controller that has already turned or braked does not wait for the next verdict.
    if outlook.commanded_time_to_contact < outlook.time_to_contact + needed:
        needed += _SLACK
    return towards_error(needed / (outlook.time_to_contact + 1e-3))
