"""Which of a bag's topics the monitor listens to. What the user names always wins."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navrisk_monitor.bags.decoding import CLOUD, ODOMETRY, PATH, POLYGON, RANGE, SCAN, TF, TWISTS
from navrisk_monitor.bags.storage.records import BagError
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Mount
from navrisk_monitor.replay.report.wording import listed
from navrisk_monitor.sensing.clouds import cloud_of
from navrisk_monitor.sensing.kinds import BY_TYPE, KINDS
from navrisk_monitor.sensing.messages import UnusableMessageError

# Patterns of relative names, the most trusted first.
_ODOMETRIES = ('odom', 'odometry/filtered', '(?!.*(truth|vis|laser)).*odom.*', '.*')
_COMMANDS = (
    'cmd_vel',
    '.*/cmd_vel(_unstamped)?',
    '.*(cmd_vel_(out|smoothed)|/velocity)',
    '.*cmd_vel.*',
)
_PLANS = ('(.*/)?(transformed|received)_global_plan', '.*/global_plan', '(.*/)?plan')
_FOOTPRINTS = tuple(f'.*{x}_costmap/(published_)?footprint' for x in ('local', 'global'))
_MAPS = re.compile('map|voxel|clearing|marker|navrisk')
_DERIVED_CLOUD = 'made from other data: to use it, set cloud_topics'
_MERGED = re.compile('merge|multi|combine|fuse')
_MOST_OF_THE_BAG = 0.8  # a topic lasts if it spans this share of its longest rival


@dataclass
class Inputs:
    """One robot's topics in a bag. Sensors are keyed by their spelling in the parameters."""

    namespace: str
    robots: list[str]  # the namespaces of all the robots in the bag
    sensors: dict[str, Topic] = field(default_factory=dict)
    odometry: Topic | None = None
    command: Topic | None = None
    plans: list[Topic] = field(default_factory=list)
    footprint: Topic | None = None
    tf: list[Topic] = field(default_factory=list)
    tf_static: list[Topic] = field(default_factory=list)
    unused: dict[str, str] = field(default_factory=dict)  # each topic with the reason
    notes: list[str] = field(default_factory=list)

    def relative(self, topic: Topic) -> str:
        """The name by which a node in the namespace finds the topic."""
        return topic.name.removeprefix(f'{self.namespace}/')

    def owns(self, topic: Topic) -> bool:
        """Whether the topic is this robot's."""
        return _robot_of(topic, self.robots) == self.namespace

    def of_type(self, message_type: str) -> dict[str, Topic]:
        """The sensors that send it."""
        return {name: topic for name, topic in self.sensors.items() if topic.type == message_type}

    def roles(self) -> dict[str, list[str]]:
        """The topics in use, by what they give."""
        topics: dict[str, Iterable[Topic | None]] = {
            **{kind.role: self.of_type(kind.type).values() for kind in KINDS},
            'odometry': [self.odometry] if self.odometry else self.tf,
            'command': [self.command],
            'plan': self.plans,
            'footprint': [self.footprint],
        }
        return {role: [x.name for x in found if x] for role, found in topics.items()}


def select(
    topics: Sequence[Topic], parameters: Parameters, given: Collection[str], namespace: str | None
) -> Inputs:
    """Choose one robot's inputs. `given` are the names of the parameters that the user set."""
    return _Selection(topics, parameters, given, namespace).inputs


def find_topic(topics: Iterable[Topic], name: str, namespace: str) -> Topic | None:
    """The topic that a name stands for: as ROS resolves it, or else the only one that ends so."""
    tail = '/' + name.strip('/')
    matches = {topic.name: topic for topic in topics if topic.name.endswith(tail)}
    for full in (name,) if name.startswith('/') else (namespace + tail, tail):
        if full in matches:
            return matches[full]
    within = [topic for topic in matches.values() if topic.name.startswith(f'{namespace}/')]
    return within[0] if len(within) == 1 else None


