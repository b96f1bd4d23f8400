"""From a bag and the user's parameters to all the parameters that the monitor needs for it."""

import json
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from navrisk_monitor.bags.bag import Bag, open_bag
from navrisk_monitor.bags.decoding import CLOUD, SCAN, decoder_of
from navrisk_monitor.bags.storage.records import BagError
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.perception.beams import MAX_BEAMS
from navrisk_monitor.core.perception.cloud import flaw_of
from navrisk_monitor.core.perception.surroundings import SIZE_NOTE
from navrisk_monitor.core.samples import Mount, Outline, Sample
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.parameter_file import PARAMETER_FILE, partial_parameters, read_parameter_file
from navrisk_monitor.replay.playing.player import Player, Result
from navrisk_monitor.replay.setup.keyframes import keyframes, scan_pairs
from navrisk_monitor.replay.setup.overlay import LEAST_PAIRS, Overlay
from navrisk_monitor.replay.setup.selection import select
from navrisk_monitor.sensing.kinds import BY_TYPE, KINDS
from navrisk_monitor.sensing.mounting import Mountings
from navrisk_monitor.sensing.transforms import Transforms, frame_name

MAX_MESSAGE_RATE = 2000.0  # Hz on one sensor's topic
LONGEST_SENSOR_GAP = 5.0  # s between a sensor's messages, as a rule
LONGEST_ODOMETRY_GAP = 1.9  # s
_SIZES = ('robot_radius', 'footprint')


