"""The kinds of range sensor, as ROS has them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from navrisk_monitor.core.samples import Mount, Reading
from navrisk_monitor.sensing import messages


class SensorKind(NamedTuple):
    """One message type, and how it becomes a sample."""

    role: str  # as replay's summary names it
    parameter: str
    type: str
    level_axes: tuple[int, ...]  # of its frame, which must look along the floor
    reading_of: Callable[[Any, str, Mount, float], Reading]


KINDS = (
    SensorKind('scan', 'scan_topics', 'sensor_msgs/msg/LaserScan', (0, 1), messages.scan_of),
    SensorKind('range', 'range_topics', 'sensor_msgs/msg/Range', (0,), messages.echo_of),
)
BY_TYPE = {kind.type: kind for kind in KINDS}
