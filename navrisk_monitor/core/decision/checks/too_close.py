"""The robot closes in on something that it all but touches, at any speed."""

import numpy as np

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry.rollouts import MEASURED
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.odometry import displacement
from navrisk_monitor.core.verdict import LEAST_WARNING

_SOON = (0.2, 0.4, 0.6)  # s
_CLOSING = 0.25  # of the robot's pace
_GRAZING = 0.4  # of the margin; so near, it is enough not to draw away
_PARTING = 0.003  # m
_SMALL = 0.25  # of the footprint's thickness, which is the most that the margin is


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN. A mover counts as standing, as nothing so near can be trusted to keep away."""
    outlook = forecast.outlook
    scene, footprint = outlook.scene, outlook.scene.footprint
    margin = min(parameters.least_clearance, _SMALL * footprint.thickness)
    if not (margin and scene.is_moving()):
        return 0.0
    pace = footprint.pace(scene.velocity)
    within = margin + pace * _SOON[-1] + 0.02
    if outlook.clearances[MEASURED, 0] > within:
        return 0.0
    rolled = outlook.rollouts
    near = rolled.sweep[:, 0] < within
    standing = len(near) - len(rolled.velocities)
    near[standing:] = rolled.sweep[standing:, 0] < margin + pace * _SOON[0]
    points = rolled.points[near]
    seen = [displacement(scene.velocity, time).inward(points) for time in (0.0, *_SOON)]
    now, *later = footprint.clearance(np.concatenate(seen)).reshape(len(seen), -1)
    for time, clearances in zip(_SOON, later, strict=True):
        if ((clearances < margin) & (clearances < now - _CLOSING * pace * time)).any():
            return LEAST_WARNING
    return (
        LEAST_WARNING
        if later[0].min(initial=margin) < min(_GRAZING * margin, now.min(initial=margin) + _PARTING)
        else 0.0
    )
