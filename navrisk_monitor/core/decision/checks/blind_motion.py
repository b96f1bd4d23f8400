"""The robot moves where no sensor looks."""

import cmath

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import DRIVING_SPEED
from navrisk_monitor.core.verdict import WARN_RISK

_LEADING_WIDTH = 0.73  # rad about the direction of travel, half of which must be in view


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN."""
    scene = forecast.outlook.scene
    speed, bearing = abs(scene.velocity.linear), cmath.phase(forecast.outlook.heading)
    if speed <= DRIVING_SPEED or sectors.share_seen(scene.view, bearing, _LEADING_WIDTH) >= 0.5:
        return 0.0
    return WARN_RISK + 0.1 * min(speed, 1.0)
