"""A bag's alarms and events as captioned pictures, in the order of time."""

from collections.abc import Sequence
from typing import NamedTuple

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.replay.events.scores import Event
from navrisk_monitor.replay.report.moments import Alarm, Moment, Moments, Picture, draw_moment
from navrisk_monitor.scoring.metrics import HEADLINE_LEAD, LEADS
from navrisk_monitor.scoring.track import steps

KIND_NAMES = {'contact': 'contact', 'near_miss': 'near miss', 'path_deviation': 'path deviation'}


class Card(NamedTuple):
    """`style` is a level's name, 'warned' or 'missed'."""

    time: float
    style: str
    title: str
    outcome: str
    message: str
    motion: str
    picture: Picture | None


def is_warned(event: Event) -> bool:
    """At the headline lead."""
    return event.warned[LEADS.index(HEADLINE_LEAD)]


def make_cards(moments: Moments, events: Sequence[Event], safe: Array) -> tuple[list[Card], int]:
    """The cards of all alarms, misses and contacts, and how many had to be left out."""
    cards = [_alarm_card(alarm, events, safe) for alarm in moments.alarms]
    shown = [event for event in events if event.kind == 'contact' or not is_warned(event)]
    for event in shown:
        if moment := moments.before(event.step * STEP):
            cards.append(_event_card(event, moment))
    return sorted(cards, key=lambda card: card.time), moments.alarm_count + len(shown) - len(cards)


def _alarm_card(alarm: Alarm, events: Sequence[Event], safe: Array) -> Card:
    start = alarm.onset.verdict.time
    first, last = steps(start), steps(alarm.end)
    event = next((x for x in events if first <= x.step <= last + steps(HORIZON)), None)
    if event:
        outcome = f'{KIND_NAMES[event.kind]} {event.step * STEP - start:.1f} s later'
    elif safe[first : last + 1].any():
        outcome = 'false alarm: no failure followed'
    else:
        outcome = 'while at rest, or around an earlier failure'
    title = f'{alarm.end - start:.1f} s alarm, {alarm.level.name}'
    return _card(start, alarm.level.name, title, outcome, alarm.onset)


def _event_card(event: Event, moment: Moment) -> Card:
    style, time = 'warned' if is_warned(event) else 'missed', event.step * STEP
    warning = f'alarm {event.lead_time:.1f} s ahead' if event.lead_time else 'no alarm at the time'
    outcome = f'{warning}; shown {time - moment.verdict.time:.1f} s before'
    return _card(time, style, f'{KIND_NAMES[event.kind].capitalize()}, {style}', outcome, moment)


def _card(time: float, style: str, title: str, outcome: str, moment: Moment) -> Card:
    motion = ''
    if moment.scene:
        linear, angular = moment.scene.velocity
        speed = abs(linear) if linear.real >= 0 else -abs(linear)
        motion = f'{round(speed, 2) + 0.0:.2f} m/s, {round(angular, 2) + 0.0:.2f} rad/s'
        motion += f', risk {moment.verdict.risk:.2f}'
    message = moment.verdict._replace(notes='').message
    return Card(time, style, title, outcome, message, motion, draw_moment(moment))
