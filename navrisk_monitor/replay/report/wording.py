"""Replay's results for a person: on the terminal, and in the report."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from navrisk_monitor.replay.events.recording import MONITOR
from navrisk_monitor.scoring.rules import USUAL_DURATION, USUAL_LEAST_RANGE, USUAL_LOOK_AHEAD

DETECTOR_NAMES = {
    MONITOR: 'navrisk',
    'least_range': f'least range, {USUAL_LEAST_RANGE:g} m',
    'closing_speed': f'closing speed, {USUAL_LOOK_AHEAD:g} s',
    'arc_measured': f'arc on odometry, {USUAL_LOOK_AHEAD:g} s',
    'arc_commanded': f'arc on cmd_vel, {USUAL_LOOK_AHEAD:g} s',
    'tracker': f'arc with tracking, {USUAL_LOOK_AHEAD:g} s',
    'plan': f'plan blocked for {USUAL_DURATION:g} s',
}
KINDS = {  # each one's name and mark
    'contact': ('contact', '\N{BLACK DIAMOND}'),
    'near_miss': ('near miss', '\N{BLACK CIRCLE}'),
    'stop': ('stop', '\N{BLACK SQUARE}'),
    'blind_spell': ('blind spell', '?'),
    'path_deviation': ('path deviation', '~'),
    'error': ('ERROR', '\N{MULTIPLICATION SIGN}'),
    'warn': ('WARN', '!'),
}


def counted(count: int, noun: str) -> str:
    """As '1 near miss' or '2 near misses'."""
    return f'{count} {noun}' + ('' if count == 1 else 'es' if noun.endswith('s') else 's')


def counted_events(counts: Mapping[str, int], kinds: Iterable[str]) -> str:
    """As '1 contact, 3 near misses'."""
    return ', '.join(counted(counts[kind], KINDS[kind][0]) for kind in kinds)


def listed(names: Sequence[str], most: int) -> str:
    """As 'a, b and 3 more'."""
    return ', '.join(names[:most]) + (f' and {len(names) - most} more' if len(names) > most else '')


def known(number: float, form: str) -> str:
    """A formatted number, or a dash for NaN."""
    return '-' if math.isnan(number) else format(number, form)


def figure(number: float) -> str:
    """A number to about two digits."""
    return f'{number:.0f}' if number >= 10 else f'{number:.2g}'


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    if seconds < 120:
        return f'{seconds:.1f} s'
    return f'{seconds / 60:.1f} min' if seconds < 7200 else f'{seconds / 3600:.1f} h'


def distance(metres: float) -> str:
    """A length in the unit that suits it."""
    return f'{metres:.0f} m' if metres < 1000 else f'{metres / 1000:.1f} km'


def percent(share: float | None) -> str:
    """A share as a percentage, or a dash for None."""
    return '-' if share is None else f'{share:.1%}'


def printable(text: str) -> str:
    """The text with escapes for the control characters and stray bytes that names may hold."""
    return ''.join(x if x.isprintable() else ascii(x)[1:-1] for x in text)


def show(lines: Iterable[str]) -> None:
    """Print lines that hold such names."""
    print('\n'.join(map(printable, lines)), flush=True)


def table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> Iterator[str]:
    """Aligned lines: the first columns to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        yield '  '.join(
            x.ljust(n) if i < text_columns else x.rjust(n) for i, (x, n) in cells
        ).rstrip()


def bag_lines(bag: Mapping[str, Any]) -> Iterator[str]:
    """One replayed bag of summary.json."""
    yield f'{bag["path"]}: {duration(bag["seconds"])}, {duration(bag["driving_seconds"])} driving'
    topics = '; '.join(f'{role} {" ".join(x)}' for role, x in bag['topics'].items() if x)
    yield f'  input   {topics}'
    for name, reason in bag['unused_topics'].items():
        yield f'  unused  {name} ({reason})'
    shares = ', '.join(f'{level} {percent(x)}' for level, x in bag['level_shares'].items())
    yield f'  levels  {shares}; alarms: {bag["alarms"]}'
    for stale in bag['stale']:
        yield f'  STALE   {stale["seconds"]:.1f} s from {stale["first"]:.1f} s: {stale["message"]}'
    own = bag['scores'][MONITOR]
    source = bag['contacts_from']
    contacts = f'{_warned(own["contact"])} ({source})' if source else 'unknown'
    yield (
        f'  warned  contacts {contacts}, near misses '
        f'{_warned(own["near_miss"])}; false alarms: {own["false_alarms"]}'
    )
    for note in bag['notes']:
        yield f'  note    {note}'


def total_lines(total: Mapping[str, Any]) -> Iterator[str]:
    """The totals of summary.json."""
    safe = duration(total['scores'][MONITOR]['safe_seconds'])
    yield (
        f'{total["replayed"]} replayed, {total["refused"]} refused: {duration(total["seconds"])}, '
        f'with {safe} of safe driving. Events count as warned 1 s ahead.'
    )
    if driving := total['driving_seconds']:
        alarm, error, blind = (total[f'{x}_seconds'] / driving for x in ('alarm', 'error', 'blind'))
        yield (
            f'Of {duration(driving)} of driving, {alarm:.1%} is under an alarm, {error:.1%} under '
            f'ERROR, and {blind:.1%} blind (STALE).'
        )
    has_contacts = total['contacts_unknown'] < total['replayed']
    rows = [('', 'contacts', 'lead', 'near misses', 'false alarms', 'an hour', 'of safe time')]
    for name, score in total['scores'].items():
        lead, hourly = score['contact']['median_lead_time'], score['false_alarms_per_hour']
        rows.append(
            (
                DETECTOR_NAMES[name],
                _warned(score['contact']) if has_contacts else 'unknown',
                '-' if lead is None else f'{lead:.1f} s',
                _warned(score['near_miss']),
                str(score['false_alarms']),
                '-' if hourly is None else f'{hourly:.0f}',
                percent(score['safe_share_under_alarm']),
            )
        )
    yield from table(rows)


def _warned(kind: Mapping[str, Any]) -> str:
    return f'{kind["warned"]["1"]} of {kind["events"]}'
