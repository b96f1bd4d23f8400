"""Some part of the footprint is about to sweep ground that no sensor has seen."""

import numpy as np

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.rollouts import arcs
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import NO_POINTS, Array
from navrisk_monitor.core.verdict import WARN_RISK

_LOOK_AHEAD = 1.2  # s
_LEAST_WAY = 0.15  # m that even the slowest motion is followed for
_SHARES = np.linspace(0.2, 1.0, 5)  # of the look ahead
_LEAST_POINTS = 2


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN."""
    if len(unseen(forecast.outlook)) < _LEAST_POINTS:
        return 0.0
    return WARN_RISK + 0.1 * min(abs(forecast.outlook.scene.velocity.linear), 1.0)


def unseen(outlook: Outlook) -> Array:
    """Points of unseen ground that the measured arc sweeps, before it meets an obstacle."""
    scene = outlook.scene
    if not (scene.ground.views and scene.is_moving()):
        return NO_POINTS
    footprint = scene.footprint
    pace = footprint.pace(scene.velocity)
    look_ahead = max(_LOOK_AHEAD, scene.brakes.time(pace), _LEAST_WAY / pace)
    times = _SHARES * min(look_ahead, outlook.time_to_contact)
    positions, yaws = arcs([scene.velocity], times)
    swept = (footprint.rim[:, None] * np.exp(1j * yaws) + positions).ravel()
    points: Array = swept[scene.ground.unseen(footprint, swept)]
    return points
