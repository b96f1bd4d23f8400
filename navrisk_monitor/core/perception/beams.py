"""Where a scan's beams point in the base frame, and which of its readings are returns."""

import math
from collections.abc import Sequence

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.view import Slopes
from navrisk_monitor.core.parameters import SelfHit
from navrisk_monitor.core.samples import Array, Scan

MAX_BEAMS = 20_000
NOTHING = 1000.0  # m; stands for "no return", and stays finite under subtraction
_END = np.array([NOTHING], np.float32)
_FARTHEST = 50.0  # m
_LEVEL = 0.005  # rad
_THINNEST = 0.052  # rad
_SHORTEST = 1e-3  # m; drivers with a range_min of 0 write 0 for no return


def flaw_of(scan: Scan) -> str:
    """What makes a scan unusable whatever its ranges are, or ''."""
    count = len(scan.ranges)
    if not 0 < count <= MAX_BEAMS:
        return f'{count} beams, where 1 to {MAX_BEAMS} are taken'
    if not (abs(scan.angle_min) < 4 * math.pi and 1e-6 < abs(scan.angle_increment) < 7):
        return f'angle_min is {scan.angle_min:.3g} and angle_increment {scan.angle_increment:.3g}'
    if (count - 1) * abs(scan.angle_increment) > 1.5 * math.tau:
        return f'{count} beams {scan.angle_increment:.3g} rad apart go far past a full turn'
    if not (abs(scan.range_min) < 100 and max(scan.range_min, _SHORTEST) < scan.range_max):
        return f'range_min is {scan.range_min:.3g} and range_max {scan.range_max:.3g}'
    return ''


class Beams:
    """One layout of beams. It serves every scan with the same `key`."""

    def __init__(self, scan: Scan, self_hits: Sequence[SelfHit] = ()) -> None:
        self.key = self.key_of(scan)
        count, mount = len(scan.ranges), scan.mount
        own_angles = scan.angle_min + scan.angle_increment * np.arange(count)
        self.origin, self.height = complex(mount.x, mount.y), mount.z
        self.spacing = abs(scan.angle_increment)
        self.angles = mount.yaw + (-own_angles if mount.upside_down else own_angles)
        self.tilt: tuple[Array, Array] | None = None  # each beam's advance, level and upwards
        if abs(mount.pitch) + abs(mount.roll) > _LEVEL:
            x, y, z = mount.rotation()[:, :2] @ np.array([np.cos(own_angles), np.sin(own_angles)])
            self.angles = np.unwrap(np.arctan2(y, x))
            self.tilt = np.append(np.hypot(x, y), 1.0), np.append(z, 0.0)
        self.directions = np.exp(1j * np.append(self.angles, 0.0))
        # A thing that spans no more than `thinnest` rad may be an outlier.
        steps = max(round(_THINNEST / self.spacing), 2)
        self.thinnest = steps * self.spacing
        self.neighbours = np.outer(
            [-1, 1], [1, steps, steps + 1, 2 * steps, 2 * steps + 1]
        ).reshape(-1, 1)
        self.near = np.full(sectors.COUNT, max(scan.range_min, 0.0))
        self.far = min(scan.range_max, _FARTHEST)
        self.longest = min(scan.range_max * (1 - 1e-5), NOTHING / 2)
        self.shortest = np.full(count, max(scan.range_min, _SHORTEST), np.float32)
        for start, end, reach in self_hits:
            within = (own_angles - start) % math.tau <= _width(start, end)
            self.shortest[within] = np.maximum(self.shortest[within], reach)
        first, last = sorted(self.angles[[0, -1]].tolist())
        self.view = sectors.span(first - self.spacing / 2, last - first + self.spacing)
        # One row a sector, filled up with the index of a beam past the last that never returns.
        homes = sectors.sectors_of(self.angles)
        order = homes.argsort(kind='stable')
        homes = homes[order]
        places = np.arange(count) - homes.searchsorted(homes)
        self.by_sector = np.full((sectors.COUNT, places.max() + 1), count)
        self.by_sector[homes, places] = order
        self._row_starts = np.arange(sectors.COUNT) * self.by_sector.shape[1]
        self.slopes: Slopes | None = None
        if self.tilt:
            rises = np.append((self.tilt[1] / self.tilt[0])[:-1], np.nan).take(self.by_sector)
            low, high = np.fmin.reduce(rises, axis=1), np.fmax.reduce(rises, axis=1)
            self.slopes = Slopes(low, high)
            # Where every beam ends on the floor, it sees no further than that.
            falls = [-x for x in high[sectors.to_flags(sectors.span(mount.yaw, 0.1))] if x < 0]
            if falls and mount.z > 0:
                self.far = min(self.far, mount.z / min(falls))
        self.hidden: Array | None = None  # the sectors that declared parts block
        if self_hits:
            hidden: Array = np.append(self.shortest > max(scan.range_min, _SHORTEST) + 1e-3, False)
            self.hidden = hidden[self.by_sector].max(1)

    @staticmethod
    def key_of(scan: Scan) -> tuple[object, ...]:
        """All that a layout depends on."""
        return (len(scan.ranges), *scan[3:8])

    def returns(self, ranges: Array) -> Array:
        """The ranges, NOTHING for each that is no return, and one more NOTHING at the end."""
        returned = (ranges >= self.shortest) & (ranges < self.longest)
        clean: Array = np.concatenate([np.where(returned, ranges, _END), _END])
        return clean

    def nearest(self, table: Array) -> Array:
        """Each sector's beam with the least value in `table`, which is laid out as `by_sector`."""
        beams: Array = self.by_sector.take(table.argmin(1) + self._row_starts)
        return beams


def _width(start: float, end: float) -> float:
    return math.tau if end - start >= math.tau - 1e-2 else (end - start) % math.tau


def declared_blind(blind_sectors: Sequence[float]) -> int:
    """The `blind_sectors` parameter as a mask."""
    mask = 0
    for start, end in zip(blind_sectors[::2], blind_sectors[1::2], strict=True):
        mask |= sectors.span(start, _width(start, end))
    return mask
