"""A robot's range sensors. Each frame on each topic is one."""

import math
from collections.abc import Iterator

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.cloud import CloudSensor
from navrisk_monitor.core.perception.lidar import Lidar
from navrisk_monitor.core.perception.sensor import Sensor
from navrisk_monitor.core.perception.sonar import Sonar
from navrisk_monitor.core.samples import Cloud, Echo, Scan
from navrisk_monitor.core.verdict import Fault, Reason
from navrisk_monitor.errors import ParameterError

SENSORS: dict[type, type[Sensor]] = {Scan: Lidar, Echo: Sonar, Cloud: CloudSensor}


class Rig:
    """A topic stands for one sensor until a second frame comes on it."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._first = {
            topic: kind(topic, parameters)
            for kind in SENSORS.values()
            for topic in getattr(parameters, kind.PARAMETER)
        }
        self._sensors = list(self._first.values())
        self._by_frame: dict[tuple[str, str], Sensor] = {}
        self._surplus: dict[str, Sensor] = {}

    def __iter__(self) -> Iterator[Sensor]:
        return iter(self._sensors)

    def hear(
        self, topic: str, frame: str, now: float, kind: type[Sensor] = Sensor
    ) -> Sensor | None:
        """The sensor that has just spoken, or None for one beyond the limit."""
        first = self._first.get(topic)
        if not isinstance(first, kind):
            raise ParameterError(f"'{topic}' is not in {kind.PARAMETER}. Add it.")
        sensor = self._by_frame.get((topic, frame)) or self._add(first, frame, now)
        if sensor:
            sensor.heard = now
        return sensor

    def _add(self, first: Sensor, frame: str, now: float) -> Sensor | None:
        kind, topic, sensor = type(first), first.topic, first
        if first.heard > -math.inf:
            if sum(isinstance(x, kind) for x in self._by_frame.values()) >= kind.MOST:
                self._refuse(first, now)
                return None
            sensor = kind(topic, self._parameters)
            self._sensors.append(sensor)
        self._by_frame[topic, frame] = sensor
        siblings = {key[1]: x for key, x in self._by_frame.items() if key[0] == topic}
        for own_frame, sibling in siblings.items():
            sibling.name = f'{topic} ({own_frame})' if len(siblings) > 1 else topic
        return sensor

    def _refuse(self, first: Sensor, now: float) -> None:
        """One broken sensor stands for all the frames that are left out, so that it is said."""
        kind, topic = type(first), first.topic
        if topic not in self._surplus:
            surplus = self._surplus[topic] = kind(topic, self._parameters)
            surplus.name = f'{topic} (its frames beyond the limit of {kind.MOST})'
            surplus.fault = Fault(Reason.SENSOR_MALFORMED, topic, f'over {kind.MOST} frames')
            self._sensors.append(surplus)
        self._surplus[topic].heard = now
