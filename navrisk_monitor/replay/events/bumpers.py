"""Finds a bag's bumper, and the times at which it is pressed. ROS has no standard message."""

from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.bags.storage.records import BagError
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.replay.setup.selection import find_topic
from navrisk_monitor.replay.setup.setup import Setup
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


def find_bumpers(setup: Setup, name: str | None) -> list[Topic]:
    """The topic of that name; none for ''; for None, the parameter's, or all that look like one."""
    topics, inputs = setup.bag.topics, setup.inputs
    wanted = setup.parameters.bumper_topic if name is None else name
    if wanted and (topic := find_topic(topics, wanted, inputs.namespace)):
        return [topic]
    if name:
        raise BagError(f"It has no messages on '{name}'. Change --bumper-topic, or leave it out.")
    ours = (x for x in topics if inputs.owns(x) and not x.sampled)
    return [] if name == '' else [x for x in ours if is_bumper(inputs.relative(x), x.type)]