class _Selection:
    def __init__(
        self,
        topics: Sequence[Topic],
        parameters: Parameters,
        given: Collection[str],
        namespace: str | None,
    ) -> None:
        self._topics, self._parameters, self._given = topics, parameters, given
        self._all = [topic for topic in topics if topic.sampled and topic.examples]
        self._sensors = [topic for topic in self._all if topic.type in BY_TYPE]
        if not self._sensors:
            raise BagError(_no_sensor(topics))
        self._robots = self._find_robots()
        inputs = self.inputs = Inputs(self._choose_namespace(namespace), self._robots)
        self._choose_sensors()
        inputs.odometry = self._one('odom_topic', (ODOMETRY,), _ODOMETRIES, _is_smooth)
        inputs.command = self._one('cmd_vel_topic', TWISTS, _COMMANDS)
        inputs.footprint = self._one('footprint_topic', (POLYGON,), _FOOTPRINTS)
        inputs.plans = self._choose('plan_topics', (PATH,), _PLANS)
        transforms = [topic for topic in self._all if topic.type == TF]
        for name, found in (('tf', inputs.tf), ('tf_static', inputs.tf_static)):
            found.extend(filter(None, [find_topic(transforms, name, inputs.namespace)]))
        self._name_the_rest()

    def _find_robots(self) -> list[str]:
        """The namespaces that have both a sensor and a source of odometry."""
        bases = [topic.name for topic in self._all if topic.type in (ODOMETRY, TF)]
        robots = set()
        for sensor in self._sensors:
            prefix = sensor.name.rpartition('/')[0]
            while prefix and not any(name.startswith(f'{prefix}/') for name in bases):
                prefix = prefix.rpartition('/')[0]
            robots.add(prefix)
        return sorted(robots)

    def _choose_namespace(self, namespace: str | None) -> str:
        if namespace is not None:
            namespace = f'/{namespace.strip("/")}'.rstrip('/')
            if not any(topic.name.startswith(f'{namespace}/') for topic in self._sensors):
                raise BagError(
                    f'It has no sensor in {namespace}, only {_names(self._sensors)}. '
                    'Change --namespace.'
                )
            self._robots.append(namespace)
            return namespace
        for name in self._named_sensors():
            if topic := find_topic(self._sensors, name, ''):
                return _robot_of(topic, self._robots)
        return self._robots[0]

    def _named(self, parameter: str) -> tuple[str, ...]:
        value = getattr(self._parameters, parameter) if parameter in self._given else ()
        return value if isinstance(value, tuple) else (value,) * bool(value)

    def _named_sensors(self) -> list[str]:
        return [name for kind in KINDS for name in self._named(kind.parameter)]

    def _ours(self, types: Collection[str]) -> list[Topic]:
        return [x for x in self._all if x.type in types and self.inputs.owns(x)]

    def _look_up(self, parameter: str, types: Collection[str]) -> dict[str, Topic]:
        """The named topics that the bag has."""
        others = [x for x in self._all if x.type in types and not _robot_of(x, self._robots)]
        found, usual = {}, getattr(self._parameters, parameter) == getattr(Parameters, parameter)
        for name in self._named(parameter):
            absolute = [x for x in self._all if x.type in types and x.name == name]
            pool = absolute or self._ours(types) + others
            if topic := find_topic(pool, name, self.inputs.namespace):
                found[name] = topic
            elif other := find_topic(self._topics, name, self.inputs.namespace):
                self.inputs.notes.append(
                    f"'{name}' in {parameter} is a {other.type}, which cannot be used. "
                    f'Name a topic of {" or ".join(types)}.'
                    if other.type not in types
                    else f"'{name}' in {parameter} is another robot's, or cannot be decoded."
                )
            elif parameter not in ('plan_topics', 'footprint_topic') and not usual:
                self.inputs.notes.append(f"The bag has nothing on '{name}', named in {parameter}.")
        return found

    def _choose_sensors(self) -> None:
        inputs = self.inputs
        named = self._named_sensors()
        open_types = [] if named else [x.type for x in KINDS if x.parameter not in self._given]
        distinct = self._distinct(self._ours(open_types))
        for kind in KINDS:
            inputs.sensors |= self._look_up(kind.parameter, (kind.type,))
            inputs.sensors |= {inputs.relative(x): x for x in distinct if x.type == kind.type}
        if not inputs.sensors:
            raise BagError(
                f'It has no sensor on {", ".join(named) or "the topics left open"}, but has '
                f'{_names(self._sensors)}. Set scan_topics, range_topics or cloud_topics to match.'
            )

    def _distinct(self, sensors: list[Topic]) -> list[Topic]:
        """One topic for each sensor."""
        kept: list[Topic] = []
        derived = [x for x in sensors if x.type == CLOUD and _is_derived(x)]
        if any(topic.type == SCAN for topic in sensors):
            self.inputs.unused |= dict.fromkeys((x.name for x in derived), _DERIVED_CLOUD)
            sensors = [topic for topic in sensors if topic not in derived]
        separate = [topic for topic in sensors if not _MERGED.search(topic.name)]
        prefer = _preference(sensors)
        # A cloud shows more than the scan that was cut from it.
        for topic in sorted(sensors, key=lambda x: (x in derived, x.type != CLOUD, prefer(x))):
            twin = next((other for other in kept if _same_sensor(topic, other)), None)
            parts = {x.frame for x in separate if x.type == topic.type}
            if twin:
                self.inputs.unused[topic.name] = f'the same sensor as {twin.name}'
            elif topic not in separate and len(parts) > 1:
                self.inputs.unused[topic.name] = 'merged from the other sensors'
            else:
                kept.append(topic)
        return sorted(kept, key=lambda topic: topic.name)

    def _choose(
        self,
        parameter: str,
        types: Collection[str],
        patterns: Sequence[str],
        is_fit: Callable[[Topic], bool] = bool,
    ) -> list[Topic]:
        if parameter in self._given:
            return list(self._look_up(parameter, types).values())
        ours = self._ours(types)
        for pool in ([topic for topic in ours if is_fit(topic)], ours):
            for pattern in patterns:
                if found := [x for x in pool if re.fullmatch(pattern, self.inputs.relative(x))]:
                    return sorted(found, key=_preference(found))
        return []

    def _one(self, *arguments: Any) -> Topic | None:
        return next(iter(self._choose(*arguments)), None)

    def _name_the_rest(self) -> None:
        inputs = self.inputs
        used = {name for names in inputs.roles().values() for name in names}
        remedies = {kind.type: kind.parameter for kind in KINDS} | {ODOMETRY: 'odom_topic'}
        remedies |= dict.fromkeys(TWISTS, 'cmd_vel_topic')
        for topic in self._all:
            if topic.type in remedies and topic.name not in used:
                robot = _robot_of(topic, self._robots)
                reason = f'to use it, set {remedies[topic.type]}'
                if robot != inputs.namespace:
                    reason = f"another robot's: to replay it, give --namespace {robot or '/'}"
                inputs.unused.setdefault(topic.name, reason)


