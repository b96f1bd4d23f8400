"""Shows in RViz or Foxglove what the monitor sees, and why it raises an alarm."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.geometry.rollouts import EXPECTED
from navrisk_monitor.core.scene import Track
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK, Level, Verdict

_LIFETIME = Duration(sec=1)  # so that a dead monitor leaves no green path behind
_RISKS = (0.0, WARN_RISK, ERROR_RISK)
_CHANNELS = ((0.1, 1.0, 0.9), (0.7, 0.7, 0.1), (0.3, 0.0, 0.1))  # green, amber and red
_GREY = (0.6, 0.6, 0.6)
_TRACKS = ColorRGBA(r=0.2, g=0.5, b=1.0, a=0.8)
_THREAT_SIZE = 0.3  # m about the point that the robot comes nearest to
_HEIGHT = 0.05  # m


class Markers:
    """navrisk/markers. Nothing is made while nobody subscribes."""

    def __init__(self, node: Node, frame: str) -> None:
        self._publisher = node.create_publisher(MarkerArray, 'navrisk/markers', 1)
        self._frame = frame
        self.wanted = False

    def follow_graph(self) -> None:
        """Look for a subscriber."""
        self.wanted = self._publisher.get_subscription_count() > 0

    def publish(self, verdict: Verdict, forecast: Forecast | None) -> None:
        """Draw a verdict, with the forecast that it rests on."""
        outline: Iterable[complex] = ()
        path: Iterable[complex] = ()
        threats: Iterable[complex] = ()
        tracks: tuple[Track, ...] = ()
        rgb = list(_GREY)
        if forecast:
            scene, threat = forecast.outlook.scene, forecast.outlook.threat.point
            rgb = [float(np.interp(verdict.risk, _RISKS, channel)) for channel in _CHANNELS]
            tracks = scene.tracks
            outline = np.append(scene.footprint.outline, scene.footprint.outline[0])
            path = forecast.outlook.rollouts.positions[EXPECTED]
            if verdict.level is not Level.OK and threat is not None:
                threats = scene.points[np.abs(scene.points - threat) < _THREAT_SIZE]
        colour = ColorRGBA(r=rgb[0], g=rgb[1], b=rgb[2], a=1.0)
        text = self._marker('reason', Marker.TEXT_VIEW_FACING, 0.1, colour, [0j])
        text.text = textwrap.fill(f'{verdict.level.name}: {verdict.message}', 40)
        text.points, text.pose.position.z = [], 0.6
        markers = [
            self._marker('footprint', Marker.LINE_STRIP, 0.015, colour, outline),
            self._marker('path', Marker.LINE_STRIP, 0.03, colour, path),
            self._marker('threats', Marker.SPHERE_LIST, 0.07, colour, threats),
            self._marker('tracks', Marker.SPHERE_LIST, 0.2, _TRACKS, (x.position for x in tracks)),
            self._marker('track_velocities', Marker.LINE_LIST, 0.03, _TRACKS, _next_second(tracks)),
            text,
        ]
        self._publisher.publish(MarkerArray(markers=markers))

    def _marker(
        self, name: str, kind: int, size: float, colour: Any, points: Iterable[complex]
    ) -> Any:
        marker = Marker(ns=name, type=kind, color=colour, lifetime=_LIFETIME, frame_locked=True)
        marker.header.frame_id = self._frame
        marker.scale = Vector3(x=size, y=size, z=size)
        marker.points = [Point(x=float(x.real), y=float(x.imag), z=_HEIGHT) for x in points]
        marker.action = Marker.ADD if marker.points else Marker.DELETE
        return marker


def _next_second(tracks: Iterable[Track]) -> list[complex]:
    return [end for x in tracks for end in (x.position, x.position + x.velocity)]
