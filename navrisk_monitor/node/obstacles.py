"""navrisk/obstacles: the threatening points, as a costmap's obstacle layer takes them."""

import array
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField

from navrisk_monitor.acting.threats import Threats
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.node.inbox import RELIABLE

_HEIGHT = 0.2  # m above the base frame, within any layer's usual band


class Obstacles:
    """Publishes navrisk/obstacles. Nothing is made while nobody subscribes."""

    def __init__(self, node: Node, frame: str) -> None:
        self._publisher = node.create_publisher(PointCloud2, 'navrisk/obstacles', RELIABLE)
        fields = [
            PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
            for index, name in enumerate('xyz')
        ]
        self._cloud = PointCloud2(height=1, fields=fields, point_step=12, is_dense=True)
        self._cloud.header.frame_id = frame
        self._threats = Threats()

    def publish(self, assessment: Assessment, refused: complex | None, stamp: Any) -> None:
        """Send the cloud. With no threat it is empty, so that a layer knows its source lives."""
        if not self._publisher.get_subscription_count():
            return
        points, cloud = self._threats.update(assessment, refused), self._cloud
        rows = np.column_stack([points.real, points.imag, np.full(len(points), _HEIGHT)])
        cloud.header.stamp, cloud.data = stamp, array.array('B', rows.astype('<f4').tobytes())
        cloud.width, cloud.row_step = len(points), len(cloud.data)
        self._publisher.publish(cloud)
