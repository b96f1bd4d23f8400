"""Risk over a whole bag, above a lane for each level and for each rule."""

from typing import Any

import numpy as np

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.replay.events.recording import Recording
from navrisk_monitor.replay.report import svg
from navrisk_monitor.scoring.track import spans

_WIDTH, _HEIGHT = 1000, 100  # SVG units


def draw_chart(recording: Recording, columns: int, rival: str | None) -> dict[str, Any]:
    """Path data. Each column shows the worst of its steps, so no alarm is lost in a long bag."""
    length = len(recording.level)
    starts = np.unique(np.arange(columns) * length // columns)
    edges = np.append(starts, length) * (_WIDTH / length)

    def lane(flags: Array) -> str:
        runs = spans(np.logical_or.reduceat(flags, starts))
        return ''.join(f'M{edges[start]:.1f} 0H{edges[end]:.1f}' for start, end in runs)

    risk = np.fmax.reduceat(recording.risk, starts)
    curve = edges[:-1] + 1j * _HEIGHT * (1 - np.nan_to_num(risk))
    areas = (
        svg.line(curve[start:end]) + f'H{edges[end]:.0f}V{_HEIGHT}H{edges[start]:.0f}z'
        for start, end in spans(~np.isnan(risk))
    )
    lanes = {x.name: lane(recording.level == x) for x in (Level.ERROR, Level.WARN, Level.STALE)}
    lanes['driving'] = lane(recording.driving())
    if rival:
        lanes['rule'] = lane(recording.alarms()[rival])
    return {'seconds': round(length * STEP, 1), 'risk': ''.join(areas), 'lanes': lanes}
