"""Tells a bumper by its name, and a press by its fields. ROS has no standard message."""

import array
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

HAZARDS = 'irobot_create_msgs/msg/HazardDetectionVector'
_NAMES = re.compile('bump|hazard_detection$|(^|/)(contacts?|collisions?)$', re.IGNORECASE)
_NOT_A_SWITCH = re.compile('light|cloud|scan|range|marker|vel|config|param', re.IGNORECASE)
_HAZARD_BUMP = 1
_RELEASED = 1.0  # s; some bumpers speak only while they are pressed


def is_bumper(relative_name: str, type_name: str) -> bool:
    """Whether a topic looks like one."""
    other = _NOT_A_SWITCH.search(f'{relative_name} {type_name}')
    return bool(_NAMES.search(relative_name) and not other)


def is_pressed(type_name: str, fields: Mapping[str, Any]) -> bool | None:
    """Whether a bumper's message says that it is pressed; None if it does not tell."""
    if type_name == HAZARDS:
        return any(hazard.type == _HAZARD_BUMP for hazard in fields['detections'])
    if type_name == 'std_msgs/msg/Empty':
        return True
    for name in ('states', 'contacts'):  # Gazebo lists what touches
        if isinstance(fields.get(name), list):
            return bool(fields[name])
    switches = {
        name: list(value) if isinstance(value, bytes) else value
        for name, value in fields.items()
        if isinstance(value, int | float | bytes | np.ndarray | array.array) and name[0].islower()
    }
    # Kobuki's `state` belongs to the switch that `bumper` names, and Create's lights are no touch.
    for pattern in ('^state$', 'pressed', 'bump', ''):
        if values := [value for name, value in switches.items() if re.search(pattern, name)]:
            return any(np.any(value) for value in values)
    return None


class Switch:
    """One bumper topic's state."""

    def __init__(self) -> None:
        self._pressed_at = -math.inf

    def is_new_press(self, pressed: bool, now: float) -> bool:
        """Take what its next message says."""
        new = pressed and not 0 <= now - self._pressed_at <= _RELEASED
        self._pressed_at = now if pressed else -math.inf
        return new
