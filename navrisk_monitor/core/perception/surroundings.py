"""Gathers samples into a Scene, or says which input is at fault."""

import math

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import (
    CAUTIOUS_RADIUS,
    Circle,
    Footprint,
    footprint_of,
    make_polygon,
)
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.beams import declared_blind
from navrisk_monitor.core.perception.intent import Intent
from navrisk_monitor.core.perception.lidar import Lidar
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.sensor import Sensor
from navrisk_monitor.core.perception.sonar import Sonar
from navrisk_monitor.core.samples import (
    Command,
    Echo,
    Odom,
    Outline,
    Plan,
    Reading,
    Sample,
    Scan,
    Unusable,
    is_driving,
)
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Fault, Reason
from navrisk_monitor.errors import ParameterError

SENSORS: dict[type, type[Sensor]] = {Scan: Lidar, Echo: Sonar}
SIZE_NOTE = (
    f"The robot's size is unknown, so a radius of {CAUTIOUS_RADIUS} m is assumed: "
    'set robot_radius or footprint.'
)


class Surroundings:
    """The sensors, the odometry and the robot's intent."""

    def __init__(self, parameters: Parameters, footprint: Footprint | None = None) -> None:
        self.footprint = footprint or footprint_of(parameters.footprint, parameters.robot_radius)
        self.motion = Odometer()
        self.intent = Intent()
        self.notes = ''
        self._parameters = parameters
        self._cautious = Circle(CAUTIOUS_RADIUS)
        self._blind = declared_blind(parameters.blind_sectors)
        self._sensors = {
            name: kind(name, parameters)
            for kind in SENSORS.values()
            for name in getattr(parameters, kind.PARAMETER)
        }

    def take(self, sample: Sample) -> bool:
        """Take any sample. Returns whether it is a sweep, which calls for a verdict."""
        if isinstance(sample, Odom):
            restarts = self.motion.restarts
            self.motion.update(sample)
            if self.motion.restarts != restarts:
                self._forget()
        elif isinstance(sample, Command):
            self.intent.take_command(sample)
        elif isinstance(sample, Plan):
            if self.motion.ready:
                self.intent.take_plan(sample, self.motion)
        elif isinstance(sample, Outline):
            published = Circle(sample.radius) if sample.radius else make_polygon(sample.corners)
            self.footprint = self.footprint or published
        elif isinstance(sample, Unusable):
            self._sensors[sample.source].heard = sample.time
            self._sensors[sample.source].reject(sample.fault)
        else:
            return self._take_reading(sample)
        return False

    def is_swept(self, now: float) -> bool:
        """Whether a sweeping sensor works."""
        timeout = self._parameters.sensor_timeout
        return any(x.SWEEPS and not x.trouble(now, timeout) for x in self._sensors.values())

    def fault(self, now: float) -> Fault | None:
        """Why no verdict is possible, if none is."""
        odometry = self._odometry_fault(now)
        faults = []
        for sensor in self._sensors.values():
            fault = sensor.trouble(now, self._parameters.sensor_timeout)
            # Readings wait for odometry, so without it a sensor that speaks is not to blame.
            waiting = fault and fault.reason is Reason.NO_SENSOR and sensor.heard > -math.inf
            if fault is None or (waiting and odometry):
                return odometry
            faults.append(fault)
        fault = next((x for x in faults if x.reason is not Reason.NO_SENSOR), faults[0])
        parked = not odometry and not is_driving(self.motion.velocity())
        if fault.reason is Reason.SENSOR_SILENT and parked:
            command = self.intent.command(now, self.motion.velocity())
            if not (command and is_driving(command)):
                return fault._replace(reason=Reason.SENSOR_OFF_PARKED)
        return fault

    def digest(self, now: float) -> bool:
        """Clean the scans that wait. Returns whether any could be used."""
        if self._odometry_fault(now):
            return False
        time, footprint = self.motion.now(now), self.footprint or self._cautious
        used = [x.digest(self.motion, time, now, footprint) for x in self._sensors.values()]
        return any(used)

    def scene(self, now: float) -> Scene:
        """The present, when there is no fault."""
        time = self.motion.now(now)
        pose, velocity = self.motion.pose_at(time), self.motion.velocity()
        timeout = self._parameters.sensor_timeout
        working = [x for x in self._sensors.values() if not x.trouble(now, timeout)]
        lidars = [sensor for sensor in working if sensor.SWEEPS]
        view = 0
        for sensor in working:
            view |= sensor.view
        view &= ~self._blind
        clouds = [sensor.points for sensor in working]
        if lidars and view.bit_count() < 0.9 * sectors.COUNT:
            unseen = ~sectors.to_flags(view)
            clouds += [lidar.remembered(time, pose, unseen) for lidar in lidars]
        self.notes = self._notes(working)
        command = self.intent.command(now, velocity)
        return Scene(
            time,
            pose,
            self.footprint or self._cautious,
            pose.inward(np.concatenate(clouds) if len(clouds) > 1 else clouds[0]),
            velocity,
            command,
            self.intent.plan(now, pose),
            view,
            bool(lidars),
            max([lidar.lone_share for lidar in lidars], default=0.0),
            self.intent.overdue(now) if command else 0.0,
            self.motion.restarts,
            self.motion.odom_frame(),
        )

    def _take_reading(self, reading: Reading) -> bool:
        kind, sensor = SENSORS[type(reading)], self._sensors.get(reading.source)
        if not isinstance(sensor, kind):
            raise ParameterError(f"'{reading.source}' is not in {kind.PARAMETER}. Add it.")
        sensor.take(reading, self.motion)
        sensor.heard = reading.time
        return sensor.SWEEPS

    def _forget(self) -> None:
        self.intent = Intent()
        for sensor in self._sensors.values():
            sensor.forget()

    def _odometry_fault(self, now: float) -> Fault | None:
        topic, silence = self._parameters.odom_topic, now - self.motion.heard
        if silence == math.inf:
            return Fault(Reason.NO_ODOMETRY, topic)
        if silence > self._parameters.odom_timeout:
            return Fault(Reason.ODOMETRY_SILENT, topic, f'{silence:.1f}')
        return None if self.motion.ready else Fault(Reason.STARTING, topic)

    def _notes(self, working: list[Sensor]) -> str:
        notes = [] if self.footprint else [SIZE_NOTE]
        if len(working) < len(self._sensors):
            names = ', '.join(x.name for x in self._sensors.values() if x not in working)
            notes.insert(0, f'No usable data on {names}: those directions count as blind.')
        return ' '.join(notes)
