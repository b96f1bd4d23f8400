"""Gathers samples into a Scene, or says which input is at fault."""

import math

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.brakes import Brakes
from navrisk_monitor.core.geometry.footprint import (
    CAUTIOUS_RADIUS,
    Circle,
    Footprint,
    footprint_of,
    make_polygon,
)
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.alignment import Alignment
from navrisk_monitor.core.perception.beams import declared_blind
from navrisk_monitor.core.perception.intent import Intent
from navrisk_monitor.core.perception.local_map import LocalMap
from navrisk_monitor.core.perception.localisation import Localisation, Whereabouts
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.response import Measured, Response
from navrisk_monitor.core.perception.rig import SENSORS, Rig
from navrisk_monitor.core.perception.sensor import Context, Sensor, Zeros
from navrisk_monitor.core.perception.tracker import Tracker
from navrisk_monitor.core.samples import (
    Command,
    MapFix,
    Odom,
    Outline,
    Plan,
    Sample,
    Unusable,
    Velocity,
    is_driving,
)
from navrisk_monitor.core.scene import Scene, Track
from navrisk_monitor.core.verdict import Fault, Reason

SIZE_NOTE = (
    f"The robot's size is unknown, so a radius of {CAUTIOUS_RADIUS} m is assumed: "
    'set robot_radius or footprint.'
)
_CAUTIOUS = Circle(CAUTIOUS_RADIUS)
_LEAST_REACH = 8.0  # m; a fast mover comes from there in the time that a warning needs
_REMEMBERED = 2.5  # s of driving within which remembered obstacles are part of the scene
_AT_THE_BUMPER = 0.12  # m
_RING_GAP = 12  # sectors between two working sonars that do not count as blind
_BESIDE_A_CONE = 3  # sectors


