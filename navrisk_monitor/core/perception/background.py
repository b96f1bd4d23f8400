"""Where things have stood in the last seconds. A thin leg that flickers has not come anew."""

import numpy as np

from navrisk_monitor.core.samples import Array

_CELL = 0.08  # m
_SIDE = 256  # cells, a power of two; the grid wraps around
_MEMORY = 5.0  # s
_CORNERS = np.array([0, 1, _SIDE, _SIDE + 1])[:, None]
_BETWEEN = (1 + 1j) * _CELL / 2


class Background:
    """Each cell holds when a point last lay in it."""

    def __init__(self) -> None:
        self._times = np.full(_SIDE**2, -np.inf)

    def add(self, time: float, points: Array) -> None:
        """Take map points that are not known to move."""
        self._times.put(_cells(points), time, mode='wrap')

    def lacks(self, time: float, points: Array) -> Array:
        """Whether nothing has stood at each point, or in the cells nearest to it."""
        cells = _cells(points - _BETWEEN) + _CORNERS
        novel: Array = self._times.take(cells, mode='wrap').max(0) < time - _MEMORY
        return novel


def _cells(points: Array) -> Array:
    indices = np.floor(points.view(float) * (1 / _CELL)).astype(np.intp) & (_SIDE - 1)
    cells: Array = indices[::2] * _SIDE + indices[1::2]
    return cells
