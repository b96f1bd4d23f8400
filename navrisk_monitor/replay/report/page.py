"""Fills in the page's template. Every text is escaped there."""

from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any, NamedTuple

import jinja2

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK
from navrisk_monitor.replay.events.recording import Facts, Recording
from navrisk_monitor.replay.events.scores import Event
from navrisk_monitor.replay.report import chart, moments, route
from navrisk_monitor.replay.report.cards import KIND_NAMES, Card, is_warned, make_cards
from navrisk_monitor.replay.report.wording import DETECTOR_NAMES, duration, percent

# Shared among the bags of one page, so that it opens quickly however many there are.
_PICTURES, _LEAST_PICTURES = 1000, 10
_MAP_POINTS, _MAP_POINTS_RANGE = 300_000, (1500, 12_000)
_MOST_MARKS = 300


class Mark(NamedTuple):
    """An event on the chart and on the map."""

    time: float
    kind: str
    warned: bool


class Figures(NamedTuple):
    """One bag's pictures."""

    chart: chart.Chart
    route: route.RouteMap | None
    marks: list[Mark]
    cards: list[Card]
    cards_left_out: int


class Illustrator:
    """Watches one of the page's `bags` being replayed."""

    def __init__(self, bags: int, contacts: Sequence[float]) -> None:
        least, most = _MAP_POINTS_RANGE
        self._route = route.Route(min(max(_MAP_POINTS // bags, least), most))
        self._moments = moments.Moments(max(_PICTURES // bags, _LEAST_PICTURES), contacts)

    def add(self, assessment: Assessment, facts: Facts) -> None:
        """Take the latest verdict."""
        self._route.add(assessment)
        self._moments.add(assessment, facts)

    def finish(self, recording: Recording, events: Sequence[Event]) -> Figures:
        """Draw them, given the monitor's events."""
        self._moments.finish()
        gravest = sorted(events, key=lambda x: (x.kind != 'contact', is_warned(x)))[:_MOST_MARKS]
        marks = [Mark(x.step * STEP, x.kind, is_warned(x)) for x in reversed(gravest)]
        return Figures(
            chart.draw_chart(recording),
            self._route.draw([mark.time for mark in marks]),
            marks,
            *make_cards(self._moments, events, recording.track.safe()),
        )


def render(summary: Mapping[str, Any], figures: Sequence[Figures | None]) -> str:
    """The page for the contents of summary.json, and each bag's figures."""
    files = resources.files(__package__)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (files / name).read_text(encoding='utf-8')),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(duration=duration, percent=percent)
    environment.globals.update(
        DETECTOR_NAMES=DETECTOR_NAMES,
        KIND_NAMES=KIND_NAMES,
        RISKS={'WARN': WARN_RISK, 'ERROR': ERROR_RISK},
        CHART=(chart.WIDTH, chart.HEIGHT),
        MAP=(route.WIDTH, route.HEIGHT),
        PICTURE=moments.SIZE,
    )
    return environment.get_template('page.html').render(summary, figures=figures)
