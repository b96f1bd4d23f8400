"""The scores of the monitor and the rules, as counts that add up over bags."""

import statistics
from collections.abc import Iterable
from typing import Any, NamedTuple

from navrisk_monitor.replay.events.recording import DETECTORS, FAILURES, Recording
from navrisk_monitor.scoring.metrics import LEADS, FalseAlarms, false_alarms, lead_times, warned


class Event(NamedTuple):
    """How one detector did on one event."""

    kind: str
    step: int
    warned: tuple[bool, ...]  # at each of LEADS
    lead_time: float


class Score(NamedTuple):
    """One detector on one or more bags."""

    events: list[Event]
    false_alarms: FalseAlarms

    def summary(self) -> dict[str, Any]:
        """As summary.json has it."""
        false = self.false_alarms
        return {
            **{kind: _summary([x for x in self.events if x.kind == kind]) for kind in FAILURES},
            'false_alarms': false.alarms,
            'false_alarms_per_hour': None if false.per_hour is None else round(false.per_hour, 1),
            'safe_seconds': round(false.safe_seconds, 1),
            'safe_share_under_alarm': None if false.share is None else round(false.share, 4),
        }


def score(recording: Recording) -> dict[str, Score]:
    """The score of each of DETECTORS."""
    safe, by_kind = recording.safe(), recording.events()
    scores = {}
    for name, alarm in recording.alarms().items():
        events = []
        for kind, at in by_kind.items():
            marks = zip(*(warned(alarm, at, lead).tolist() for lead in LEADS), strict=True)
            rows = zip(at.tolist(), marks, lead_times(alarm, at).round(1).tolist(), strict=True)
            events += [Event(kind, *row) for row in rows]
        scores[name] = Score(
            sorted(events, key=lambda event: event.step), false_alarms(alarm, safe)
        )
    return scores


def total(bags: Iterable[dict[str, Score]]) -> dict[str, Score]:
    """The scores of several bags as one."""
    scores = list(bags)
    return {
        name: Score(
            [event for bag in scores for event in bag[name].events],
            FalseAlarms(*map(sum, zip(*(bag[name].false_alarms for bag in scores), strict=True))),
        )
        for name in DETECTORS
    }


def _summary(events: list[Event]) -> dict[str, Any]:
    leads = [event.lead_time for event in events]
    return {
        'events': len(events),
        'warned': {f'{x:g}': sum(event.warned[i] for event in events) for i, x in enumerate(LEADS)},
        'median_lead_time': round(statistics.median(leads), 2) if leads else None,
    }
