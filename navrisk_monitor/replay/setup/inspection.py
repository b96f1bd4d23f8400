"""What `navrisk inspect` finds beyond replay's own set-up, and the parameter file for it."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict

from navrisk_monitor.bags.bag import Bag
from navrisk_monitor.bags.decoding import CLOUD, RANGE, SCAN
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.core.geometry.footprint import CAUTIOUS_RADIUS, Circle, footprint_of
from navrisk_monitor.core.samples import Mount
from navrisk_monitor.parameter_file import format_parameter_file
from navrisk_monitor.replay.report.wording import duration, printable, table
from navrisk_monitor.replay.setup.base import measure_base
from navrisk_monitor.replay.setup.clocks import clock_faults
from navrisk_monitor.replay.setup.keyframes import keyframes
from navrisk_monitor.replay.setup.own_parts import find_self_hits
from navrisk_monitor.replay.setup.setup import Setup, describe

_KEYFRAMES = 400
_LEVEL = math.radians(3)  # of pitch and roll together
# A fit cannot resolve less, and a smaller error hardly matters.
_OTHER_YAW = math.radians(15)
_OTHER_PLACE = 0.2  # m


def topic_lines(bag: Bag, setup: Setup | None) -> Iterator[str]:
    """The topics that the monitor could use, and what becomes of each, if it can be set up."""
    uses = {}
    if setup:
        uses = {name: f'unused ({why})' for name, why in setup.inputs.unused.items()}
        uses |= {topic.name: 'transforms' for topic in setup.inputs.tf + setup.inputs.tf_static}
        uses |= {name: role for role, names in setup.inputs.roles().items() for name in names}
    usable = [topic for topic in bag.topics if topic.sampled]
    rows = [('topic', 'type', 'messages', 'Hz')]
    rows += [(x.name, _type_of(x), str(x.count), f'{x.rate:.1f}') for x in usable]
    labels = ['use' if setup else '', *(uses.get(topic.name, '') for topic in usable)]
    seconds = max(topic.last - bag.start for topic in bag.topics) / 1e9
    yield f'{bag.path}: {duration(seconds)}, {len(usable)} of {len(bag.topics)} topics usable'
    for line, label in zip(table(rows, 2), labels, strict=True):
        yield f'  {line}  {label}'.rstrip()


class Inspection:
    """Checks a bag and adds what it finds to `setup`. `findings` are sentences, by heading."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._comments: dict[str, str] = {}
        inputs, parameters = setup.inputs, setup.parameters
        timeouts = dict.fromkeys(inputs.sensors.values(), parameters.sensor_timeout)
        if inputs.odometry:
            timeouts[inputs.odometry] = parameters.odom_timeout
        self._size_changes = self._find_size()
        faults = list(clock_faults(setup.bag, timeouts))
        if faults:
            faults.append('Only silence, or scans that lag the odometry, make the monitor STALE.')
        self.findings = {
            'Mounting': [self._mounting(name) for name in list(setup.mounts)],
            'Self-hits': [
                self._self_hits(name, topic) for name, topic in inputs.of_type(SCAN).items()
            ],
            'Base': self._base(),
            'Clocks': faults or ['No faults.'],
            'Notes': setup.bag.notes + setup.notes,
        }

    def parameter_file(self) -> str:
        """All that the user gave and the bag showed."""
        setup, comments = self._setup, dict(self._comments)
        names = {*setup.given, *setup.found}
        if not (setup.parameters.gives_size() or self._size_changes or 'fallback_size' in names):
            names.add('robot_radius')
            comments['robot_radius'] = (
                "Set this, in m, or footprint. While it is 0, the size comes from Nav2's\n"
                f'footprint, or else is a cautious {CAUTIOUS_RADIUS} m.'
            )
        if 'sensor_mounts' in setup.found:
            comments['sensor_mounts'] = 'Fitted from scans and odometry. A measured one is better.'
        values = {name: x for name, x in asdict(setup.parameters).items() if name in names}
        title = printable(f'# Made by navrisk inspect from {setup.bag.path.resolve().name}')
        return f'{title}\n{format_parameter_file(values, comments)}'

    def _find_size(self) -> bool:
        """Returns whether Nav2's footprint changes. A parameter would then override it."""
        setup = self._setup
        if setup.parameters.gives_size():
            return False
        outlines = list(itertools.islice(setup.outlines(), 2))
        if len(outlines) == 1:
            setup.set(setup.published_size())
        elif outlines:
            setup.notes.append("The robot's size changes, so the file leaves it to Nav2.")
        return len(outlines) > 1

    def _base(self) -> list[str]:
        """The file gets what the drive shows to be worse than the parameters."""
        setup = self._setup
        if not setup.inputs.command:
            return ['Latency and braking cannot be measured without cmd_vel. Record it too.']
        measured, given = measure_base(setup), setup.parameters.brakes()
        lines = []
        for name, label, unit, value, used, before in zip(
            ('reaction_time', 'max_deceleration'),
            ('Latency', 'Braking'),
            ('s', 'm/s^2'),
            measured[:2],
            measured.applied_to(given),
            given,
            strict=True,
        ):
            if math.isnan(value):
                lines.append(f'{label}: the drive does not show it. Record some abrupt stops.')
                continue
            setup.set({name: used})
            self._comments[name] = f'Measured from cmd_vel and odometry: {value:g} {unit}.'
            verdict = 'The file has it.' if used != before else f'{name} stays {before:g}.'
            lines.append(f'{label}: {value:g} {unit}. {verdict}')
        return lines

    def _mounting(self, name: str) -> str:
        setup, (mount, source) = self._setup, self._setup.mounts[name]
        topic = next(x for x in setup.inputs.sensors.values() if x.name == name.partition(' (')[0])
        shown = mount._replace(upside_down=mount.upside_down and topic.type != RANGE)
        origin = source if source == 'fitted' else f'from {source}'
        text = f'{name}: {describe(shown, topic.type == CLOUD)}, {origin}.'
        return self._checked(text, topic) if _is_level_lidar(topic, setup) else text

    def _checked(self, text: str, topic: Topic) -> str:
        mount, source = self._setup.mounts[topic.name]
        if source == 'fitted':
            return text
        overlay = self._setup.overlay(topic)
        if overlay is None or (fit := overlay.fit()) is None:
            return f'{text} The drive does not allow a check against the odometry.'
        shares = f'{overlay.share(mount):.0%} of points overlay'
        if not (_differ(mount, fit.mount) and overlay.is_better(fit.mount, mount)):
            return f'{text} The scans agree: {shares} under the odometry.'
        text += f' THE SCANS DISAGREE: {shares}, and {fit.overlay:.0%} at {describe(fit.mount)}.'
        if source != 'tf':
            return f'{text} Check sensor_mounts.'
        self._setup.set_mount(topic, fit.mount)
        return f"{text} The file has the fit. Better still, mend the robot's tf."

    def _self_hits(self, name: str, topic: Topic) -> str:
        setup = self._setup
        parameters = setup.parameters
        if parameters.self_hits_of(name):
            return f'{topic.name}: as given in self_hits.'
        if not _is_level_lidar(topic, setup):
            return f'{topic.name}: left to the monitor to learn.'
        given = footprint_of(parameters.footprint, parameters.robot_radius)
        footprint = given or footprint_of(*parameters.fallback()) or Circle(CAUTIOUS_RADIUS)
        frames = list(itertools.islice(keyframes(setup.player, topic), _KEYFRAMES))
        hits = find_self_hits(frames, setup.mounts[topic.name][0], footprint)
        if hits is None:
            return f'{topic.name}: the drive is too short to tell. Record some metres with turns.'
        if not hits:
            return f'{topic.name}: none.'
        setup.extend('self_hits', *(f'{name} {a:g} {b:g} {reach:g}' for a, b, reach in hits))
        self._comments['self_hits'] = 'Returns that kept their range while the robot drove.'
        places = (
            f'{math.degrees(start):.0f} to {math.degrees(end):.0f} deg within {reach:.2f} m'
            for start, end, reach in hits
        )
        return f"{topic.name}: the robot itself, at the scan's {'; '.join(places)}."


def _type_of(topic: Topic) -> str:
    name = topic.type.rpartition('/')[2]
    if topic.type == SCAN and topic.examples:
        beams = sorted(len(scan.ranges) for _, scan in topic.examples)
        return f'{name}, {_span(beams)} beams'
    if topic.type == CLOUD and topic.examples:
        return f'{name}, {_span(sorted(x.width * x.height for _, x in topic.examples))} points'
    return name


def _span(counts: list[int]) -> str:
    return f'{counts[0]}{f" to {counts[-1]}" * (counts[-1] > counts[0])}'


def _is_level_lidar(topic: Topic, setup: Setup) -> bool:
    """Only such a lidar, alone on its topic, shows the same walls from scan to scan."""
    mount = setup.mounts.get(topic.name, (None,))[0]
    return topic.type == SCAN and mount is not None and abs(mount.pitch) + abs(mount.roll) < _LEVEL


def _differ(one: Mount, other: Mount) -> bool:
    return (
        one.upside_down != other.upside_down
        or abs(math.remainder(one.yaw - other.yaw, math.tau)) > _OTHER_YAW
        or math.hypot(one.x - other.x, one.y - other.y) > _OTHER_PLACE
    )
