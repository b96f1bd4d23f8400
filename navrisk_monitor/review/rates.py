"""Events for each hour and km driven, with 95% intervals."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.review.fleet import CLOSE_CALL, Unit
from navrisk_monitor.scoring.intervals import bunched_rate

RATED = {
    CLOSE_CALL: 'Close calls',
    'contact': 'Contacts',
    'near_miss': 'Near misses',
    'stop': 'Stops',
    'blind_spell': 'Blind spells',
}


class Rate(NamedTuple):
    """A count of events and its rates, each as [value, low, high]."""

    events: int
    per_hour: list[float | None]
    per_km: list[float | None]


class Group(NamedTuple):
    """A robot, a day or a whole fleet. A rate is None where it is unknown."""

    seconds: float
    metres: float
    rates: dict[str, Rate | None]

    @classmethod
    def of(cls, units: Sequence[Unit]) -> 'Group':
        """Sum up some legs. The rate of contacts is that of the bags which tell of them."""
        rates = {kind: _rate([x for x in units if kind in x.counts], kind) for kind in RATED}
        return cls(sum(x.seconds for x in units), sum(x.metres for x in units), rates)


def grouped(units: Sequence[Unit], key: Callable[[Unit], str]) -> dict[str, Group]:
    """A group for each key, in the keys' order."""
    groups = defaultdict(list)
    for unit in units:
        groups[key(unit)].append(unit)
    return {name: Group.of(groups[name]) for name in sorted(groups)}


def _rate(units: Sequence[Unit], kind: str) -> Rate | None:
    if not units:
        return None
    counts, seconds, metres = np.array([(x.counts[kind], x.seconds, x.metres) for x in units]).T
    estimates = (bunched_rate(counts, x) for x in (seconds / 3600, metres / 1000))
    return Rate(int(counts.sum()), *estimates)
