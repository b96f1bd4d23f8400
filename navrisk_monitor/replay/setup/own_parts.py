"""Finds where a lidar sees the robot itself: returns that keep their range while it drives."""

from collections.abc import Sequence

import numpy as np

from navrisk_monitor.core.geometry import sectors
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.parameters import SelfHit
from navrisk_monitor.core.perception.beams import NOTHING, Beams
from navrisk_monitor.core.perception.self_hits import NEAR_BODY
from navrisk_monitor.core.samples import Array, Mount
from navrisk_monitor.replay.setup.keyframes import Keyframe

_BAND = 0.025  # m within which a range counts as kept
_PRESENT = 0.6  # share of scans
# A wall keeps its range along a straight drive, and a round bin about a turn on the spot.
_LEAST_DRIVE = 0.5  # m
_LEAST_TURN = 1.0  # rad
_LEAST_FRAMES = 10


def find_self_hits(
    frames: Sequence[Keyframe], mount: Mount, footprint: Footprint
) -> list[SelfHit] | None:
    """The self-hits in the scan's own angles; None if the drive is too short to tell."""
    if len(frames) < _LEAST_FRAMES:
        return None
    positions, yaws = map(np.array, zip(*(frame.pose for frame in frames), strict=True))
    if np.abs(positions - positions[0]).max() < _LEAST_DRIVE or np.ptp(yaws) < _LEAST_TURN:
        return None
    ranges, angles = map(np.array, zip(*map(_nearest_by_sector, frames), strict=True))
    usual = np.sort(ranges, axis=0)[len(frames) // 3]
    steady = np.abs(ranges - usual) < _BAND
    turned = np.exp(1j * angles)
    middles = np.angle((turned * steady).sum(0))
    directions = np.exp(1j * (mount.yaw + (-middles if mount.upside_down else middles)))
    clearances = footprint.clearance(complex(mount.x, mount.y) + usual * directions)
    # Following a wall for most of a drive must not make it a part, so the turns count apart.
    turning = np.abs(np.diff(yaws, prepend=yaws[0])) > np.abs(np.diff(positions, prepend=0))
    present = np.minimum(steady.mean(0), steady[turning].mean(0) if turning.any() else 1.0)
    return [
        SelfHit(
            round(float(middles[run[0]]) - sectors.WIDTH, 3),
            round(float(middles[run[-1]]) + sectors.WIDTH, 3),
            round(float(usual[run].max()) + 1.5 * _BAND, 3),
        )
        for run in sectors.runs((present > _PRESENT) & (usual < NOTHING) & (clearances < NEAR_BODY))
    ]


def _nearest_by_sector(frame: Keyframe) -> tuple[Array, Array]:
    beams = Beams(frame.scan)
    ranges = beams.returns(frame.scan.ranges)
    nearest = beams.nearest(ranges.take(beams.by_sector))
    return ranges[nearest], beams.angles.take(nearest, mode='clip')
