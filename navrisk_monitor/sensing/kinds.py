"""The kinds of range sensor, as ROS has them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from navrisk_monitor.core.perception.cloud import CloudSensor
from navrisk_monitor.core.perception.lidar import Lidar
from navrisk_monitor.core.perception.sensor import Sensor
from navrisk_monitor.core.perception.sonar import Sonar
from navrisk_monitor.core.samples import Mount, Reading
from navrisk_monitor.sensing import clouds, messages


class SensorKind(NamedTuple):
    """One message type, and how it becomes a sample."""

    role: str  # as replay's summary names it
    sensor: type[Sensor]
    type: str
    level_axes: tuple[int, ...]  # of its frame, which must look along the floor
    queue: int  # messages; a topic may carry several frames, or a sweep in parts
    reading_of: Callable[[Any, str, Mount, float, str], Reading]

    @property
    def parameter(self) -> str:
        """The one that names its topics."""
        return self.sensor.PARAMETER


KINDS = (
    SensorKind('scan', Lidar, 'sensor_msgs/msg/LaserScan', (0, 1), 16, messages.scan_of),
    SensorKind('range', Sonar, 'sensor_msgs/msg/Range', (0,), 64, messages.echo_of),
    SensorKind('cloud', CloudSensor, 'sensor_msgs/msg/PointCloud2', (), 2, clouds.cloud_of),
)
BY_TYPE = {kind.type: kind for kind in KINDS}
