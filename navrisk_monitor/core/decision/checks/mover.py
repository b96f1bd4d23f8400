"""The robot and a mover hold courses that meet. A robot that stands can be run into as well.

People who stroll head for the robot now and then, and turn off again. So the courses must have
led there throughout the window, or since the mover came into view, unless the meeting is very near.
"""

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.forecast.outlook import squash
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.geometry.rollouts import COMMANDED, time_to_contact
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import LEAST_WARNING

VERY_NEAR = 0.45  # s
_ON_COURSE = squash(0.2)  # a track's velocity is too rough for less


def risk(forecast: Forecast, parameters: Parameters) -> float:
    """A WARN from `mover_time` before they meet, on the measured and the commanded arc alike."""
    outlook, rolled = forecast.outlook, forecast.outlook.rollouts
    if not outlook.scene.tracks:
        return 0.0
    times = rolled.grid.times.tolist()
    meeting = max(time_to_contact(x, times) for x in rolled.moving[: COMMANDED + 1].tolist())
    *recent, first = (step.summary['mover_clearance'] for step in outlook.past)
    steady = max(recent) < _ON_COURSE and not _ON_COURSE <= first < squash(FAR)
    can_wait = outlook.scene.has_lidar and not steady  # sonars see too short a way
    soon = min(parameters.mover_time, VERY_NEAR) if can_wait else parameters.mover_time
    return LEAST_WARNING if meeting < soon else 0.0