class Surroundings:
    """The sensors, the odometry, the robot's intent, and the picture that they make."""

    def __init__(self, parameters: Parameters) -> None:
        self.notes = ''
        self._parameters = parameters
        self._given = footprint_of(parameters.footprint, parameters.robot_radius)
        self._published: Footprint | None = None
        self._fallback = footprint_of(*parameters.fallback())
        self._blind = declared_blind(parameters.blind_sectors)
        self._localisation = Localisation()
        self._odometer = Odometer()
        self.restart()

    @property
    def footprint(self) -> Footprint | None:
        """That of the parameters, or else the one that the stack publishes."""
        return self._given or self._published or self._fallback

    @property
    def size_source(self) -> str:
        """The parameter or the topic that `footprint` is from."""
        if self._given:
            return 'robot_radius' if isinstance(self._given, Circle) else 'footprint'
        if self._published:
            return self._parameters.footprint_topic
        return 'fallback_size' if self._fallback else 'guessed'

    @property
    def measured(self) -> Measured:
        """What the driving has shown of the base."""
        return self._response.measured

    def configure(self, parameters: Parameters) -> None:
        """Take new values of the parameters that may change at run time."""
        before, self._parameters = self._parameters, parameters
        size = parameters.footprint, parameters.robot_radius
        if size != (before.footprint, before.robot_radius):
            self._given = footprint_of(*size)

    def restart(self) -> None:
        """Forget all but the robot's size, as time has jumped back."""
        self._odometer = Odometer(self._odometer.restarts)
        self._rig, self._zeros = Rig(self._parameters), Zeros()
        self._response, self._drove = Response(), -math.inf
        self._localisation.lapse()
        self._forget()

    def take(self, sample: Sample) -> bool:
        """Take any sample. Returns whether it completes a sweep, which calls for a verdict."""
        odometer = self._odometer
        if isinstance(sample, Odom):
            restarts = odometer.restarts
            odometer.update(sample)
            if odometer.restarts != restarts:
                self._forget()
            if odometer.ready and self._response.is_due(sample.time):
                self._response.update(sample.time, odometer.velocity().linear)
        elif isinstance(sample, Command):
            self._response.take(sample, odometer.ready and is_driving(odometer.velocity()))
            self._intent.take_command(sample)
        elif isinstance(sample, Plan):
            if odometer.ready:
                self._intent.take_plan(sample, odometer)
        elif isinstance(sample, MapFix):
            self._localisation.take(sample)
        elif isinstance(sample, Outline):
            published = Circle(sample.radius) if sample.radius else make_polygon(sample.corners)
            self._published = published or self._published
        elif isinstance(sample, Unusable):
            if sensor := self._rig.hear(sample.source, sample.frame, sample.time):
                sensor.reject(sample.fault)
        else:
            sensor = self._rig.hear(sample.source, sample.frame, sample.time, SENSORS[type(sample)])
            return sensor is not None and sensor.take(sample, odometer)
        return False

    def is_swept(self, now: float) -> bool:
        """Whether a sweeping sensor works."""
        timeout = self._parameters.sensor_timeout
        return any(x.SWEEPS and not x.trouble(now, timeout) for x in self._rig)

    def fault(self, now: float) -> Fault | None:
        """Why no verdict is possible, if none is."""
        odometry = self._odometry_fault(now)
        if not odometry and is_driving(self._odometer.velocity()):
            self._drove = now
        faults = []
        for sensor in self._rig:
            fault = sensor.trouble(now, self._parameters.sensor_timeout)
            # Readings wait for odometry, so without it a sensor that speaks is not to blame.
            waiting = fault and fault.reason is Reason.NO_SENSOR and sensor.heard > -math.inf
            if fault is None or (waiting and odometry):
                if not odometry and self._alignment.belied and self.is_swept(now):
                    return Fault(Reason.ODOMETRY_WRONG, self._parameters.odom_topic)
                return odometry
            faults.append(fault)
        fault = next((x for x in faults if x.reason is not Reason.NO_SENSOR), faults[0])
        # One that died under way is at fault still when the robot has come to a stand.
        parked = not odometry and self._drove <= max(sensor.heard for sensor in self._rig)
        if fault.reason is Reason.SENSOR_SILENT and parked:
            command = self._intent.command(now, self._odometer.velocity())
            if not (command and is_driving(command)):
                return fault._replace(reason=Reason.SENSOR_OFF_PARKED)
        return fault

    def digest(self, now: float) -> bool:
        """Add the readings that wait to the picture. Returns whether a sweep could be used."""
        if self._odometry_fault(now):
            return False
        footprint, speed = self.footprint or _CAUTIOUS, abs(self._odometer.velocity().linear)
        reach = max(_LEAST_REACH, 1.5 * self._brakes().way(speed), 4 * speed)
        context = Context(
            now,
            self._odometer.now(now),
            footprint,
            reach + footprint.radius,
            self._odometer,
            self._alignment,
            self._map,
            self._tracker,
            self._zeros,
        )
        used = [sensor.digest(context) for sensor in self._rig]
        return any(used)

    def scene(self, now: float) -> Scene:
        """The present, when there is no fault."""
        odometer, footprint = self._odometer, self.footprint or _CAUTIOUS
        time, velocity = odometer.now(now), odometer.velocity()
        pose = odometer.pose_at(time)
        placed = self._alignment.drift.then(pose)
        working, failed = self._sort_sensors(now)
        self._map.move(pose, footprint)
        speed, brakes = abs(velocity.linear), self._brakes()
        way = max(_REMEMBERED * speed, 1.5 * brakes.way(speed))
        points, remembered = self._map.points(pose, placed, footprint, footprint.radius + 0.8 + way)
        tracks = (*self._tracker.tracks(time, placed), *self._map.echoes.tracks(time, pose))
        kept = range(len(points) - remembered, len(points))
        if tracks:
            pushed = [x for x in tracks if _is_pushed(x, velocity, footprint)]
            tracks = tuple(x for x in tracks if not any(x is other for other in pushed))
            points = np.concatenate([points, *(track.points for track in (*pushed, *tracks))])
        view = cones = _cones(working, failed) & ~self._blind
        for sensor in working:
            view |= sensor.view if sensor.SWEEPS else 0
        self.notes = self._notes(failed)
        command = self._intent.command(now, velocity)
        return Scene(
            time,
            pose,
            footprint,
            points,
            velocity,
            command,
            self._intent.plan(now, pose),
            view,
            any(sensor.SWEEPS for sensor in working),
            max(sensor.lone_share for sensor in working),
            self._intent.overdue(now) if command else 0.0,
            odometer.restarts,
            odometer.odom_frame(),
            tracks,
            kept,
            self._tracker.changed_share,
            self._map.ground(time, placed, footprint, cones),
            tuple((sensor.view, sensor.sight) for sensor in working),
            tuple(self._tracker.suspects(time, placed)),
            brakes,
        )

    def whereabouts(self, now: float) -> Whereabouts | None:
        """None until there is odometry."""
        odometer, timeout = self._odometer, self._parameters.localisation_timeout
        if not odometer.ready:
            return None
        heard, velocity = not self._odometry_fault(now), odometer.velocity()
        mapped = self._localisation.place(odometer.reported)
        return Whereabouts(
            mapped or odometer.reported,
            mapped is not None,
            heard and self._localisation.is_fresh(now, odometer, timeout),
            velocity if heard else None,
            is_driving(velocity),
        )

    def _brakes(self) -> Brakes:
        return self.measured.applied_to(self._parameters.brakes())

    def _sort_sensors(self, now: float) -> tuple[list[Sensor], list[Sensor]]:
        working, failed = [], []
        for sensor in self._rig:
            if sensor.trouble(now, self._parameters.sensor_timeout):
                failed.append(sensor)
                self._map.retire(sensor)
            else:
                working.append(sensor)
        return working, failed

    def _forget(self) -> None:
        self._intent, self._alignment = Intent(), Alignment()
        self._map, self._tracker = LocalMap(), Tracker()
        for sensor in self._rig:
            sensor.forget()

    def _odometry_fault(self, now: float) -> Fault | None:
        topic, silence = self._parameters.odom_topic, now - self._odometer.heard
        if silence == math.inf:
            return Fault(Reason.NO_ODOMETRY, topic)
        if silence > self._parameters.odom_timeout:
            return Fault(Reason.ODOMETRY_SILENT, topic, f'{silence:.1f}')
        return None if self._odometer.ready else Fault(Reason.STARTING, topic)

    def _notes(self, failed: list[Sensor]) -> str:
        notes = [] if self.footprint else [SIZE_NOTE]
        if failed:
            names = ', '.join(sensor.name for sensor in failed)
            notes.insert(0, f'No usable data on {names}: those directions count as blind.')
        return ' '.join(notes)


def _is_pushed(track: Track, velocity: Velocity, footprint: Footprint) -> bool:
    """What keeps just ahead of the bumper is no leader: it is pushed, or the wheels spin."""
    along = (track.velocity * velocity.linear.conjugate()).real > 0
    near = abs(track.position) < footprint.radius + 1.0
    return along and near and bool(footprint.clearance(track.points).min() < _AT_THE_BUMPER)


def _cones(working: list[Sensor], failed: list[Sensor]) -> int:
    """The sectors that sonars cover. A ring's gaps count, and a failed sonar's cone does not."""
    alive = dead = 0
    for sensor in working:
        alive |= 0 if sensor.SWEEPS else sensor.view
    if not alive:
        return 0
    for sensor in failed:
        dead |= 0 if sensor.SWEEPS else sectors.widened(sensor.view, 1)
    ring = sectors.widened(sectors.bridged(alive, _RING_GAP), _BESIDE_A_CONE)
    return (ring & ~dead) | (alive & ~sectors.narrowed(dead, 1))
