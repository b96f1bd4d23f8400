"""Points as SVG path data, in whole units and relative steps, which keep the page small."""

import operator
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array

_WIDTH, _HEIGHTS, _MARGIN = 1200, (500, 1200), 50  # SVG units


class View(NamedTuple):
    """Lays a piece of the ground on a picture, with y up."""

    corner: complex  # m, at the top left
    scale: float  # units a metre
    height: int

    @classmethod
    def around(cls, points: Array) -> 'View':
        """One that holds all the points."""
        low = complex(points.real.min(), points.imag.min())
        size = complex(points.real.max(), points.imag.max()) - low
        scale = min(
            (_WIDTH - 2 * _MARGIN) / max(size.real, 2.0),
            (_HEIGHTS[1] - 2 * _MARGIN) / max(size.imag, 2.0),
        )
        height = max(round(size.imag * scale) + 2 * _MARGIN, _HEIGHTS[0])
        return cls(low + size / 2 - complex(_WIDTH, -height) / 2 / scale, scale, height)

    def place(self, points: Any) -> Any:
        """From m to units."""
        return np.conj(points - self.corner) * self.scale

    def described(self) -> dict[str, Any]:
        """For a template or the script, with a bar of round length."""
        metres = round_length(_WIDTH / 6 / self.scale)
        return {
            'size': [_WIDTH, self.height],
            'corner': [round(self.corner.real, 3), round(self.corner.imag, 3)],
            'scale': float(self.scale),
            'metres': metres,
        }


def dots(points: Array) -> str:
    """Drawn with round line caps, each point is a dot."""
    return ''.join(f'm{x} {y}h0' for x, y in _steps(points))


def line(points: Array) -> str:
    """One line through the points."""
    steps = _steps(points)
    rest = ' '.join(f'{x} {y}' for x, y in steps[1:] if x or y)
    return f'M{steps[0][0]} {steps[0][1]}l{rest or "0 0"}' if steps else ''


def round_length(most: float) -> float:
    """The greatest of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at most `most`."""
    power = 10.0 ** np.floor(np.log10(most))
    return float(max(step * power for step in (1, 2, 5) if step * power <= most * 1.001))


def _steps(points: Array) -> list[tuple[int, int]]:
    values = np.rint(points.astype(complex).view(float)).astype(int).tolist()
    steps = list(map(operator.sub, values, [0, 0, *values]))
    return list(zip(steps[::2], steps[1::2], strict=True))
