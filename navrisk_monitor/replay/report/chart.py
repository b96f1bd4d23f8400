"""Risk over time, above a lane for the monitor and for each rule."""

import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.replay.events.recording import MONITOR, Recording
from navrisk_monitor.replay.report import svg

WIDTH, HEIGHT = 1000, 120  # SVG units of the risk's area


class Chart(NamedTuple):
    """Path data. Lanes are horizontal strokes at y = 0."""

    risk: str
    levels: dict[str, str]
    rules: dict[str, str]
    driving: str
    ticks: list[tuple[float, str]]
    per_second: float  # SVG units


def draw_chart(recording: Recording) -> Chart:
    """Each column shows the worst of its steps, so that no alarm is lost in a long bag."""
    length = len(recording.level)
    starts = np.unique(np.arange(WIDTH) * length // WIDTH)
    edges = np.append(starts, length) * (WIDTH / length)

    def lane(flags: Array) -> str:
        spans = svg.runs(np.logical_or.reduceat(flags, starts))
        return ''.join(f'M{edges[start]:.1f} 0H{edges[end]:.1f}' for start, end in spans)

    risk = np.fmax.reduceat(recording.risk, starts)
    curve = edges[:-1] + 1j * HEIGHT * (1 - np.nan_to_num(risk))
    areas = (
        svg.line(curve[start:end]) + f'H{edges[end]:.0f}V{HEIGHT}H{edges[start]:.0f}z'
        for start, end in svg.runs(~np.isnan(risk))
    )
    per_second = WIDTH / (length * STEP)
    shown = (Level.STALE, Level.WARN, Level.ERROR)
    return Chart(
        ''.join(areas),
        {level.name: lane(recording.level == level) for level in shown},
        {name: lane(alarm) for name, alarm in recording.alarms().items() if name != MONITOR},
        lane(recording.track.driving),
        _ticks(length * STEP, per_second),
        per_second,
    )


def _ticks(seconds: float, per_second: float) -> list[tuple[float, str]]:
    gap = svg.round_length(seconds / 5)
    times = (index * gap for index in range(math.floor(seconds / gap) + 1))
    return [(round(time * per_second, 1), f'{time:g} s') for time in times]
