"""Finds a bag's bumper, and the times at which it is pressed. ROS has no standard message."""

from collections.abc import Sequence

from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.bags.storage.records import BagError
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.replay.setup.selection import Inputs, find_topic
from navrisk_monitor.sensing.bumpers import HAZARDS, Switch, is_bumper, is_pressed

_LINES = '=' * 80
# For bags of Humble and before, which have no definitions.
_DEFINITIONS = {
    HAZARDS: 'std_msgs/Header header\nirobot_create_msgs/HazardDetection[] detections\n'
    f'{_LINES}\nMSG: irobot_create_msgs/HazardDetection\nstd_msgs/Header header\nuint8 type',
    'kobuki_ros_interfaces/msg/BumperEvent': 'uint8 bumper\nuint8 state',
}
_CDR_PREFIX = 4  # bytes
_MOST_SWITCHES = 8


class Bumper:
    """Adds the times of one topic's presses to `presses`."""

    def __init__(self, topic: Topic, presses: list[float]) -> None:
        self.topic = topic
        self._presses = presses
        self.understood = False
        channel = topic.channel
        definition = channel.definition or _DEFINITIONS.get(channel.type, '')
        self._decode = decoder_of(channel._replace(definition=definition))
        self._switch = Switch()

    def listen(self, data: bytes, now: float) -> None:
        """Take one message."""
        message = self._decode(data)
        if message is not None:
            pressed = is_pressed(self.topic.type, vars(message))
        elif len(data) <= _CDR_PREFIX + _MOST_SWITCHES:
            pressed = any(data[_CDR_PREFIX:])  # so short a message is a row of switches
        else:
            pressed = None
        self.understood |= pressed is not None
        if self._switch.is_new_press(bool(pressed), now):
            self._presses.append(now)


def find_bumpers(topics: Sequence[Topic], inputs: Inputs, name: str | None) -> list[Topic]:
    """The bumper of that name, none for '', or for None the robot's topics that look like one."""
    if name == '':
        return []
    if name is not None:
        if topic := find_topic(topics, name, inputs.namespace):
            return [topic]
        raise BagError(f"It has no messages on '{name}'. Change --bumper-topic, or leave it out.")
    return [
        topic
        for topic in topics
        if is_bumper(inputs.relative(topic), topic.type)
        and not topic.sampled
        and inputs.owns(topic)
    ]
