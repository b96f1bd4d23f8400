"""What the totals of summary.json come to, in a few sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from navrisk_monitor.replay.events.recording import MONITOR
from navrisk_monitor.replay.report.wording import DETECTOR_NAMES, counted, duration
from navrisk_monitor.scoring.rules import RULES

_FAILURES = {'contact': 'contact', 'near_miss': 'near miss'}
_MOST_CAUSES = 3


def of_replay(summary: Mapping[str, Any]) -> Iterator[str]:
    """How the monitor did, and the rule that did best."""
    total = summary['total']
    if not total['driving_seconds']:
        yield 'No driving was replayed, so there is nothing to judge.'
        return
    own, rules = total['scores'][MONITOR], {x: total['scores'][x] for x in RULES}
    kinds = [kind for kind in _FAILURES if own[kind]['events']]

    def merit(name: str) -> tuple[int, int]:
        return sum(rules[name][x]['warned']['1'] for x in kinds), -rules[name]['false_alarms']

    def record(score: Mapping[str, Any]) -> str:
        false = counted(score['false_alarms'], 'false alarm')
        warned = ' and '.join(
            f'{score[x]["warned"]["1"]} of {counted(own[x]["events"], _FAILURES[x])}' for x in kinds
        )
        return f'warned 1 s ahead of {warned}, with {false}' if kinds else f'raised {false}'

    calm = '' if kinds else 'There was no near miss. '
    yield f'{calm}The monitor {record(own)} in {duration(own["safe_seconds"])} of safe driving.'
    if kinds:
        best = max(rules, key=merit)
        yield f'The rule that warned of most ({DETECTOR_NAMES[best]}) {record(rules[best])}.'
    alarm, blind = (total[x] / total['driving_seconds'] for x in ('alarm_seconds', 'blind_seconds'))
    yield f'Of all the driving, {alarm:.1%} was under an alarm, and {blind:.1%} blind (STALE).'


def cautions(summary: Mapping[str, Any]) -> Iterator[str]:
    """What makes the figures mislead, with its likely cause."""
    total, bags = summary['total'], [x for x in summary['bags'] if not x['error']]

    def some(count: int) -> str:
        return f' in {count} of the {len(bags)} bags' if len(bags) > 1 else ''

    causes = Counter(x['likely_cause'] for x in bags if x['likely_cause'])
    for cause, count in causes.most_common(_MOST_CAUSES):
        yield f'Much of the driving{some(count)} is under an alarm. {cause}'
    if total['blind_seconds'] > 0.01 * total['driving_seconds']:
        worst = max(bags, key=lambda x: x['blind_seconds'])
        fault = max(worst['stale'], key=lambda x: x['seconds'], default={'message': ''})
        yield f'The robot drove blind for {duration(total["blind_seconds"])}. {fault["message"]}'
    if total['contacts_unknown']:
        yield (
            f'Contacts are unknown{some(total["contacts_unknown"])}. Record the bumper, or give '
            'their times with --contacts or as contacts.csv in the folder of a bag.'
        )
