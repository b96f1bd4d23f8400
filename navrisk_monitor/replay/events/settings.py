"""What other thresholds would have done, as counts that add up over bags."""

from collections.abc import Iterable
from typing import Any

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.replay.events.recording import Recording
from navrisk_monitor.scoring.metrics import HEADLINE_LEAD, alarm_units, warned

# Each parameter's values, and the lead in s at which it is judged.
TRIED = {
    'warn_threshold': ((0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9), HEADLINE_LEAD),
    'error_threshold': ((0.25, 0.4, 0.6, 0.8), 0.5),
}

Tried = dict[str, list[dict[str, Any]]]


def tried(recording: Recording) -> Tried:
    """A row for each value of each parameter, while the other one stays as it is."""
    safe, events, driving = recording.safe(), recording.events(), recording.track.driving

    def row(value: float, alarm: Array, lead: float) -> dict[str, Any]:
        return {
            'value': value,
            'contacts_warned': int(warned(alarm, events['contact'], lead).sum()),
            'near_misses_warned': int(warned(alarm, events['near_miss'], lead).sum()),
            'false_alarms': len(alarm_units(alarm, safe)),
            'seconds_under_alarm': round(int((alarm & driving).sum()) * STEP, 1),
        }

    return {
        name: [row(value, ceiling >= value, lead) for value in values]
        for ceiling, (name, (values, lead)) in zip(recording.ceilings.T, TRIED.items(), strict=True)
    }


def total(bags: Iterable[Tried]) -> Tried:
    """The rows of several bags as one."""
    each = list(bags)
    return {
        name: [
            {key: sum(row[key] for row in rows) for key in rows[0]} | {'value': rows[0]['value']}
            for rows in zip(*(bag[name] for bag in each), strict=True)
        ]
        for name in TRIED
    }
