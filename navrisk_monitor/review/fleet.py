"""The events of many bags, and the driving in which they happened."""

import bisect
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from navrisk_monitor.replay.events.occurrences import KINDS, Occurrence
from navrisk_monitor.replay.playing.job import Result

CLOSE_CALL = 'close_call'  # a contact, or a near miss that does not end in one
_SAME_EVENT = timedelta(seconds=1)


class Unit(NamedTuple):
    """A leg of one bag. Events come in bunches, so these are what chance is reckoned over."""

    robot: str
    day: date
    seconds: float
    metres: float
    counts: dict[str, int]  # with no `contact` where those are unknown


class Fleet(NamedTuple):
    """The events and the legs of many bags, in the order of the bags."""

    events: list[Occurrence]
    units: list[Unit]

    @classmethod
    def of(cls, results: Sequence[Result]) -> 'Fleet':
        """Gather the bags' results. Two incidents may share seconds, whose events count once."""
        fleet, seen = cls([], []), _Seen()
        for result in (x for x in results if x.scores):
            bag = result.summary
            events = [x for x in result.events if not bag['incident'] or seen.is_new(x)]
            known = [x for x in (CLOSE_CALL, *KINDS) if x != 'contact' or bag['contacts_from']]
            counts = [dict.fromkeys(known, 0) for _ in result.legs]
            starts = [leg.start for leg in result.legs]
            for event in events:
                own = counts[bisect.bisect(starts, event.time) - 1]
                own[event.kind] += 1
                own[CLOSE_CALL] += is_close_call(event)
            fleet.events.extend(events)
            fleet.units.extend(
                Unit(bag['robot'], leg.day, leg.seconds, leg.metres, x)
                for leg, x in zip(result.legs, counts, strict=True)
            )
        return fleet


def is_close_call(event: Occurrence) -> bool:
    """Whether it is a contact, or a near miss that does not end in one."""
    return event.kind in ('contact', 'near_miss') and not event.ends_in_contact


class _Seen:
    def __init__(self) -> None:
        self._events: dict[tuple[str, str, date], list[Occurrence]] = {}

    def is_new(self, event: Occurrence) -> bool:
        like = self._events.setdefault((event.robot, event.kind, event.utc.date()), [])
        if any(abs(x.utc - event.utc) < _SAME_EVENT for x in like):
            return False
        like.append(event)
        return True
