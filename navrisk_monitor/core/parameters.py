"""The monitor's parameters. The node, `-p`, config/monitor.yaml and the docs follow from here."""

import dataclasses
import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from navrisk_monitor.core.geometry.brakes import Brakes
from navrisk_monitor.core.geometry.footprint import parse_polygon
from navrisk_monitor.core.geometry.heights import HeightBand
from navrisk_monitor.core.geometry.zones import Zones
from navrisk_monitor.core.samples import Mount
from navrisk_monitor.errors import ParameterError

MAX_LIDARS = 8
MAX_RANGERS = 64
MAX_CLOUDS = 8
_MOST_TOPICS = {'scan_topics': MAX_LIDARS, 'range_topics': MAX_RANGERS, 'cloud_topics': MAX_CLOUDS}
_TAKEN_AS_TEXT: dict[str, tuple[type, ...]] = {
    'footprint': (list, tuple),
    'fallback_size': (list, tuple, int, float),
    'robot_id': (int,),
}


class SelfHit(NamedTuple):
    """Returns nearer than `reach`, between two of a lidar's own angles, are the robot itself."""

    start: float
    end: float
    reach: float


def _define(
    default: Any, doc: str, limits: tuple[float, float] | None = None, live: bool = False
) -> Any:
    """`live` parameters may change while the node runs."""
    return field(default=default, metadata={'doc': doc, 'limits': limits, 'live': live})


