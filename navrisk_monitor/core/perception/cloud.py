"""A 3D lidar or a depth camera, flattened to the nearest obstacle in each degree.

A cloud tells neither its field of view nor its least range, so both are learned from its points.
"""

import math

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.view import Slopes
from navrisk_monitor.core.parameters import MAX_CLOUDS, Parameters, SelfHit
from navrisk_monitor.core.perception.beams import NOTHING, Beams
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.perception.sensor import Context
from navrisk_monitor.core.perception.sweeper import Returns, Sweeper
from navrisk_monitor.core.samples import Array, Cloud, Mount, Pose, Scan

MAX_POINTS = 2_500_000  # a full-HD depth image has 2,073,600
_ENOUGH = 140_000  # points; hundreds for each degree
_FARTHEST = 30.0  # m
_NEAREST = 0.02  # m; drivers write a missing point as the origin
_BEAMS = 3 * sectors.COUNT
_SPACING = math.tau / _BEAMS
_CELL = 0.05  # m of range
_CELLS = round(_FARTHEST / _CELL) + 2
_DENSE = (12, 60)  # points in a beam, from which an obstacle needs a second and a third
_LEAST_VIEW = 1.0  # rad about its axis
_LARGEST_GAP = 10  # sectors with no point yet that lie within its view all the same
_LARGEST_NEAR = 0.8  # m; few sensors have a greater least range
_AT_THE_EDGE = 1.35  # a camera's least range there, beside that on its axis
_SAME_MOUNT = 0.02  # m or rad


class CloudSensor(Sweeper[Cloud]):
    """One frame's PointCloud2s."""

    PARAMETER, MOST = 'cloud_topics', MAX_CLOUDS

    def __init__(self, topic: str, parameters: Parameters) -> None:
        super().__init__(topic, parameters)
        self._band = parameters.height_band()
        self._declared_hits = parameters.self_hits_of(topic)
        self._learned: _FieldOfView | None = None

    def take(self, reading: Cloud, odometer: Odometer) -> bool:
        self.pending = reading
        return True

    def flatten(self, sweep: Cloud, context: Context, pose: Pose) -> Returns | str:
        if flaw := flaw_of(len(sweep.points)):
            return flaw
        mount = sweep.mount
        if self._learned is None or not self._learned.serves(mount):
            self._learned = _FieldOfView(mount)
        with np.errstate(all='ignore'):
            x, y, z = (
                mount.rotation().astype(np.float32) @ sweep.points[:: thinning(len(sweep.points))].T
            )
            ranges = np.sqrt(x * x + y * y)
            valid = (ranges > _NEAREST) & (ranges < _FARTHEST) & (np.abs(z) < _FARTHEST)
        beams = (np.arctan2(y[valid], x[valid]) / _SPACING + (_BEAMS + 1.5)).astype(
            np.int16
        ) % _BEAMS
        order = beams.argsort(kind='stable')
        kept = valid.nonzero()[0].take(order)
        beams, ranges, rises = beams.take(order).astype(np.intp), ranges.take(kept), z.take(kept)
        # The rays above and below a part of the robot go on, so it must not hide them.
        outside = ranges > self._learned.edge(context).take(beams)
        beams, ranges, rises = beams[outside], ranges[outside], rises[outside]
        obstacle = self._band.holds(rises + mount.z, ranges, math.inf)
        nearest, heights = _nearest(beams[obstacle], ranges[obstacle], rises[obstacle] + mount.z)
        homes = beams // 3
        anything = _by_group(np.minimum, ranges, homes, sectors.COUNT, NOTHING)
        learned = self._learned
        learned.update(homes, rises / ranges, nearest)
        # It reads as a lidar that writes 0 for no return, as no point says that nothing is there.
        scan = Scan(
            sweep.time,
            sweep.source,
            np.where(nearest < NOTHING, nearest, 0.0),
            -_SPACING,
            _SPACING,
            _NEAREST,
            learned.far(anything),
            Mount(mount.x, mount.y, z=mount.z),
        )
        layout = learned.beams(scan, self._declared_hits)
        return Returns(
            scan,
            layout,
            layout.returns(scan.ranges),
            learned.covered & layout.view,
            learned.near(),
            anything,
            np.append(heights, 0.0),
            learned.slopes,
        )


def thinning(count: int) -> int:
    """Of that many points, one in how many is used."""
    return max(math.ceil(count / _ENOUGH), 1)