class Setup:
    """A bag's inputs and parameters, or a BagError. `notes` tell the user what was assumed."""

    def __init__(self, bag: Bag, given: Mapping[str, Any], namespace: str | None = None) -> None:
        self.bag = bag
        self.notes: list[str] = []
        self.given = self._with_own_file(given, namespace)
        self._first_outline: Outline | None = None
        self.found: dict[str, Any] = {}  # the parameters that were taken from the bag
        self.mounts: dict[str, tuple[Mount, str]] = {}  # by topic, with where each came from
        self.parameters = partial_parameters(self.given)
        self.model = Model(self.parameters.model)
        self.inputs = select(bag.topics, self.parameters, self.given, namespace)
        self.notes += self.inputs.notes
        self.transforms = Transforms()
        for transform in self._transforms(self.inputs.tf + self.inputs.tf_static):
            self.transforms.add(transform)
        self._find_frames()
        self._check_limits()
        self._name_topics()
        self._find_timeouts()
        self._place_sensors()
        self._name_topics()  # again, as a sensor with no mounting has been dropped
        self._find_size()

    @property
    def robot(self) -> str:
        """Its `robot_id`, or else its namespace, or else the folder that the bag lies in."""
        folder = self.bag.path.absolute().parent
        if self.bag.path.is_file() and (folder / 'metadata.yaml').exists():
            folder = folder.parent
        return self.parameters.robot_id or self.inputs.namespace.strip('/') or folder.resolve().name

    def player(self, take: Callable[[Sample], Result | None]) -> Player[Result]:
        """A fresh run through the bag. It knows the size ahead, as a running node does."""
        if self._first_outline:
            take(self._first_outline._replace(time=0.0))
        return Player(self.bag, self.inputs, self.parameters, take)

    def outlines(self) -> Iterator[Outline]:
        """The size that Nav2 publishes, and each change of it."""
        if topic := self.inputs.footprint:
            samples: deque[Sample] = deque(maxlen=1)
            decode = decoder_of(topic.channel)
            player: Player[None] = Player(self.bag, self.inputs, self.parameters, samples.append)
            for now, data in player.along_the_drive(topic):
                if message := decode(data):
                    player.adapter.on_footprint(message, now)
                if samples and isinstance(outline := samples.pop(), Outline):
                    yield outline

    def overlay(self, topic: Topic) -> Overlay | None:
        """The evidence for a lidar's mounting, if the robot drives far enough to give any."""
        pairs = scan_pairs(keyframes(self.player, topic))
        return Overlay(pairs) if len(pairs) >= LEAST_PAIRS else None

    def set_mount(self, topic: Topic, mount: Mount) -> str:
        """Add a fitted mounting to `sensor_mounts`, and return its entry."""
        numbers = ' '.join(f'{round(x, 3) + 0.0:g}' for x in mount[:3])
        entry = f'{topic.frame or "/"} {numbers}{" upside_down" * mount.upside_down}'
        self.extend('sensor_mounts', entry)
        self.mounts[topic.name] = mount, 'fitted'
        return entry

    def published_size(self) -> dict[str, Any]:
        """The size that Nav2 publishes first, as parameters; none where the user gives one."""
        outline = self._first_outline
        if outline is None:
            return {}
        if outline.radius:
            return {'robot_radius': round(outline.radius, 3)}
        corners = [[x.real, x.imag] for x in outline.corners.round(3).tolist()]
        return {'footprint': json.dumps(corners)}

    def extend(self, name: str, *entries: str) -> None:
        """Add entries to a list, beside those that the user gave."""
        self.set({name: (*getattr(self.parameters, name), *entries)})

    def _offer(self, **values: Any) -> None:
        self.set({name: value for name, value in values.items() if name not in self.given})

    def set(self, values: dict[str, Any]) -> None:
        """Take parameters from the bag."""
        self.found |= values
        self.parameters = self.parameters.updated(values)

    def _with_own_file(self, given: Mapping[str, Any], namespace: str | None) -> dict[str, Any]:
        path = Path(self.bag.path, PARAMETER_FILE)
        if not path.is_file():
            return dict(given)
        self.notes.append(f"Parameters come from the bag's own {PARAMETER_FILE}, unless given.")
        own = read_parameter_file(path, namespace)
        if any(given.get(name) for name in _SIZES):
            own = {name: value for name, value in own.items() if name not in _SIZES}
        return own | dict(given)

    @staticmethod
    def _transforms(topics: list[Topic]) -> Iterator[Any]:
        return (x for topic in topics for _, tf in topic.examples for x in tf.transforms)

    def _find_frames(self) -> None:
        if odometry := self.inputs.odometry:
            parent, child = odometry.frame, frame_name(odometry.examples[-1][1].child_frame_id)
        else:
            parent, child = self._odometry_on_tf()
        self._odometry_child = child
        link = f'{child.rpartition("/")[0]}/base_link'.lstrip('/')
        base = link if not child or self.transforms.between(child, link) is not None else child
        self._offer(base_frame=base, odom_frame=parent or self.parameters.odom_frame)
        above = self.transforms.parents(frame_name(self.parameters.odom_frame))
        if maps := [x for x in above if x.rpartition('/')[2] == 'map']:
            self._offer(map_frame=maps[0])

    def _odometry_on_tf(self) -> tuple[str, str]:
        """The link from an odometry frame towards the sensors."""
        sensors = self.inputs.sensors.values()
        starts = [self.transforms.resolve(x.frame) for x in sensors]
        ours = [frame for x in starts for frame in self.transforms.parents(x)]
        links = {
            (frame_name(x.header.frame_id), frame_name(x.child_frame_id))
            for x in self._transforms(self.inputs.tf)
        }
        wanted = frame_name(self.parameters.odom_frame)
        links = {
            (parent, child)
            for parent, child in links
            if parent == wanted or ('odom_frame' not in self.given and 'odom' in parent)
        }
        if not links:
            topic = self.parameters.odom_topic
            others = [name for name, why in self.inputs.unused.items() if 'odom_topic' in why]
            remedy = 'Record the odometry too, or set odom_frame if tf has it by another name.'
            if others:
                remedy = f'Set odom_topic to {" or ".join(others)}.'
            cause = f"no Odometry on '{topic}', and no '{wanted}' frame on tf"
            raise BagError(f'It has no odometry: {cause}. {remedy}')
        return min(links, key=lambda x: (x[1] not in ours, 'base' not in x[1], x))

    def _check_limits(self) -> None:
        for topic in self.inputs.sensors.values():
            if topic.count > MAX_MESSAGE_RATE and topic.rate > MAX_MESSAGE_RATE:
                raise BagError(
                    f'{topic.name} comes at {topic.rate:.0f} Hz, and the limit is '
                    f'{MAX_MESSAGE_RATE:.0f} Hz. Throttle it, or record it in real time.'
                )
        for topic in self.inputs.of_type(SCAN).values():
            if (beams := min(len(scan.ranges) for _, scan in topic.examples)) > MAX_BEAMS:
                raise BagError(
                    f'{topic.name} has {beams} beams, and the limit is {MAX_BEAMS}. '
                    'Lower the resolution, or set scan_topics to a thinned copy.'
                )
        for topic in self.inputs.of_type(CLOUD).values():
            if flaw := flaw_of(min(x.width * x.height for _, x in topic.examples)):
                raise BagError(f'{topic.name} has {flaw}, or leave it out of cloud_topics.')
        quickest = min(self.inputs.sensors.values(), key=lambda topic: topic.usual_gap)
        for slow, limit in (
            (quickest, LONGEST_SENSOR_GAP),
            (self.inputs.odometry, LONGEST_ODOMETRY_GAP),
        ):
            if slow and slow.usual_gap > limit:
                raise BagError(
                    f'{slow.name} comes every {slow.usual_gap:.1f} s, and the limit is '
                    f'{limit:g} s. Record it at its full rate.'
                )

    def _name_topics(self) -> None:
        inputs = self.inputs
        self._offer(**{kind.parameter: tuple(inputs.of_type(kind.type)) for kind in KINDS})
        singles = {
            'odom_topic': inputs.odometry,
            'cmd_vel_topic': inputs.command,
            'footprint_topic': inputs.footprint,
        }
        self._offer(**{name: inputs.relative(topic) for name, topic in singles.items() if topic})
        if inputs.plans:
            self._offer(plan_topics=tuple(map(inputs.relative, inputs.plans)))

    def _find_timeouts(self) -> None:
        sensors = [x for x in self.inputs.sensors.values() if x.usual_gap <= LONGEST_SENSOR_GAP]
        slowest = max(sensors, key=lambda topic: topic.usual_gap)
        for name, topic in (('sensor_timeout', slowest), ('odom_timeout', self.inputs.odometry)):
            timeout = getattr(self.parameters, name)
            if topic and name not in self.given and 1.5 * topic.usual_gap > timeout:
                longer = math.ceil(20 * topic.usual_gap) / 10
                self._offer(**{name: longer})
                self.notes.append(
                    f'{topic.name} comes only every {topic.usual_gap:.1f} s, '
                    f'so {name} is {longer:g} s.'
                )

    def _place_sensors(self) -> None:
        unplaced = {}
        for name, topic in self.inputs.sensors.items():
            if why := self._place(topic):
                unplaced[name] = why
        if len(unplaced) == len(self.inputs.sensors):
            name, why = next(iter(unplaced.items()))
            topic = self.inputs.sensors[name]
            form = 'X Y Z ROLL PITCH YAW' if topic.type == CLOUD else 'X Y YAW'
            raise BagError(
                f'The mounting of {topic.name} is unknown: {why}. Set it in m and rad, as '
                f'-p sensor_mounts:="[\'{topic.frame or "/"} {form}\']", or record tf_static.'
            )
        for name, why in unplaced.items():
            topic = self.inputs.sensors.pop(name)
            self.inputs.unused[topic.name] = f'{why}: to use it, set sensor_mounts'

    def _place(self, topic: Topic) -> str:
        """Find the sensor's mounting, or say why there is none."""
        mountings = Mountings(self.parameters, self.transforms)
        mountings.odom_child, frames = self._odometry_child, topic.frames
        places = {frame: mountings.place(frame, BY_TYPE[topic.type]) for frame in frames}
        for frame, (mount, source, _) in places.items():
            if mount:
                name = topic.name if len(frames) == 1 else f'{topic.name} ({frame})'
                self.mounts[name] = mount, source
        if any(place.mount for place in places.values()):
            return ''
        _, missing, linked = places[topic.frame]
        if linked or topic.type != SCAN or len(frames) > 1:
            return missing
        overlay = self.overlay(topic)
        if overlay is None:
            return f'{missing}, and the robot drives too little among obstacles to fit it'
        if not (fit := overlay.fit()):
            return (
                f'{missing}, and the overlay of its scans under the odometry fits no one mounting'
            )
        doubt = '' if fit.side_is_known else ' The drive does not show which side is up.'
        self.notes.append(
            f'tf does not place {topic.name}, so its mounting was fitted from scans and odometry: '
            f"{describe(fit.mount)} (sensor_mounts: ['{self.set_mount(topic, fit.mount)}']).{doubt}"
        )
        return ''

    def _find_size(self) -> None:
        if self.parameters.gives_size():
            return
        topic = self.inputs.footprint
        self._first_outline = next(self.outlines(), None)
        found = topic and self._first_outline and f"The robot's size comes from {topic.name}."
        if found or not self.parameters.fallback_size:
            self.notes.append(found or SIZE_NOTE)


def describe(mount: Mount, with_height: bool = False) -> str:
    """A mounting for a person."""
    x, y, yaw = (round(v, n) + 0.0 for v, n in zip(mount[:3], (2, 2, 6), strict=True))
    degrees = round(math.degrees(yaw))
    side = 'upside down' if mount.upside_down else 'upright'
    text = f'x {x:.2f} m, y {y:.2f} m, yaw {180 if degrees == -180 else degrees} deg, {side}'
    pitch, roll = (round(math.degrees(angle)) for angle in (mount.pitch, mount.roll))
    if pitch or roll or with_height:
        text += f', z {round(mount.z, 2) + 0.0:.2f} m, pitch {pitch} deg, roll {roll} deg'
    return text


@contextmanager
def opened(path: Path, given: Mapping[str, Any], namespace: str | None) -> Iterator[Setup]:
    """The set-up of one bag among several. A fault within the block is raised with its path."""
    try:
        with open_bag(path) as bag:
            yield Setup(bag, given, namespace)
    except NavriskError as error:
        raise NavriskError(f'{path}: {error}') from None
