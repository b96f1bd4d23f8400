"""Events warned, lead times and false alarms. Arrays have one entry a step of the grid."""

from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.scoring.track import steps

LEADS = (0.5, 1.0, 2.0, 3.0)  # s
HEADLINE_LEAD = 1.0  # s
ALARM_UNIT = 2.0  # s; a longer false alarm counts again


class FalseAlarms(NamedTuple):
    """The false alarms in some safe time, as counts that add up over episodes."""

    alarms: int = 0
    alarm_seconds: float = 0.0
    safe_seconds: float = 0.0

    @property
    def per_hour(self) -> float | None:
        """False alarms an hour of safe time, if there is any."""
        return 3600 * self.alarms / self.safe_seconds if self.safe_seconds else None

    @property
    def share(self) -> float | None:
        """The share of safe time under alarm, if there is any."""
        return self.alarm_seconds / self.safe_seconds if self.safe_seconds else None


def warned(alarm: Array, events: Array, lead: float) -> Array:
    """For each event's step, whether the alarm was on `lead` seconds before it."""
    moments = events - steps(lead)
    on: Array = alarm[np.maximum(moments, 0)] & (moments >= 0)
    return on


def lead_times(alarm: Array, events: Array) -> Array:
    """For how many seconds the alarm had been on at each event without a break, up to 5."""
    moments = events[:, None] - np.arange(1, steps(HORIZON) + 1)
    on = alarm[np.maximum(moments, 0)] & (moments >= 0)
    seconds: Array = np.cumprod(on, axis=1).sum(1) * STEP
    return seconds


def alarm_units(alarm: Array, safe: Array) -> Array:
    """The steps at which a false alarm is counted: once for every 2 s begun."""
    false = np.flatnonzero(alarm & safe)
    begins = np.diff(false, prepend=-2) > 1
    since = false - np.maximum.accumulate(np.where(begins, false, 0))
    counted: Array = false[since % steps(ALARM_UNIT) == 0]
    return counted


def false_alarms(alarm: Array, safe: Array) -> FalseAlarms:
    """The alarms in safe time."""
    seconds = (int(np.count_nonzero(x)) * STEP for x in (alarm & safe, safe))
    return FalseAlarms(len(alarm_units(alarm, safe)), *seconds)
