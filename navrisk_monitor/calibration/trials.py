"""How one score did at one threshold."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.scoring import intervals
from navrisk_monitor.scoring.metrics import alarm_units
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.tables import and_interval, markdown

EARLY_LEADS = 1.0, 1.5, 2.0  # s
_SHOWN_LEADS = 0.5, 1.0, 2.0  # s


class Trial(NamedTuple):
    """One column at one threshold, on some drives and on the obstacles painted into them."""

    drives: Runs
    painted: Runs
    column: int
    threshold: float

    def merit(self) -> float:
        """The mean share warned, over EARLY_LEADS."""
        recalls = [self.painted.recall(self.column, self.threshold, x) for x in EARLY_LEADS]
        return float(np.mean(recalls))

    def tally(self, moves: Array) -> dict[str, float]:
        """Counts that add up over trials. `moves` tells which painted obstacles do."""
        drives, painted, column, threshold = self
        kinds = {
            'standing': painted._replace(collisions=painted.collisions[~moves]),
            'moving': painted._replace(collisions=painted.collisions[moves]),
            'contacts': drives,
        }
        return {
            'false_alarms': drives.false_alarms(column, threshold),
            'safe_hours': drives.safe_hours,
            'alarms': len(alarm_units(drives.scores[column] >= threshold, drives.driving)),
            'driving_hours': int(drives.driving.sum()) * STEP / 3600,
            **{kind: len(runs.collisions) for kind, runs in kinds.items()},
            **{
                f'{kind}_{lead:g}': runs.warned(column, threshold, lead)
                for kind, runs in kinds.items()
                for lead in _SHOWN_LEADS
            },
        }


def total(tallies: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The sum of some tallies."""
    sums: Counter[str] = Counter()
    for tally in tallies:
        sums.update(tally)
    return dict(sums)


def columns(title: str, tallies: Mapping[str, Mapping[str, float]]) -> str:
    """A table with two columns for each tally: its figures, and their intervals."""
    each = [figures(x) for x in tallies.values()]
    header = title, *(cell for name in tallies for cell in (name, 'interval'))
    return markdown(header, [(row, *(cell for x in each for cell in x[row])) for row in each[0]])


def figures(tally: Mapping[str, float]) -> dict[str, tuple[str, str]]:
    """A tally's figures as text, each with its interval. A plain count has none."""
    false = intervals.rate(int(tally['false_alarms']), tally['safe_hours'])
    every = intervals.rate(int(tally['alarms']), tally['driving_hours'])
    cells = {
        'false alarms an hour': and_interval(false, '.1f'),
        'all alarms an hour': and_interval(every, '.1f'),
    }
    for kind, lead in itertools.product(('standing', 'moving'), _SHOWN_LEADS):
        if tally[kind]:
            share = intervals.share(int(tally[f'{kind}_{lead:g}']), int(tally[kind]))
            cells[f'{kind} obstacles warned at {lead:g} s'] = and_interval(share, '.0%')
    for lead in _SHOWN_LEADS if tally['contacts'] else ():
        count = f'{tally[f"contacts_{lead:g}"]} of {tally["contacts"]}'
        cells[f'recorded contacts warned at {lead:g} s'] = count, ''
    return cells
