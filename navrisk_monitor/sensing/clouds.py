"""The points of a sensor_msgs/PointCloud2."""

import math
from typing import Any

import numpy as np

from navrisk_monitor.core.perception.cloud import flaw_of, thinning
from navrisk_monitor.core.samples import Cloud, Mount
from navrisk_monitor.sensing.messages import UnusableMessageError, stamp_of

_FLOATS = {7: 'f4', 8: 'f8'}  # by PointField's datatype


def cloud_of(message: Any, source: str, mount: Mount, now: float, frame: str) -> Cloud:
    """A PointCloud2 as a sample. Of a dense one, only the points to be used are copied."""
    rows, columns, step = message.height, message.width, message.point_step
    if flaw := flaw_of(rows * columns):
        raise UnusableMessageError(flaw)
    if not rows * columns:
        return Cloud(now, source, np.zeros((0, 3), np.float32), mount, stamp_of(message), frame)
    fields = {field.name: field for field in message.fields}
    if not all(axis in fields and fields[axis].datatype in _FLOATS for axis in 'xyz'):
        raise UnusableMessageError('it needs the fields x, y and z as floats, in m')
    stride = thinning(rows * columns)
    while rows > 1 and math.gcd(stride, columns) > 1:  # or whole columns would go
        stride += 1
    shape, strides = (rows, columns), (max(message.row_step, columns * step), step)
    axes = []
    for field in (fields[axis] for axis in 'xyz'):
        kind = ('>' if message.is_bigendian else '<') + _FLOATS[field.datatype]
        try:
            axes.append(np.ndarray(shape, kind, message.data, field.offset, strides).flat[::stride])
        except (TypeError, ValueError):
            raise UnusableMessageError(
                'its data is shorter than its width and height say'
            ) from None
    with np.errstate(all='ignore'):
        points = np.array(axes, np.float32).T
    return Cloud(now, source, points, mount, stamp_of(message), frame)
