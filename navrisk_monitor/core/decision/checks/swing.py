"""A robot that turns on the spot swings a corner into something.

It cannot steer past, and a stack that takes it for a circle does not stop.
"""

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import DRIVING_SPEED
from navrisk_monitor.core.verdict import LEAST_WARNING

_LOOK_AHEAD = 1.25  # s


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN, where the measured and the commanded turn both lead there."""
    outlook, scene = forecast.outlook, forecast.outlook.scene
    if abs(scene.velocity.linear) > DRIVING_SPEED or outlook.threat.velocity:
        return 0.0
    contact = max(outlook.time_to_contact, outlook.commanded_time_to_contact)
    swings = parameters.least_clearance and scene.footprint.swing and scene.is_moving()
    return LEAST_WARNING if swings and contact < _LOOK_AHEAD else 0.0
