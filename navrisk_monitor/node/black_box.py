"""Connects the black box to the node's messages, its verdicts and the bumper."""

import functools
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.typesys import Stores
from sensor_msgs.msg import Range
from std_msgs.msg import Bool

from navrisk_monitor.bags.decoding import INPUT_TYPES
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Command
from navrisk_monitor.core.verdict import Verdict
from navrisk_monitor.incidents.folder import IncidentFolder
from navrisk_monitor.incidents.memory import MOST_BYTES, Memory, Message, Trigger
from navrisk_monitor.incidents.saver import Saver
from navrisk_monitor.incidents.settings import Settings
from navrisk_monitor.incidents.triggers import Triggers
from navrisk_monitor.node.bumpers import Bumpers
from navrisk_monitor.node.clock import Clock
from navrisk_monitor.node.commands import twist_of
from navrisk_monitor.node.inbox import Inbox
from navrisk_monitor.node.status import hardware_id
from navrisk_monitor.sensing.bumpers import Switch

_BUMPER = 'navrisk/bumper'  # in the bag; the bumper's own type may be unknown where that is read
_SWITCH_INTERVAL = 0.0005  # s for which the saver may keep the interpreter from the monitor


class BlackBox:
    """The node's recorder. Make it before anything subscribes, so that it hears all."""

    def __init__(self, node: Node, inbox: Inbox, clock: Clock, monitor: Monitor) -> None:
        parameters = monitor.parameters
        self.saved = 0
        self.warnings: list[str] = []  # until the next incident is saved
        self._node, self._clock = node, clock
        robot = hardware_id(node, parameters.robot_id)
        self._path = Path(parameters.incident_folder).expanduser().absolute()
        limit = round(parameters.incident_disk_limit * 1e6)
        self._memory, self._triggers = Memory(min(MOST_BYTES, limit // 2)), Triggers()
        self._settings = Settings(monitor, robot)
        self._switches: dict[str, Switch] = defaultdict(Switch)
        self._bumpers = Bumpers(node, inbox, parameters.bumper_topic, self._on_bumper)
        # Topics keep the names that the parameters give them, so that those hold for the bag.
        self._name: Callable[[str], str] = functools.cache(
            functools.partial(node.resolve_topic_name, only_expand=True)
        )
        release = Stores.ROS2_JAZZY if hasattr(Range, 'variance') else Stores.ROS2_HUMBLE
        self._saver = Saver(IncidentFolder(self._path, robot, limit), release)
        sys.setswitchinterval(_SWITCH_INTERVAL)
        inbox.tap(lambda kind: _type_name(kind) in INPUT_TYPES, self.keep)

    def facts(self) -> dict[str, str]:
        """Its values for the health status."""
        return {'incident_folder': str(self._path), 'bumper': ', '.join(self._bumpers.topics)}

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Incidents are written only within this, in which the node is to wait."""
        self._saver.idle.set()
        yield
        self._saver.idle.clear()

    def keep(self, topic: str, kind: type, data: bytes) -> None:
        """Take a message that has just come."""
        message = Message(self._clock.now, self._name(topic), _type_name(kind), data)
        if topic.endswith('tf_static'):
            frames = (x.child_frame_id for x in deserialize_message(data, kind).transforms)
            self._memory.latch(frozenset(frames), message)
        elif not self._clock.stopped:
            self._memory.keep(message)

    def keep_command(self, command: Command) -> None:
        """Take what the guard sent to the base, where the monitor goes by that."""
        data = serialize_message(twist_of(command.velocity))
        self.keep(self._settings.follow_guard(), Twist, data)

    def see(self, assessment: Assessment, verdict: Verdict, alert: bytes) -> None:
        """Take a verdict, and the message in which it was published."""
        self.keep('navrisk/alert', DiagnosticArray, alert)
        self._settings.see(assessment)
        if trigger := self._triggers.of(assessment, verdict):
            self.trigger(trigger.reason, trigger.message)

    def trigger(self, reason: str, message: str) -> Path:
        """Open an incident, or join the open one. Returns where it will be."""
        self._finish_if_over()
        opens = self._memory.trigger(Trigger(self._clock.now, reason, message))
        incident = self._memory.open
        assert incident
        if opens:
            incident.files = self._settings.files(self._path / incident.name)
            self._saver.save(incident, whole=False)
        return self._path / incident.name

    def tick(self) -> None:
        """Save an incident whose time is up, and tell what has become of earlier ones."""
        self._bumpers.follow_graph()
        self._finish_if_over()
        self._tell()

    def close(self) -> None:
        """Save the open incident as far as it goes."""
        self._finish()
        self._saver.close()
        self._tell()

    def _on_bumper(self, topic: str, pressed: bool) -> None:
        self.keep(_BUMPER, Bool, serialize_message(Bool(data=pressed)))
        if self._switches[topic].is_new_press(pressed, self._clock.now):
            self.trigger('bumper', f'{topic} was pressed.')

    def _finish_if_over(self) -> None:
        if self._clock.stopped or self._memory.is_over(self._clock.now):
            self._finish()

    def _finish(self) -> None:
        if incident := self._memory.open:
            self._memory.open = None
            self._saver.save(incident, whole=True)

    def _tell(self) -> None:
        while not self._saver.news.empty():
            news = self._saver.news.get()
            self.saved += news.saved
            self.warnings = [news.text] * news.trouble
            if news.trouble:
                self._node.get_logger().error(news.text)
            else:
                self._node.get_logger().info(news.text)


@functools.cache
def _type_name(kind: type) -> str:
    return f'{kind.__module__.partition(".")[0]}/msg/{kind.__name__}'