def flaw_of(count: int) -> str:
    """What makes a cloud of that many points unusable, or ''."""
    if count > MAX_POINTS:
        return f'{count:,} points, where the limit is {MAX_POINTS:,}, so thin the cloud'
    return ''


class _FieldOfView:
    """All that a sensor has shown from one mounting."""

    def __init__(self, mount: Mount) -> None:
        self._mount = mount
        self.slopes = Slopes(np.full(sectors.COUNT, NOTHING), np.full(sectors.COUNT, -NOTHING))
        # An optical frame looks along z, and lies on its side.
        rotation = mount.rotation()
        axis = rotation[:, 2 if abs(rotation[2, 1]) > abs(rotation[2, 2]) else 0]
        self.covered = sectors.span(math.atan2(axis[1], axis[0]) - _LEAST_VIEW / 2, _LEAST_VIEW)
        self._nearest = np.full(sectors.COUNT, NOTHING)
        self._farthest = 0.0
        self._beams: Beams | None = None
        self._edge: tuple[object, Array] | None = None

    def serves(self, mount: Mount) -> bool:
        return all(abs(x - y) < _SAME_MOUNT for x, y in zip(mount, self._mount, strict=True))

    def update(self, homes: Array, slopes: Array, nearest: Array) -> None:
        low = _by_group(np.minimum, slopes, homes, sectors.COUNT, NOTHING)
        high = _by_group(np.maximum, slopes, homes, sectors.COUNT, -NOTHING)
        self.slopes = Slopes(np.minimum(self.slopes.low, low), np.maximum(self.slopes.high, high))
        self.covered = sectors.bridged(self.covered | sectors.to_mask(low < NOTHING), _LARGEST_GAP)
        # Three neighbouring beams are no flying pixel.
        self._nearest = np.minimum(self._nearest, nearest.reshape(-1, 3).max(1))

    def near(self) -> Array:
        """Nothing shows that it can see nearer than it has seen."""
        least = min(float(self._nearest.min()), _LARGEST_NEAR)
        near: Array = np.minimum(self._nearest, _AT_THE_EDGE * least)
        return near

    def far(self, ranges: Array) -> float:
        """It reaches a little further than it has seen, and as far as a short camera at least."""
        self._farthest = max(self._farthest, float(ranges[ranges < NOTHING].max(initial=0.0)))
        return max(math.ceil(self._farthest + 0.5), 4.0) if self._farthest < 8 else _FARTHEST + 1

    def edge(self, context: Context) -> Array:
        """The range in each beam up to which a point is well inside the footprint."""
        if self._edge is None or self._edge[0] is not context.footprint:
            directions = np.exp(1j * _SPACING * (np.arange(_BEAMS) - 1))
            origin = complex(self._mount.x, self._mount.y)
            inside = context.footprint.clearance(np.array([origin]))[0] < _CELL
            reach = context.footprint.reach_from(origin, directions) * inside
            self._edge = context.footprint, reach - _CELL
        return self._edge[1]

    def beams(self, scan: Scan, self_hits: list[SelfHit]) -> Beams:
        if self._beams is None or self._beams.key != Beams.key_of(scan):
            self._beams = Beams(scan, self_hits)
        return self._beams


def _nearest(beams: Array, ranges: Array, heights: Array) -> tuple[Array, Array]:
    """Each beam's nearest range that other points bear out, and the mean height there."""
    cells = beams * _CELLS + (ranges * (1 / _CELL)).astype(np.intp) + 1
    counts = np.bincount(cells, minlength=_BEAMS * _CELLS + 1)
    support = counts.take(cells - 1) + counts.take(cells) + counts.take(cells + 1)
    needed = 1 + np.searchsorted(_DENSE, np.bincount(beams, minlength=_BEAMS), side='right')
    borne_out = np.where(support >= needed.take(beams), ranges, NOTHING)
    nearest = _by_group(np.minimum, borne_out, beams, _BEAMS, NOTHING)
    face = borne_out < nearest.take(beams) + _CELL
    total = np.bincount(beams, heights * face, _BEAMS)
    return nearest, total / np.maximum(np.bincount(beams, face, _BEAMS), 1)


def _by_group(reduce: np.ufunc, values: Array, groups: Array, count: int, empty: float) -> Array:
    """One value for each group. `groups` rise."""
    result = np.full(count, empty)
    starts = groups.searchsorted(np.arange(count + 1))
    filled = (starts[1:] > starts[:-1]).nonzero()[0]
    if len(filled):
        result[filled] = reduce.reduceat(values, starts[filled])
    return result
