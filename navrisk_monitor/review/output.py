"""The files of `navrisk review`. They are made aside, and put in place together."""

import csv
import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from navrisk_monitor.files import replacing
from navrisk_monitor.map_file import GridMap
from navrisk_monitor.replay.events.occurrences import Occurrence
from navrisk_monitor.replay.playing.job import Result
from navrisk_monitor.replay.report import conclusions, page, wording
from navrisk_monitor.replay.report.output import summarize
from navrisk_monitor.replay.report.timeline import as_text
from navrisk_monitor.review import findings, hot_spots, site
from navrisk_monitor.review.comparison import compare
from navrisk_monitor.review.fleet import Fleet
from navrisk_monitor.review.rates import RATED, Group, grouped
from navrisk_monitor.sensing.transforms import frame_name

EVENTS = 'events.csv'


class Review:
    """All that is said of some bags, of which one at least was replayed."""

    def __init__(self, results: Sequence[Result], baseline: Sequence[Result]) -> None:
        self._results, self._summary = results, summarize(results)
        self.events, self._units = Fleet.of(results)
        bags = [x.summary for x in results if x.scores]
        maps = {frame_name(x['parameters']['map_frame']) for x in bags}
        # The odometry's frame starts anew with each run, so it serves for a single bag alone.
        mapped = any(x.figures and x.figures.trail and x.figures.trail.in_map for x in results)
        self._by_odometry = len(bags) == 1 and not mapped
        self._single = [x for x in self.events if not x.ends_in_contact and math.isfinite(x.x)]
        self._placed = [x for x in self._single if x.frame in maps or self._by_odometry]
        self._spots = hot_spots.hot_spots(self._placed)
        self.robots = grouped(self._units, lambda x: x.robot)
        whole, self.comparison, self._sides = Group.of(self._units), None, {}
        self.conclusion = list(findings.of_fleet(self.events, whole, self.robots, self._spots))
        self.cautions = [*conclusions.cautions(self._summary), *findings.cautions(bags)]
        if baseline:
            earlier = Fleet.of(baseline).units
            self.comparison = compare(self._units, earlier)
            self._sides = {'these': whole, 'the baseline': Group.of(earlier)}
            self.conclusion.insert(0, findings.of_baseline(self.comparison, self._sides))

    def write(self, out: Path, grid: GridMap | None) -> None:
        """report.html and events.csv."""
        with replacing(out / page.REPORT) as report, replacing(out / EVENTS) as table:
            page.write_page(report, self._page(grid))
            with table.open('w', encoding='utf-8', errors='backslashreplace', newline='') as file:
                writer = csv.writer(file, lineterminator='\n')
                writer.writerow(Occurrence._fields)
                writer.writerows(map(_cell, event) for event in self.events)

    def site_notes(self, grid: GridMap | None) -> Iterator[str]:
        """Why events are missing from the map, or the map from the page."""
        if self._by_odometry:
            yield (
                "The bag has no transform from the map frame, so places are in the odometry's "
                f'frame{", and the map is not shown" if grid else ""}. Record tf, or set map_frame.'
            )
        elif unplaced := len(self._single) - len(self._placed):
            yield (
                f'{wording.counted(unplaced, "event")} cannot be placed on the map, as tf does not '
                'give the map frame then. Record tf, or set map_frame.'
            )
        if grid and not self._by_odometry and (beyond := site.outside(self._placed, grid)):
            yield f'{wording.counted(beyond, "event")} off the map. Check that it is the right one.'

    def _page(self, grid: GridMap | None) -> Iterator[str]:
        figures = [x.figures for x in self._results]
        trails = [x.trail for x in figures if x and x.trail and x.trail.in_map != self._by_odometry]
        entries = [entry for _, entry in page.shown_entries(figures)]
        ground = None if self._by_odometry else grid
        values = self._summary | {
            'conclusion': self.conclusion,
            'cautions': self.cautions,
            'comparison': self.comparison,
            'sides': self._sides,
            'robots': self.robots,
            'days': grouped(self._units, lambda x: x.day.isoformat()),
            'site': site.draw(self._placed, self._spots, trails, ground, entries),
            'site_notes': list(self.site_notes(grid)),
            'RATED': RATED,
            'SPOT_RADIUS': hot_spots.RADIUS,
        }
        return page.render('review.html', values, figures)


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec='milliseconds')
    if isinstance(value, str):
        return as_text(value)
    return '' if math.isnan(value) else value + 0  # which writes a truth as 0 or 1
