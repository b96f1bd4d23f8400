"""A bag's alerts as CSV, a row each."""

import csv
from typing import TextIO

from navrisk_monitor.core.verdict import Verdict
from navrisk_monitor.replay.events.recording import Facts

COLUMNS = (
    *('time', 'level', 'risk', 'reason', 'collision', 'near_miss', 'path_deviation', 'uncertainty'),
    *('threat_distance', 'threat_bearing', 'clearance', 'driving', 'message'),
    'threat_speed',
)
_FORMULA_STARTS = ('=', '+', '-', '@', '\t', '\r')


def as_text(cell: str) -> str:
    """A CSV cell that a spreadsheet will not run, though it begins with a user's text."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


class Timeline:
    """Writes to a file that was opened with newline=''."""

    def __init__(self, file: TextIO) -> None:
        self._writer = csv.writer(file, lineterminator='\n')
        self._writer.writerow(COLUMNS)

    def add(self, verdict: Verdict, facts: Facts) -> None:
        """Write one row."""
        self._writer.writerow(
            (
                f'{verdict.time:.3f}',
                verdict.level.name,
                f'{verdict.risk:.6f}',
                verdict.reason.name.lower(),
                f'{verdict.collision:.3f}',
                f'{verdict.near_miss:.3f}',
                f'{verdict.path_deviation:.3f}',
                f'{verdict.uncertainty:.3f}',
                f'{verdict.threat_distance:.3f}',
                f'{verdict.threat_bearing:.3f}',
                f'{facts.clearance:.3f}',
                int(facts.driving),
                as_text(verdict.message),
                f'{verdict.threat_speed:.3f}',
            )
        )
