"""Gathers each bag's pictures, and fills in a page's template. Every text is escaped there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import IO, Any, NamedTuple

import jinja2
import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.replay.events.recording import Facts, Recording
from navrisk_monitor.replay.report import entries, wording
from navrisk_monitor.replay.report.chart import draw_chart
from navrisk_monitor.replay.report.clips import Clips
from navrisk_monitor.replay.report.entries import Entry
from navrisk_monitor.replay.report.route import Route, Trail

REPORT = 'report.html'
# Shared among the bags of one page, so that it opens quickly however many there are.
MOST_ENTRIES, _LEAST_ENTRIES = 200, 3
_MAP_POINTS, _MAP_POINTS_RANGE = 300_000, (400, 12_000)
_COLUMNS, _COLUMNS_RANGE = 100_000, (100, 1000)


_FILTERS = wording.duration, wording.distance, wording.percent, wording.known, wording.figure


class Figures(NamedTuple):
    """One bag's pictures."""

    chart: dict[str, Any]
    trail: Trail | None
    entries: list[Entry]
    entry_count: int  # with those that were left out


class Illustrator:
    """Watches one of the page's `bags` being replayed. `spool` is a temporary file."""

    def __init__(self, bags: int, contacts: Sequence[float], spool: IO[bytes]) -> None:
        self._bags, self._clips = bags, Clips(spool, contacts)
        self._route = Route(int(np.clip(_MAP_POINTS // bags, *_MAP_POINTS_RANGE)))

    def add(self, assessment: Assessment, facts: Facts) -> None:
        """Take the latest verdict."""
        self._route.add(assessment)
        self._clips.add(assessment, facts)

    def finish(
        self, recording: Recording, listed: list[Entry], warn_threshold: float, rival: str | None
    ) -> Figures:
        """Draw the bag, and the gravest of what is `listed`."""
        self._clips.finish()
        most = min(max(4 * MOST_ENTRIES // self._bags, _LEAST_ENTRIES), MOST_ENTRIES)
        gravest = sorted(listed, key=Entry.gravity)[:most]
        return Figures(
            draw_chart(recording, int(np.clip(_COLUMNS // self._bags, *_COLUMNS_RANGE)), rival),
            self._route.finish(),
            [entries.explained(x, recording, self._clips, warn_threshold) for x in gravest],
            len(listed),
        )


def shown_entries(figures: Sequence[Figures | None]) -> list[tuple[int, Entry]]:
    """The gravest of all the bags', each with its bag's index."""
    every = [(index, entry) for index, x in enumerate(figures) if x for entry in x.entries]
    return sorted(every, key=lambda x: x[1].gravity())[:MOST_ENTRIES]


def render(
    template: str, values: Mapping[str, Any], figures: Sequence[Figures | None]
) -> Iterator[str]:
    """Yield a page in pieces. `values` has summary.json's `bags`, in the figures' order."""
    files = resources.files(__package__) / 'templates'
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (files / name).read_text(encoding='utf-8')),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies['json.dumps_kwargs'] = {'separators': (',', ':')}
    environment.filters.update({x.__name__: x for x in _FILTERS})
    environment.globals.update(DETECTORS=wording.DETECTOR_NAMES, KINDS=wording.KINDS)
    return environment.get_template(template).generate(
        values,
        drawn=[x and {'chart': x.chart, 'map': x.trail and x.trail.drawn()} for x in figures],
        entries=shown_entries(figures),
        entry_count=sum(x.entry_count for x in figures if x),
    )


def write_page(path: Path, pieces: Iterable[str]) -> None:
    """Write a page. A file name that is no UTF-8 shows in it as escapes."""
    with path.open('w', encoding='utf-8', errors='backslashreplace') as file:
        file.writelines(pieces)
