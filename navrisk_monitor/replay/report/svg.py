"""Points as SVG path data, in whole units and relative steps, which keep the page small."""

import numpy as np

from navrisk_monitor.core.samples import Array


def dots(points: Array) -> str:
    """Drawn with round line caps, each point is a dot."""
    return ''.join(f'm{x} {y}h0' for x, y in _steps(points))


def line(points: Array) -> str:
    """One line through the points."""
    steps = _steps(points)
    rest = ' '.join(f'{x} {y}' for x, y in steps[1:] if x or y)
    return f'M{steps[0][0]} {steps[0][1]}l{rest or "0 0"}' if steps else ''


def runs(flags: Array) -> list[tuple[int, int]]:
    """The start and the end of each run of set flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def round_length(most: float) -> float:
    """The greatest of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at most `most`."""
    power = 10.0 ** np.floor(np.log10(most))
    return float(max(step * power for step in (1, 2, 5) if step * power <= most * 1.001))


def _steps(points: Array) -> list[list[int]]:
    pairs = np.stack([points.real, points.imag], 1).round().astype(int)
    steps: list[list[int]] = np.diff(pairs, axis=0, prepend=0).tolist()
    return steps
