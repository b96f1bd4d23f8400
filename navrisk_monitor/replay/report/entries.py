"""The rows of the page's list: each event or alarm, and what the monitor made of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.replay.events import occurrences
from navrisk_monitor.replay.events.occurrences import Occurrence
from navrisk_monitor.replay.events.recording import FAILURES, MONITOR, REASONS, Recording
from navrisk_monitor.replay.report.clips import Clips, Frame
from navrisk_monitor.replay.setup.setup import Setup
from navrisk_monitor.scoring.metrics import HEADLINE_LEAD
from navrisk_monitor.scoring.track import NEAR_MISS_CLEARANCE, spans, steps

ORDER = ('contact', 'near_miss', 'error', 'stop', 'blind_spell', 'path_deviation', 'warn')
_UNSEEN = 0.2  # m of clearance at a contact, beyond which no sensor showed what was hit
_SAME_MOMENT = 0.5  # s for which a frame stays in force


class Entry(NamedTuple):
    """One row of the list. An alarm's `what.kind` is `warn` or `error`."""

    what: Occurrence
    outcome: str
    why: str = ''
    shown: float = 0.0  # the time at which its clip opens
    clip: str = ''  # JSON for the page's script, which takes less memory than its frames

    def gravity(self) -> tuple[int, float]:
        """Sorts the gravest first."""
        kind, clearance = self.what.kind, np.nan_to_num(self.what.least_clearance)
        return ORDER.index(kind), clearance if kind == 'near_miss' else -self.what.duration


def of_events(events: Sequence[Occurrence], recording: Recording) -> Iterator[Entry]:
    """An entry for each event. A near miss that ends in a contact is shown as that contact."""
    alarm = recording.alarms()[MONITOR]
    for event in (x for x in events if not x.ends_in_contact):
        if event.kind in FAILURES:
            before = steps(event.time - HEADLINE_LEAD)
            outcome = 'warned' if before >= 0 and alarm[before] else 'missed'
            yield Entry(event, outcome, shown=event.time - HEADLINE_LEAD)
        else:
            yield Entry(event, f'for {event.duration:g} s', shown=event.time)


def of_alarms(recording: Recording, setup: Setup, bag: str) -> Iterator[Entry]:
    """An entry for each alarm that no failure followed. An ERROR is shown from its start."""
    failing, safe, unknown = recording.track.failures(), recording.safe(), recording.unknown()
    for start, end in spans(recording.alarms()[MONITOR]):
        if safe[start:end].any():
            outcome = 'false alarm'
        elif failing[start : end + steps(HORIZON)].any():
            continue
        elif unknown[start:end].any():
            outcome = 'outcome unknown'
        else:
            outcome = 'at rest, or after an event'
        errors = np.flatnonzero(recording.level[start:end] == Level.ERROR)
        kind, shown = ('error', start + int(errors[0])) if len(errors) else ('warn', start)
        what = occurrences.describe(recording, setup, bag, kind, (start, end))
        yield Entry(what, outcome, shown=shown * STEP)


def explained(entry: Entry, recording: Recording, clips: Clips, warn_threshold: float) -> Entry:
    """The entry with its clip, and the reason for its outcome."""
    frames = clips.around(max(entry.what.time, entry.shown))
    if entry.outcome == 'missed':
        why = _why_missed(entry.what, recording, frames, warn_threshold)
    elif entry.outcome == 'warned':
        lead = entry.what.lead_time
        said = _at(frames, entry.shown).get('says', '')
        why = f'The alarm was on from {lead:g} s before. ' * (lead >= HEADLINE_LEAD)
        why += f'A second before, it said: {said}' if said else ''
    else:
        time = entry.shown
        said = [x for x in frames if 'says' in x]
        why = min(said, key=lambda x: abs(x['time'] - time))['says'] if said else ''
    return entry._replace(why=why, clip=_clip(frames, entry.shown))


def _clip(frames: Sequence[Frame], shown: float) -> str:
    """The frames as JSON. A frame leaves out the outline that the one before it has."""
    lean, outline = [], None
    for frame in frames:
        drawn = dict(frame.get('drawn', {}))
        if drawn and outline == (outline := drawn['robot']):
            del drawn['robot']
        lean.append(frame | {'drawn': drawn})
    return htmlsafe_json_dumps({'shown': round(shown, 2), 'frames': lean}, separators=(',', ':'))


def _at(frames: Sequence[Frame], time: float) -> Frame:
    """The one in force."""
    return next((x for x in reversed(frames) if -0.01 < time - x['time'] < _SAME_MOMENT), {})


def _why_missed(
    event: Occurrence, recording: Recording, frames: Sequence[Frame], warn_threshold: float
) -> str:
    frame, before = _at(frames, event.time - HEADLINE_LEAD), steps(event.time - HEADLINE_LEAD)
    late = f'The alarm came only {event.lead_time:g} s before. ' if event.lead_time else ''
    clearance = recording.clearance[steps(event.time)]
    if before < 0 or not frame:
        return f'{late}The recording does not show the second before.'
    if frame['level'] == Level.STALE.name:
        return f'{late}A second before, the monitor was blind. {frame["says"]}'
    if REASONS[recording.reason[before]] is Reason.ZONE:
        return f'{late}{frame["says"]}'
    if event.kind == 'contact' and clearance > _UNSEEN:
        return (
            f'{late}At the contact, no sensor showed anything within {clearance:.2f} m. It lay '
            "above or below the scan, or the robot's size is set too small."
        )
    if not recording.track.driving[before]:
        return f'{late}A second before, the robot still stood.'
    if frame['ahead'] > NEAR_MISS_CLEARANCE and event.kind != 'path_deviation':
        return (
            f'{late}A second before, its arc, its command and any plan all kept '
            f'{frame["ahead"]:.2f} m clear. The robot or the obstacle then changed course.'
        )
    return (
        f"{late}A second before, the model's score was {frame['score']:.2f}, and warn_threshold is "
        f'{warn_threshold:g}.'
    )
