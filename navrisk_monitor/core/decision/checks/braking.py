"""The robot can barely brake in time."""

import numpy as np

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry.rollouts import MEASURED, time_to_contact
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import towards_error

_SLACK = 0.15  # s; the next verdict comes about this much later
_DOUBT = 0.5  # standard deviations of its velocity, by which a mover is hoped to keep clear


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """An ERROR where the way to a standstill is as long as the way to the contact."""
    outlook = forecast.outlook
    scene, contact = outlook.scene, outlook.time_to_contact
    if not scene.is_moving():
        return 0.0
    if scene.tracks:
        rolled, spread = outlook.rollouts, min(track.spread for track in scene.tracks)
        hoped = rolled.moving[MEASURED] + _DOUBT * spread * rolled.grid.times
        clearances = np.minimum(rolled.standing[MEASURED], hoped)
        contact = time_to_contact(clearances.tolist(), rolled.grid.times.tolist())
    swing = abs(scene.velocity.angular) * scene.footprint.swing
    speed = max(abs(scene.velocity.linear), swing)
    needed = scene.brakes.time(speed)
    # A controller that has already turned or braked does not wait for the next verdict.
    if outlook.commanded_time_to_contact < contact + needed:
        needed += _SLACK
    return towards_error(needed / (contact + 1e-3))