@dataclass(frozen=True)
class Parameters:
    """Checked when made: lists may come as any sequence, and floats as whole numbers."""

    scan_topics: tuple[str, ...] = _define(('scan',), 'LaserScan topics. Empty for none.')
    range_topics: tuple[str, ...] = _define((), 'Range topics, for sonars.')
    cloud_topics: tuple[str, ...] = _define(
        (), 'PointCloud2 topics, for 3D lidars and depth cameras.'
    )
    min_obstacle_height: float = _define(
        0.05,
        'Points of a cloud or a tilted lidar that are lower, in m above the base frame, are floor.',
        (-5.0, 5.0),
    )
    max_obstacle_height: float = _define(
        1.8,
        "Points that are higher pass over the robot. Set it to the robot's height.",
        (-5.0, 50.0),
    )
    odom_topic: str = _define('odom', 'Odometry topic. Without it, odometry is read from tf.')
    cmd_vel_topic: str = _define(
        'cmd_vel', 'The Twist or TwistStamped that the base receives. Empty for none.'
    )
    plan_topics: tuple[str, ...] = _define(
        (
            'transformed_global_plan',
            'controller_server/transformed_global_plan',
            'received_global_plan',
            'plan',
        ),
        'Path topics that may carry the plan. A local one is preferred. Empty for none.',
    )
    footprint_topic: str = _define(
        'local_costmap/published_footprint',
        "Nav2's footprint, used when neither robot_radius nor footprint is set.",
    )
    base_frame: str = _define('base_link', 'The frame that the footprint is given in.')
    odom_frame: str = _define('odom', 'The odometry frame, for odometry that comes only on tf.')
    map_frame: str = _define('map', 'The frame that zones and places are given in.')
    robot_radius: float = _define(
        0.0, 'Radius of a round robot in m. 0 is unset.', (0.0, 5.0), True
    )
    footprint: str = _define(
        '',
        'Polygon in m, as in Nav2: "[[x, y], [x, y], ...]". It overrides robot_radius.',
        live=True,
    )
    fallback_size: str = _define(
        '',
        'A radius or a polygon that holds until Nav2 publishes its footprint. '
        "Nav2's own parameter file sets it.",
    )
    max_deceleration: float = _define(
        1.5, 'How hard the robot can brake, in m/s^2.', (0.05, 20.0), live=True
    )
    reaction_time: float = _define(
        0.3, 'Seconds from an alert until the robot starts to brake.', (0.0, 5.0), live=True
    )
    blind_sectors: tuple[float, ...] = _define(
        (),
        'Directions in which the sensors see nothing, as [from, to, from, to, ...] in rad, '
        'counter-clockwise in the base frame.',
        (-2 * math.pi - 0.01, 2 * math.pi + 0.01),
    )
    sensor_mounts: tuple[str, ...] = _define(
        (),
        'Mountings that take the place of tf, each "FRAME X Y YAW" in m and rad, '
        'followed by "upside_down" where it is; or "FRAME X Y Z ROLL PITCH YAW".',
    )
    self_hits: tuple[str, ...] = _define(
        (),
        'Where a lidar sees the robot itself, each "TOPIC FROM TO REACH": '
        "the scan's own angles in rad, and the range in m up to which returns are ignored.",
    )
    sensor_timeout: float = _define(
        0.8, 'Seconds of silence after which a range sensor counts as dead.', (0.05, 10.0)
    )
    odom_timeout: float = _define(
        0.8, 'Seconds of silence after which odometry counts as dead.', (0.05, 10.0)
    )
    model: str = _define('', 'Path of an ONNX model. Empty for the shipped one.')
    warn_threshold: float = _define(
        0.0, "The model's score at which WARN starts. 0 takes the model's own.", (0.0, 0.99), True
    )
    error_threshold: float = _define(
        0.0,
        "The probability of a collision within 1 s at which ERROR starts. 0 takes the model's own.",
        (0.0, 0.99),
        True,
    )
    mover_time: float = _define(
        1.25,
        "Seconds before they meet from which a mover's steady course is a WARN. 0 for never.",
        (0.0, 2.5),
        True,
    )
    least_clearance: float = _define(
        0.025,
        'Closing in to less than this many m, at any speed, is a WARN. 0 for never.',
        (0.0, 0.075),
        True,
    )
    deviation_distance: float = _define(
        1.0,
        'How far in m from its plan the robot may be heading before that is a WARN. 0 for never.',
        (0.0, 10.0),
        True,
    )
    hold_time: float = _define(
        0.45, 'Seconds for which a risk is held, so that levels do not flicker.', (0.0, 10.0), True
    )
    pause_time: float = _define(
        30.0, 'Seconds for which navrisk/pause silences the alarms.', (1.0, 300.0), True
    )
    zones: tuple[str, ...] = _define(
        (),
        'Polygons in the map frame where slow close approaches raise no alarm, each '
        '"NAME [[x, y], [x, y], ...]" in m.',
        live=True,
    )
    zone_speed: float = _define(
        0.25, 'The m/s up to which an approach in a zone is slow.', (0.01, 0.5), True
    )
    localisation_timeout: float = _define(
        2.0,
        'Seconds with no new transform from map_frame after which the zones lapse.',
        (0.1, 60.0),
        True,
    )
    incident_folder: str = _define(
        '', 'Where the black box saves each incident, as a rosbag2 folder. Empty for no black box.'
    )
    incident_disk_limit: float = _define(
        1000.0, 'MB that its incidents may take, beyond which the oldest go.', (1.0, 1e7)
    )
    bumper_topic: str = _define(
        '', 'The bumper, whose presses are contacts and incidents. Empty to find it by its name.'
    )
    speed_limit_topic: str = _define(
        '', "Nav2's SpeedLimit topic, usually speed_limit. Empty to leave the speed alone."
    )
    other_speed_limit_topic: str = _define(
        'navrisk/other_speed_limit', 'Limits that are to be kept, such as those of speed zones.'
    )
    max_speed: float = _define(
        0.0,
        "The controller's top speed in m/s, to convert others' limits. 0 is unset.",
        (0.0, 20.0),
    )
    slowest_percent: float = _define(
        25.0, 'The lowest speed limit, which holds on ERROR and STALE.', (1.0, 100.0), True
    )
    upstream_cmd_vel_topic: str = _define(
        '',
        "The stack's command, which turns the guard on. Empty to leave the command alone.",
    )
    guarded_cmd_vel_topic: str = _define(
        '',
        'Where the guard passes that command on, slowed or stopped, for the base to obey. '
        "Empty to stop the robot through twist_mux's lock instead.",
    )
    blind_speed: float = _define(
        0.0,
        'The m/s at which the guard lets the robot cross ground that no sensor has seen.',
        (0.0, 0.5),
        True,
    )
    robot_id: str = _define('', "The alert's hardware_id. Empty for the namespace or host name.")

    def __post_init__(self) -> None:
        for definition in fields(self):
            value = _coerce(definition, getattr(self, definition.name))
            object.__setattr__(self, definition.name, value)
        self._check_sensors()
        if len(self.blind_sectors) % 2:
            raise ParameterError('blind_sectors needs pairs of angles: [from, to, from, to, ...].')
        if self.min_obstacle_height >= self.max_obstacle_height:
            raise ParameterError('min_obstacle_height must lie below max_obstacle_height, in m.')
        if 0 < self.robot_radius < 0.01:
            raise ParameterError('robot_radius is under 0.01. Give it in metres.')
        self._check_wiring()
        parse_polygon(self.footprint)
        self.fallback()
        self.mounts()
        Zones(self.zones)
        self.self_hits_of('')

    def updated(self, values: Mapping[str, Any]) -> 'Parameters':
        """These parameters with `values` set. An unknown name is refused with its nearest match."""
        names = [definition.name for definition in fields(self)]
        for name in values:
            if name not in names:
                nearest = difflib.get_close_matches(str(name), names, 1, 0.0)[0]
                raise ParameterError(f"There is no parameter '{name}'. Did you mean '{nearest}'?")
        return dataclasses.replace(self, **values)

    def mounts(self) -> dict[str, Mount]:
        """`sensor_mounts` by frame."""
        mounts = {}
        for entry in self.sensor_mounts:
            text = entry.removesuffix(' upside_down')
            frame, numbers = _split_entry('sensor_mounts', text, 'laser 0.1 0.0 3.14', (6, 3))
            if len(numbers) == 3:
                mounts[frame] = Mount(numbers[0], numbers[1], numbers[2], text != entry)
            else:
                numbers[3] += math.pi * (text != entry)
                mounts[frame] = Mount.at(*numbers)
        return mounts

    def height_band(self) -> HeightBand:
        """The heights that hold obstacles."""
        return HeightBand(self.min_obstacle_height, self.max_obstacle_height)

    def brakes(self) -> Brakes:
        """As `reaction_time` and `max_deceleration` give them."""
        return Brakes(self.reaction_time, self.max_deceleration)

    def fallback(self) -> tuple[str, float]:
        """`fallback_size` as a polygon and a radius, of which one at most is set."""
        size = self.fallback_size
        if size.startswith(('[', '(')):
            parse_polygon(size)
            return size, 0.0
        return '', _number('fallback_size', size, (0.01, 5.0)) if size else 0.0

    def gives_size(self) -> bool:
        """Whether `robot_radius` or `footprint` is set."""
        return bool(self.robot_radius or self.footprint.strip('[]() '))

    def self_hits_of(self, topic: str) -> list[SelfHit]:
        """The `self_hits` of one scan topic."""
        entries = [_split_entry('self_hits', x, 'scan 2.0 2.2 0.25') for x in self.self_hits]
        return [SelfHit(*numbers) for name, numbers in entries if name == topic.lstrip('/')]

    def _check_wiring(self) -> None:
        upstream = self.upstream_cmd_vel_topic.lstrip('/')
        guarded = self.guarded_cmd_vel_topic.lstrip('/')
        if guarded and not upstream:
            raise ParameterError(
                "guarded_cmd_vel_topic needs upstream_cmd_vel_topic. Name the stack's command."
            )
        if upstream and upstream == guarded:
            raise ParameterError(
                "upstream_cmd_vel_topic is the same as guarded_cmd_vel_topic. Name the stack's "
                "command as the first, and the base's as the second."
            )
        if upstream and not guarded and upstream == self.cmd_vel_topic.lstrip('/'):
            raise ParameterError(
                'upstream_cmd_vel_topic is the same as cmd_vel_topic. Set guarded_cmd_vel_topic to '
                "what the base obeys, or name twist_mux's input as the first."
            )

    def _check_sensors(self) -> None:
        topics = [
            topic.lstrip('/') for topic in self.scan_topics + self.range_topics + self.cloud_topics
        ]
        if not topics:
            raise ParameterError(
                'There is no sensor. Set scan_topics, range_topics or cloud_topics.'
            )
        for name, limit in _MOST_TOPICS.items():
            if len(getattr(self, name)) > limit:
                raise ParameterError(f'{name} has over {limit} topics, the limit. Name fewer.')
        for topic in topics:
            if topics.count(topic) > 1:
                raise ParameterError(f"The sensor topic '{topic}' is named twice. Name it once.")
        if not self.base_frame:
            raise ParameterError('base_frame is empty. Name the robot\'s frame, as "base_link".')


