"""The robot and a mover hold courses that meet. A robot that stands can be run into as well."""

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry.rollouts import COMMANDED
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import LEAST_WARNING

_MARGIN = 0.05  # m; a sweep shows only a thing's near side


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN from `mover_time` before they meet, on the measured and the commanded arc alike."""
    rolled = forecast.outlook.rollouts
    if not (forecast.outlook.scene.tracks and parameters.mover_time):
        return 0.0
    steps = int(rolled.grid.times.searchsorted(parameters.mover_time + 1e-6))
    clearances = rolled.moving[: COMMANDED + 1, :steps]
    meets = clearances.min(1).max() < min(_MARGIN, clearances[0, 0] - _MARGIN / 2)
    return LEAST_WARNING if meets else 0.0