def _robot_of(topic: Topic, robots: Sequence[str]) -> str:
    return max((x for x in robots if topic.name.startswith(f'{x}/')), key=len, default='')


def _preference(rivals: Sequence[Topic]) -> Callable[[Topic], tuple[bool, int, str]]:
    """Topics that last, and of those the plainest name: filters and relays add to a name."""
    longest = max((topic.last - topic.first for topic in rivals), default=0)
    return lambda x: (x.last - x.first < _MOST_OF_THE_BAG * longest, len(x.name), x.name)


def _is_smooth(odometry: Topic) -> bool:
    """Poses in the map frame jump at each correction."""
    return odometry.frame.rpartition('/')[2] != 'map'


def _same_sensor(one: Topic, other: Topic) -> bool:
    if one.type != SCAN or other.type != SCAN:
        return set(one.frames) == set(other.frames) and (one.type == RANGE) == (other.type == RANGE)
    if one.frame != other.frame:
        return bool(_fingerprints(one) & _fingerprints(other))
    # Some drivers split one frame's view over two topics.
    (middle, width), (other_middle, other_width) = _view(one), _view(other)
    apart = abs(math.remainder(middle - other_middle, math.tau))
    return apart <= max(width, other_width) / 2


def _is_derived(cloud: Topic) -> bool:
    """Whether it is a map or a projected scan, and no sensor's own."""
    if _MAPS.search(cloud.name):
        return True
    try:
        heights = cloud_of(cloud.examples[-1][1], '', Mount(), 0.0, '').points[:, 2]
    except UnusableMessageError:
        return False
    heights = heights[np.isfinite(heights)]
    return bool(len(heights) and np.ptp(heights) < 1e-3)


def _view(topic: Topic) -> tuple[float, float]:
    scan = topic.examples[-1][1]
    sweep = scan.angle_increment * len(scan.ranges)
    sound = math.isfinite(scan.angle_min + sweep)
    return (scan.angle_min + sweep / 2, abs(sweep)) if sound else (0.0, math.tau)


def _fingerprints(topic: Topic) -> set[bytes]:
    """Scans with enough detail that two sensors would not send the same."""
    scans = (scan.ranges for _, scan in topic.examples)
    return {x.tobytes() for x in scans if len(set(x[x > 0].tolist())) > 0.6 * len(x) > 10}


def _names(topics: Sequence[Topic]) -> str:
    return listed([topic.name for topic in topics], most=8)


def _no_sensor(topics: Sequence[Topic]) -> str:
    if broken := [topic for topic in topics if topic.type in BY_TYPE]:
        return f'The messages on {_names(broken)} cannot be decoded. Record them as CDR or ROS 1.'
    return (
        f'It has no LaserScan, Range or PointCloud2 messages, only {_names(topics)}. '
        "Record the range sensor's topic too."
    )
