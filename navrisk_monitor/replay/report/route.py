"""The robot's path over the scanned walls. It grows coarser, not larger, as a bag goes on."""

import math
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.samples import NO_POINTS, Array
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.replay.report import svg

_STEADY_TURN = 0.3  # rad/s; scans lag the odometry, so faster turns smear the walls
_WALL_REACH = 3.0  # m; odometry's error in heading smears what is further
_BATCH = 100  # scans
_JUMP = 3.0  # m between two verdicts


class Trail(NamedTuple):
    """A bag's path and walls in m, in the map frame or else in the odometry's."""

    times: Array
    path: Array
    levels: Array
    walls: Array
    in_map: bool

    def drawn(self) -> dict[str, Any]:
        """For the page's script. The path is rows of time, x, y and level."""
        view = svg.View.around(np.concatenate([self.path, self.walls]))
        path = view.place(self.path).round()
        rows = zip(self.times.round(1).tolist(), path.tolist(), self.levels.tolist(), strict=True)
        return {
            'walls': svg.dots(np.unique(view.place(self.walls).round())),
            'path': [(time, int(x.real), int(x.imag), level) for time, x, level in rows],
            **view.described(),
        }


class Route:
    """Keeps at most `detail` points of walls, and a third as many of the path."""

    def __init__(self, detail: int) -> None:
        self._detail = detail
        self._last, self._scanned = 0j, -math.inf
        self._cell, self._spacing = 0.03, 0.03  # m
        self._start(False)

    def add(self, assessment: Assessment) -> None:
        """Take the next assessment. What came before the first localisation is dropped."""
        verdict, scene, place = assessment.verdict, assessment.scene, assessment.whereabouts
        if place is None:
            return
        if place.in_map and not self._in_map:
            self._start(True)
        position, vertices = place.pose.position, self._vertices
        jumped, self._last = abs(position - self._last) > _JUMP, position
        if jumped:  # a glitch would shrink the whole map, and a true jump shows by the next pose
            return
        _, last_position, last_level = vertices[-1] if vertices else (0.0, position, None)
        if verdict.level is not last_level or abs(position - last_position) > self._spacing:
            vertices.append((verdict.time, position, verdict.level))
            if len(vertices) > self._detail // 3:
                self._thin_path()
        steady = scene and abs(scene.velocity.angular) < _STEADY_TURN
        if scene and verdict.time - self._scanned > self._cell * (12 if steady else 100):
            self._scanned = verdict.time
            self._batch.append(place.pose.outward(scene.points[np.abs(scene.points) < _WALL_REACH]))
            if len(self._batch) >= _BATCH:
                self._merge_walls()

    def finish(self) -> Trail | None:
        """The trail; None if there was no odometry."""
        if not self._vertices:
            return None
        self._merge_walls()
        times, path, levels = map(np.array, zip(*self._vertices, strict=True))
        return Trail(times, path, levels, self._walls, self._in_map)

    def _start(self, in_map: bool) -> None:
        self._in_map = in_map
        self._walls = NO_POINTS
        self._batch: list[Array] = []
        self._vertices: list[tuple[float, complex, Level]] = []

    def _merge_walls(self) -> None:
        walls = np.concatenate([self._walls, *self._batch])
        self._walls, self._cell = thinned(walls, self._cell, self._detail)
        self._batch = []

    def _thin_path(self) -> None:
        """Of each two vertices, the first stays, at the graver level."""
        self._spacing *= 1.5
        pairs = zip(self._vertices[:-1:2], self._vertices[1::2], strict=False)
        kept = [(*first[:2], max(first[2], second[2], key=_gravity)) for first, second in pairs]
        self._vertices[:-1] = kept


def thinned(points: Array, cell: float, most: int) -> tuple[Array, float]:
    """One point to a cell, and the size to which the cells had to grow."""
    while len(kept := np.unique((points / cell).round(), return_index=True)[1]) > most:
        cell *= 1.3
    return points[kept], cell


def _gravity(level: Level) -> float:
    return 0.5 if level is Level.STALE else level
