"""Shows in RViz or Foxglove what the monitor sees, and why it raises an alarm."""

from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.verdict import Verdict
from navrisk_monitor.drawing import LIFETIME, Shape, shapes


class Markers:
    """Publishes navrisk/markers. Nothing is made while nobody subscribes."""

    def __init__(self, node: Node, frame: str) -> None:
        self._publisher = node.create_publisher(MarkerArray, 'navrisk/markers', 1)
        self._frame = frame

    def publish(self, verdict: Verdict, forecast: Forecast | None) -> None:
        """Draw a verdict, with the forecast that it rests on."""
        if self._publisher.get_subscription_count():
            markers = list(map(self._marker, shapes(verdict, forecast)))
            self._publisher.publish(MarkerArray(markers=markers))

    def _marker(self, shape: Shape) -> Any:
        marker = Marker(ns=shape.name, type=shape.kind, text=shape.text, frame_locked=True)
        marker.header.frame_id, marker.pose.position.z = self._frame, shape.height
        marker.color = ColorRGBA(**dict(zip('rgba', shape.colour, strict=True)))
        marker.scale = Vector3(x=shape.size, y=shape.size, z=shape.size)
        marker.points = [Point(x=float(x.real), y=float(x.imag)) for x in shape.points]
        marker.action = shape.action
        marker.lifetime = Duration(sec=LIFETIME)
        return marker
