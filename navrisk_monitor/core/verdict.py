"""What the monitor says: a level, a risk, and a named reason with its sentence."""

import math
from enum import Enum, IntEnum
from typing import NamedTuple

ALERT_NAME = 'navrisk'  # of its one status
WARN_RISK = 0.5
LEAST_WARNING = 0.501  # the risk of a check that only says yes or no
ERROR_RISK = 0.8
_STEEPNESS = 8  # keeps an ordinary approach, at half the ratio of an ERROR, near a risk of 0
WARNING_RATIO: float = (WARN_RISK / ERROR_RISK) ** (1 / _STEEPNESS)


class Level(IntEnum):
    """The numbers are those of diagnostic_msgs/DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


class Reason(Enum):
    """Why the level is what it is. `{subject}` is a topic or a frame."""

    CLEAR = 'No failure expected.'
    PAUSED = 'Alarms are paused for {detail} s more.'
    ZONE = 'A slow, close approach is expected in the zone {subject}.'
    COLLISION = 'A collision is likely: obstacle {distance:.2f} m away {side}.'
    NEAR_MISS = 'A near miss is likely: obstacle {distance:.2f} m away {side}.'
    PATH_DEVIATION = 'The robot is likely to leave its path.'
    BRAKING = 'The robot can barely brake in time: obstacle {distance:.2f} m away {side}.'
    BLIND_MOTION = 'The robot moves {side}, where no sensor looks.'
    OUTRUNS_SENSORS = 'The robot needs further to stop than its sensors see. Slow it down.'
    MOVER = 'Something is on a collision course at {speed:.1f} m/s: {distance:.2f} m away {side}.'
    TOO_CLOSE = 'The robot closes in on an obstacle {distance:.2f} m away {side}.'
    HELD = 'The robot is held: its command leads into an obstacle {distance:.2f} m away {side}.'
    HELD_BLIND = (
        'The robot is held: its command leads {side}, over ground that no sensor has seen. '
        'Set blind_speed to let it creep there.'
    )
    UNSURE_RULE = (
        'The input is unlike the training data, so the geometric rule raised the alarm: '
        'obstacle {distance:.2f} m away {side}.'
    )

    NO_SENSOR = 'Nothing has come on {subject}. Start its driver, or set {detail}.'
    SENSOR_SILENT = 'Nothing new on {subject} for {detail} s. Check the sensor and its driver.'
    SENSOR_OFF_PARKED = '{subject} is off while the robot is parked. Verdicts resume with it.'
    SENSOR_COVERED = 'Every nearby return on {subject} vanished at once. Uncover the sensor.'
    SENSOR_BLANK = 'No reading on {subject} is valid. Check that the sensor works and is clear.'
    SENSOR_FROZEN = '{subject} repeats one scan while the robot moves. Restart its driver.'
    SENSOR_MALFORMED = 'The messages on {subject} cannot be used: {detail}. Check its driver.'
    SENSOR_LATE = (
        "{subject} lags the odometry by {detail} s. Check its driver's load and both clocks."
    )
    NO_MOUNTING = (
        'No transform places {subject} on the robot: {detail}. Publish it on tf_static, '
        'or set sensor_mounts.'
    )
    NO_ODOMETRY = 'No odometry has come on {subject} or on tf. Start it, or set odom_topic.'
    ODOMETRY_SILENT = 'No usable odometry on {subject} for {detail} s. Check the base driver.'
    ODOMETRY_WRONG = (
        'The scans show another motion than the odometry on {subject}: it is frozen, the wheels '
        "skid or spin, or a sensor's mounting is wrong."
    )
    HALT_SILENT = 'navrisk halt has been silent for {detail} s, so the robot is held. Restart it.'
    STARTING = 'Waiting for a second message on {subject}, to know the speed.'
    CLOCK_STOPPED = 'use_sim_time is set and {subject} stands still. Publish it, or unset that.'


class Fault(NamedTuple):
    """Why an input cannot be used."""

    reason: Reason
    subject: str
    detail: str = ''


class Verdict(NamedTuple):
    """One alert. While STALE, every number but `time` is NaN."""

    time: float
    level: Level
    reason: Reason
    risk: float = math.nan
    collision: float = math.nan  # each kind's probability within the horizon
    near_miss: float = math.nan
    path_deviation: float = math.nan
    uncertainty: float = math.nan
    threat_distance: float = math.nan  # m from the footprint's edge
    threat_bearing: float = math.nan  # rad, in the base frame
    subject: str = ''
    detail: str = ''
    notes: str = ''  # what else the user should know: a dead sensor, a guessed size
    threat_speed: float = math.nan  # m/s over the ground; 0 for one that stands
    held: bool = False  # the guard lets no command through
    speed_share: float = 1.0  # of the stack's command, that it lets through

    @property
    def message(self) -> str:
        """A sentence for a person."""
        text = self.reason.value.format(
            subject=self.subject,
            detail=self.detail,
            distance=self.threat_distance,
            speed=self.threat_speed,
            side=_side(self.threat_bearing),
        )
        return ' '.join(filter(None, (text, self.notes)))

    def values(self) -> dict[str, str]:
        """The alert's key-values. The keys never change."""
        return {
            'risk': f'{self.risk:.3f}',
            'reason': self.reason.name.lower(),
            'collision': f'{self.collision:.3f}',
            'near_miss': f'{self.near_miss:.3f}',
            'path_deviation': f'{self.path_deviation:.3f}',
            'uncertainty': f'{self.uncertainty:.3f}',
            'threat_distance': f'{self.threat_distance:.3f}',
            'threat_bearing': f'{self.threat_bearing:.3f}',
            'threat_speed': f'{self.threat_speed:.3f}',
            'held': str(self.held).lower(),
            'speed_share': f'{self.speed_share:.3f}',
        }


def level_of(risk: float) -> Level:
    """The level that a risk stands for."""
    return Level.ERROR if risk >= ERROR_RISK else Level.WARN if risk >= WARN_RISK else Level.OK


def towards_error(ratio: float) -> float:
    """A risk that stays low until `ratio` nears 1, where ERROR starts."""
    return ERROR_RISK * ratio**_STEEPNESS if ratio < 1 else 1 - (1 - ERROR_RISK) / ratio


def _side(bearing: float) -> str:
    if abs(bearing) <= math.pi / 4:
        return 'to the front'
    if abs(bearing) >= 3 * math.pi / 4:
        return 'to the rear'
    return 'to the left' if bearing > 0 else 'to the right'
