"""A bag's alerts as the node would have published them, to open beside the original."""

from typing import Any

import numpy as np

from navrisk_monitor.bags.writer import BagWriter, message_factory
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.verdict import ALERT_NAME, Level, Verdict
from navrisk_monitor.drawing import LIFETIME, Shape, shapes


class AlertBag:
    """Writes navrisk/alert, risk, stop and markers in the robot's namespace."""

    def __init__(self, bag: BagWriter, namespace: str, robot_id: str, base_frame: str) -> None:
        self._bag, self._frame = bag, base_frame
        self._prefix = f'{namespace}/navrisk'
        self._robot_id = robot_id or namespace.strip('/')
        self._make = message_factory()
        self._unused = self._unused_fields()

    def add(self, assessment: Assessment, nanoseconds: int) -> None:
        """Write one verdict at a time on the original's clock."""
        make, verdict = self._make, assessment.verdict
        header = self._header(nanoseconds, self._frame)
        markers = [self._marker(x, header) for x in shapes(verdict, assessment.forecast)]
        for name, message in (
            ('alert', self._alert(verdict, nanoseconds)),
            ('risk', make('std_msgs/msg/Float32', data=verdict.risk)),
            ('stop', make('std_msgs/msg/Bool', data=verdict.level >= Level.ERROR)),
            ('markers', make('visualization_msgs/msg/MarkerArray', markers=markers)),
        ):
            self._bag.write(f'{self._prefix}/{name}', message, nanoseconds)

    def _header(self, nanoseconds: int, frame: str = '') -> Any:
        sec, nanosec = divmod(nanoseconds, 10**9)
        stamp = self._make('builtin_interfaces/msg/Time', sec=sec, nanosec=nanosec)
        return self._make('std_msgs/msg/Header', stamp=stamp, frame_id=frame)

    def _alert(self, verdict: Verdict, nanoseconds: int) -> Any:
        make = self._make
        pairs = verdict.values().items()
        status = make(
            'diagnostic_msgs/msg/DiagnosticStatus',
            level=int(verdict.level),
            name=ALERT_NAME,
            message=verdict.message,
            hardware_id=self._robot_id,
            values=[make('diagnostic_msgs/msg/KeyValue', key=k, value=v) for k, v in pairs],
        )
        header = self._header(nanoseconds)
        return make('diagnostic_msgs/msg/DiagnosticArray', header=header, status=[status])

    def _marker(self, shape: Shape, header: Any) -> Any:
        make, point, size = self._make, 'geometry_msgs/msg/Point', shape.size
        upright = make('geometry_msgs/msg/Quaternion', x=0.0, y=0.0, z=0.0, w=1.0)
        position = make(point, x=0.0, y=0.0, z=shape.height)
        return make(
            'visualization_msgs/msg/Marker',
            header=header,
            ns=shape.name,
            type=shape.kind,
            action=shape.action,
            pose=make('geometry_msgs/msg/Pose', position=position, orientation=upright),
            scale=make('geometry_msgs/msg/Vector3', x=size, y=size, z=size),
            color=make('std_msgs/msg/ColorRGBA', **dict(zip('rgba', shape.colour, strict=True))),
            points=[make(point, x=x.real, y=x.imag, z=0.0) for x in shape.points],
            text=shape.text,
            **self._unused,
        )

    def _unused_fields(self) -> dict[str, Any]:
        make, empty = self._make, np.zeros(0, np.uint8)
        return {
            'id': 0,
            'lifetime': make('builtin_interfaces/msg/Duration', sec=LIFETIME, nanosec=0),
            'frame_locked': True,
            'colors': [],
            'texture_resource': '',
            'texture': make(
                'sensor_msgs/msg/CompressedImage', header=self._header(0), format='', data=empty
            ),
            'uv_coordinates': [],
            'mesh_resource': '',
            'mesh_file': make('visualization_msgs/msg/MeshFile', filename='', data=empty),
            'mesh_use_embedded_materials': False,
        }
