"""Finds a bag's bumper, and the times at which it is pressed. ROS has no standard message."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.bags.storage.records import BagError
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.replay.setup.selection import Inputs, find_topic

_NAMES = re.compile('bump|hazard_detection$|(^|/)(contacts?|collisions?)$', re.IGNORECASE)
_NOT_A_SWITCH = re.compile('light|cloud|scan|range|marker|vel|config|param', re.IGNORECASE)
_HAZARDS = 'irobot_create_msgs/msg/HazardDetectionVector'
_HAZARD_BUMP = 1
_LINES = '=' * 80
# For bags of Humble and before, which have no definitions.
_DEFINITIONS = {
    _HAZARDS: 'std_msgs/Header header\nirobot_create_msgs/HazardDetection[] detections\n'
    f'{_LINES}\nMSG: irobot_create_msgs/HazardDetection\nstd_msgs/Header header\nuint8 type',
    'kobuki_ros_interfaces/msg/BumperEvent': 'uint8 bumper\nuint8 state',
}
_CDR_PREFIX = 4  # bytes
_MOST_SWITCHES = 8
_RELEASED = 1.0  # s; some bumpers speak only while they are pressed


class Bumper:
    """Adds the times of one topic's presses to `presses`."""

    def __init__(self, topic: Topic, presses: list[float]) -> None:
        self.topic = topic
        self._presses = presses
        self.understood = False
        channel = topic.channel
        definition = channel.definition or _DEFINITIONS.get(channel.type, '')
        self._decode = decoder_of(channel._replace(definition=definition))
        self._pressed_at = -np.inf

    def listen(self, data: bytes, now: float) -> None:
        """Take one message."""
        message = self._decode(data)
        if message is not None:
            pressed = _is_pressed(message)
        elif len(data) <= _CDR_PREFIX + _MOST_SWITCHES:
            pressed = any(data[_CDR_PREFIX:])  # so short a message is a row of switches
        else:
            pressed = None
        self.understood |= pressed is not None
        if pressed and now - self._pressed_at > _RELEASED:
            self._presses.append(now)
        self._pressed_at = now if pressed else -np.inf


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
        if _NAMES.search(topic.name)
        and not (topic.sampled or _NOT_A_SWITCH.search(f'{inputs.relative(topic)} {topic.type}'))
        and inputs.owns(topic)
    ]


def _is_pressed(message: Any) -> bool | None:
    """None for a message that does not tell."""
    fields = vars(message)
    if message.__msgtype__ == _HAZARDS:
        return any(hazard.type == _HAZARD_BUMP for hazard in message.detections)
    if message.__msgtype__ == 'std_msgs/msg/Empty':
        return True
    for name in ('states', 'contacts'):  # Gazebo lists what touches
        if isinstance(fields.get(name), list):
            return bool(fields[name])
    switches = {
        name: value
        for name, value in fields.items()
        if isinstance(value, int | float | np.ndarray) and name[0].islower()
    }
    # Kobuki's `state` belongs to the switch that `bumper` names, and Create's lights are no touch.
    for pattern in ('^state$', 'pressed', 'bump', ''):
        if values := [value for name, value in switches.items() if re.search(pattern, name)]:
            return any(np.any(value) for value in values)
    return None
