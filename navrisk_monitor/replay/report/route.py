"""The robot's path over the scanned walls. It grows coarser, not larger, as a bag goes on."""

import bisect
import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.samples import NO_POINTS, Array, Pose
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.replay.report import svg

WIDTH, HEIGHT = 1200, 800  # SVG units
_MARGIN = 50
_STEADY_TURN = 0.3  # rad/s; scans lag the odometry, so faster turns smear the walls
_WALL_REACH = 3.0  # m; odometry's error in heading smears what is further
_BATCH = 100  # scans
_FARTHEST = 1e6  # m


class RouteMap(NamedTuple):
    """Path data, and places in SVG units."""

    walls: str
    paths: dict[str, str]  # by level
    start: complex
    marks: list[complex]
    metres: float  # of the scale bar
    bar: float


class Route:
    """Keeps at most `detail` points of walls, and about as many of the path."""

    def __init__(self, detail: int) -> None:
        self._detail = detail
        self._cell, self._spacing = 0.03, 0.03  # m
        self._walls = NO_POINTS
        self._batch: list[Array] = []
        self._vertices: list[tuple[float, complex, Level]] = []
        self._frame = Pose()
        self._run = -1
        self._scanned = -math.inf

    def add(self, assessment: Assessment) -> None:
        """Take the next assessment."""
        verdict, scene, vertices = assessment.verdict, assessment.scene, self._vertices
        if scene is None:
            if vertices and vertices[-1][2] is not Level.STALE:
                vertices.append((verdict.time, vertices[-1][1], Level.STALE))
            return
        if scene.run != self._run:
            self._run, frame = scene.run, scene.odom_frame.inverse()
            self._frame = frame if abs(frame.position) < _FARTHEST else self._frame
        place = self._frame.outward(scene.pose.position)
        _, last_place, last_level = vertices[-1] if vertices else (0.0, place, None)
        if verdict.level is not last_level or abs(place - last_place) > self._spacing:
            vertices.append((verdict.time, place, verdict.level))
            if len(vertices) > self._detail:
                self._thin_path()
        steady = abs(scene.velocity.angular) < _STEADY_TURN
        if verdict.time - self._scanned > self._cell * (12 if steady else 100):
            self._scanned = verdict.time
            near = scene.points[np.abs(scene.points) < _WALL_REACH]
            self._batch.append(self._frame.then(scene.pose).outward(near))
            if len(self._batch) >= _BATCH:
                self._merge_walls()

    def draw(self, times: Sequence[float]) -> RouteMap | None:
        """The map with a mark at each of the times, if there was any verdict."""
        if not self._vertices:
            return None
        self._merge_walls()
        moments, places, levels = zip(*self._vertices, strict=True)
        path = np.array(places)
        everything = np.concatenate([path, self._walls]).conj()
        low = complex(everything.real.min(), everything.imag.min())
        size = complex(everything.real.max(), everything.imag.max()) - low
        scale = min(
            (WIDTH - 2 * _MARGIN) / max(size.real, 1.0),
            (HEIGHT - 2 * _MARGIN) / max(size.imag, 1.0),
        )
        shift = complex(WIDTH, HEIGHT) / 2 - (low + size / 2) * scale
        path = path.conj() * scale + shift
        paths, start = dict.fromkeys((Level.STALE, Level.OK, Level.WARN, Level.ERROR), ''), 0
        for level, run in groupby(levels):
            end = start + len(list(run))
            paths[level] += svg.line(path[start : end + 1])
            start = end
        metres = svg.round_length(WIDTH / 6 / scale)
        return RouteMap(
            svg.dots(np.unique((self._walls.conj() * scale + shift).round())),
            {level.name: data for level, data in paths.items() if data},
            complex(path[0]),
            [complex(path[max(bisect.bisect(moments, time) - 1, 0)]) for time in times],
            metres,
            metres * scale,
        )

    def _merge_walls(self) -> None:
        walls = np.concatenate([self._walls, *self._batch])
        while (
            len(kept := np.unique((walls / self._cell).round(), return_index=True)[1])
            > self._detail
        ):
            self._cell *= 1.3
        self._walls, self._batch = walls[kept], []

    def _thin_path(self) -> None:
        """Of each two vertices, the first stays, at the graver level."""
        self._spacing *= 1.5
        pairs = zip(self._vertices[:-1:2], self._vertices[1::2], strict=False)
        thinned = [(*first[:2], max(first[2], second[2], key=_gravity)) for first, second in pairs]
        self._vertices[:-1] = thinned


def _gravity(level: Level) -> float:
    return 0.5 if level is Level.STALE else level
