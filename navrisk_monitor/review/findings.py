"""What a review comes to, in a few sentences."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from navrisk_monitor.replay.events.occurrences import KINDS, Occurrence
from navrisk_monitor.replay.report import wording
from navrisk_monitor.review.comparison import FEWEST, UNSURE, Comparison
from navrisk_monitor.review.fleet import CLOSE_CALL
from navrisk_monitor.review.hot_spots import RADIUS, HotSpot
from navrisk_monitor.review.rates import Group


def of_baseline(comparison: Comparison, sides: Mapping[str, Group]) -> str:
    """Better, worse, or not surely either."""
    kind = CLOSE_CALL if comparison.with_contacts else 'near_miss'
    ours, theirs = (_hourly(x, kind) for x in sides.values())
    counted = 'close calls' if comparison.with_contacts else 'near misses'
    figures = f'{ours} {counted} an hour against {theirs} (p = {comparison.p_value:.2g})'
    if comparison.outcome != UNSURE:
        return f'Surely {comparison.outcome} than the baseline: {figures}.'
    text = f'Not surely better or worse than the baseline: {figures}.'
    if math.comb(sum(comparison.legs), comparison.legs[0]) < FEWEST:
        text += ' This is too little to tell. Give each side four bags, or 20 min of driving.'
    return text


def of_fleet(
    events: Sequence[Occurrence],
    whole: Group,
    robots: Mapping[str, Group],
    spots: Sequence[HotSpot],
) -> Iterator[str]:
    """What happened, where most, and to whom."""
    counts = Counter(x.kind for x in events)
    kinds = [x for x in KINDS if counts[x] or (x in KINDS[:2] and whole.rates[x])]
    yield (
        f'{wording.counted(len(robots), "robot")} drove {wording.distance(whole.metres)} in '
        f'{wording.duration(whole.seconds)}, with {wording.counted_events(counts, kinds)}.'
    )
    if spots:
        centre = spots[0].centre
        yield (
            f'The worst place is at {centre.real:.1f}, {centre.imag:.1f}, with '
            f'{spots[0].described()} within {RADIUS:g} m.'
        )
    rated = {name: y.per_hour for name, x in robots.items() if (y := x.rates[CLOSE_CALL])}
    worst = max(rated, key=lambda name: rated[name][1] or 0.0)
    least = rated[worst][1] or 0.0
    if len(robots) > 1 and least:
        sure = all(least > (x[2] or 0.0) for name, x in rated.items() if name != worst)
        yield (
            f'{worst} has the highest rate of close calls that can be shown, '
            f'{_hourly(robots[worst], CLOSE_CALL)} an hour. '
            + ('That is surely above every other.' if sure else 'Others may be as high.')
        )


def cautions(bags: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """What makes the rates mislead."""
    if incidents := sum(bool(x.get('incident')) for x in bags):
        yield (
            f'The bags include {wording.counted(incidents, "incident")}. An incident holds only '
            'the worst seconds, and shows where and why. For true rates, review whole recordings.'
        )


def _hourly(group: Group, kind: str) -> str:
    rate = group.rates[kind]
    return wording.figure(rate.per_hour[0]) if rate and rate.per_hour[0] is not None else 'unknown'
