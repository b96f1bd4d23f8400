"""What the markers show, for the node and for the alerts bag alike."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry.rollouts import EXPECTED
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK, Level, Verdict

LIFETIME = 1  # s, so that a dead monitor leaves no green path behind
_ADD, _DELETE = 0, 2  # as in visualization_msgs/Marker, and so are the kinds
_LINE_STRIP, _LINE_LIST, _SPHERE_LIST, _TEXT = 4, 5, 7, 9
_RISKS = (0.0, WARN_RISK, ERROR_RISK)
_CHANNELS = ((0.1, 1.0, 0.9), (0.7, 0.7, 0.1), (0.3, 0.0, 0.1))  # green, amber and red
_GREY, _BLUE = (0.6, 0.6, 0.6, 1.0), (0.2, 0.5, 1.0, 0.8)
_THREAT_SIZE = 0.3  # m about the point that the robot comes nearest to


class Shape(NamedTuple):
    """One marker, in the base frame."""

    name: str
    kind: int
    size: float
    colour: tuple[float, ...]  # red, green, blue and alpha
    points: Sequence[complex] = ()
    text: str = ''
    height: float = 0.05  # m

    @property
    def action(self) -> int:
        """A marker with no points and no text is deleted."""
        return _ADD if self.points or self.text else _DELETE


def shapes(verdict: Verdict, forecast: Forecast | None) -> list[Shape]:
    """A verdict, with the forecast that it rests on."""
    colour: tuple[float, ...] = _GREY
    outline, path, threats, tracks = [], [], [], []
    if forecast:
        scene, threat = forecast.outlook.scene, forecast.outlook.threat.point
        colour = (*(float(np.interp(verdict.risk, _RISKS, x)) for x in _CHANNELS), 1.0)
        outline = np.append(scene.footprint.outline, scene.footprint.outline[0]).tolist()
        path, tracks = forecast.outlook.rollouts.positions[EXPECTED].tolist(), list(scene.tracks)
        if verdict.level is not Level.OK and threat is not None:
            threats = scene.points[np.abs(scene.points - threat) < _THREAT_SIZE].tolist()
    next_second = [end for x in tracks for end in (x.position, x.position + x.velocity)]
    text = textwrap.fill(f'{verdict.level.name}: {verdict.message}', 40)
    return [
        Shape('footprint', _LINE_STRIP, 0.015, colour, outline),
        Shape('path', _LINE_STRIP, 0.03, colour, path),
        Shape('threats', _SPHERE_LIST, 0.07, colour, threats),
        Shape('tracks', _SPHERE_LIST, 0.2, _BLUE, [x.position for x in tracks]),
        Shape('track_velocities', _LINE_LIST, 0.03, _BLUE, next_second),
        Shape('reason', _TEXT, 0.1, colour, text=text, height=0.6),
    ]
