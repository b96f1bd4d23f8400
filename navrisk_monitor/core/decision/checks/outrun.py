"""The robot needs further to stop than its sensors see."""

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import DRIVING_SPEED
from navrisk_monitor.core.verdict import LEAST_WARNING


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN. Where no sensor looks at all, that is blind motion."""
    scene, heading = forecast.outlook.scene, forecast.outlook.heading
    speed = abs(scene.velocity.linear)
    if speed < DRIVING_SPEED:
        return 0.0
    way = scene.brakes.way(speed)
    if all(sight > way + scene.footprint.radius for _, sight in scene.sights):
        return 0.0
    return LEAST_WARNING if scene.sight(heading) < way else 0.0
