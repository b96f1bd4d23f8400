"""Where the model is unsure, the arc rule has a say."""

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import WARN_RISK

_LOOK_AHEAD = 1.5  # s


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN from the look ahead on."""
    if not (forecast.unsure and forecast.outlook.scene.is_active()):
        return 0.0
    contact = forecast.outlook.commanded_time_to_contact
    return min(WARN_RISK * _LOOK_AHEAD / (contact + 1e-3), WARN_RISK + 0.2)
