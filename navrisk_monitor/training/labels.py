"""What each moment is labelled with: the failures of the seconds that follow it."""

from collections.abc import Mapping

import numpy as np

from navrisk_monitor.core.forecast.model import AT_HORIZON, HORIZON, KINDS, OUTPUTS
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.scoring.track import Track, steps

COSTS = {'collision': 10.0, 'near_miss': 5.0, 'path_deviation': 1.0}
_CLOSER = 0.01  # m
# How much a moment counts, by the seconds to its collision. Later an alarm is easy and of little
# use, and earlier it is more of a guess.
_RUN_UP = (0.0, 0.8, 0.9, 1.3, 1.4, 2.3, 2.4), (0.025, 0.025, 0.5, 0.5, 0.3, 0.3, 0.0)
_BEFORE_NEAR_MISS = 0.24  # 1 to 2 s before; many robots come that close as a matter of course
_UNSAFE = 0.3  # against an alarm, for a moment outside safe time that has no near miss within 2 s


def targets(track: Track, clearances: Array, times: Array) -> Array:
    """One row of OUTPUTS for each time. A collision counts as a near miss too.

    A near miss is a target only if the robot comes closer than it is, as an alarm for driving
    away from a wall would help nobody.
    """
    now = np.minimum(np.round(times / STEP).astype(int), len(clearances) - 1)
    ahead = np.minimum(now[:, None] + np.arange(1, steps(HORIZON) + 1), len(clearances) - 1)
    closer = clearances[ahead] < clearances[now, None] - _CLOSER
    failures = {
        'collision': track.collision[ahead],
        'near_miss': (track.near_miss[ahead] & closer) | track.collision[ahead],
        'path_deviation': track.path_deviation[ahead],
    }
    return np.stack([failures[kind][:, : steps(time)].any(1) for kind, time in OUTPUTS], axis=1)


def lessons(track: Track, labels: Array, times: Array) -> Array:
    """For each time, how much it calls for an alarm (above 0) or against one (below 0)."""
    collisions = np.append(np.flatnonzero(track.collision) * STEP, np.inf)
    due = np.interp(collisions[np.searchsorted(collisions, times)] - times, *_RUN_UP)
    collision = labels[:, AT_HORIZON[0]]
    soon, now = (labels[:, OUTPUTS.index(('near_miss', seconds))] for seconds in (2.0, 1.0))
    safe = track.safe().take(np.round(times / STEP).astype(int), mode='clip')
    harmless = np.where(soon, _BEFORE_NEAR_MISS * ~now, np.where(safe, -1.0, -_UNSAFE))
    weights: Array = np.where(collision, due, harmless).astype(np.float32)
    return weights


def worst_cost(failures: Array, costs: Mapping[str, float]) -> Array:
    """The cost of each row's worst failure, from a column for each of KINDS; 0 for none."""
    worst: Array = (failures * [costs[kind] for kind in KINDS]).max(1)
    return worst