def _coerce(definition: 'dataclasses.Field[Any]', value: Any) -> Any:
    name, default, limits = definition.name, definition.default, definition.metadata['limits']
    if isinstance(default, tuple):
        items = value if isinstance(value, list | tuple) else [value]
        items = [item for item in items if item is not None and item != '']
        if name == 'zones':
            items = list(map(_zone_as_text, items))
        return tuple(_number(name, x, limits) if limits else _text(name, x) for x in items)
    if value is None:
        return default
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise ParameterError(f'{name} must be true or false, not {value!r}.')
        return value
    if isinstance(default, float):
        return _number(name, value, limits)
    if isinstance(value, _TAKEN_AS_TEXT.get(name, ())):
        return str(value)
    return _text(name, value)


def _zone_as_text(entry: Any) -> Any:
    """Without quotes, YAML reads a polygon as a list, and one with a name as a mapping."""
    if isinstance(entry, dict) and len(entry) == 1:
        return ' '.join(map(str, *entry.items()))
    return str(entry) if isinstance(entry, list | tuple) else entry


def _number(name: str, value: Any, limits: tuple[float, float]) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not limits[0] <= number <= limits[1]:
        raise ParameterError(
            f'{name} must be a number from {limits[0]:.3g} to {limits[1]:.3g} in SI units '
            f'(m, s, rad), not {value!r}.'
        )
    return number


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise ParameterError(f'{name} takes text, not {value!r}. Put it in quotes.')
    return value.strip()


def _split_entry(
    name: str, entry: str, example: str, counts: tuple[int, ...] = (3,)
) -> tuple[str, list[float]]:
    """A name, and one of those counts of numbers after it."""
    for count in counts:
        subject, *words = entry.rsplit(maxsplit=count)
        try:
            numbers = [float(word) for word in words]
        except ValueError:
            continue
        extra = re.search(r'\s[-+]?\d*\.\d+$', subject)
        if len(numbers) == count and all(abs(number) <= 10 for number in numbers) and not extra:
            return subject.lstrip('/'), numbers
    amount = ' or '.join(map(str, sorted(counts)))
    raise ParameterError(
        f'{name} has "{entry}". Write a name and {amount} numbers in m and rad, as "{example}".'
    )
