"""The robot needs further to stop than its sensors see."""

import cmath

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import DRIVING_SPEED
from navrisk_monitor.core.verdict import LEAST_WARNING

_AHEAD = 0.6  # rad about the direction of travel


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN. Where no sensor looks at all, that is blind motion."""
    scene, heading = forecast.outlook.scene, forecast.outlook.heading
    speed = abs(scene.velocity.linear)
    if speed < DRIVING_SPEED:
        return 0.0
    way = parameters.stopping_distance(speed)
    if all(sight > way + scene.footprint.radius for _, sight in scene.sights):
        return 0.0
    ahead = sectors.span(cmath.phase(heading) - _AHEAD / 2, _AHEAD)
    sights = [sight for view, sight in scene.sights if view & ahead]
    nose = float((scene.footprint.outline / heading).real.max())
    return LEAST_WARNING if sights and max(sights) < nose + way else 0.0
