"""The numbers that a model can read, each under its name.

Features are relative to the footprint and to the direction of travel, and mirrored so that the
threat is on the left. One model thus serves every size, reversing and sideways motion. Stored
models ask for features by name, so a name keeps its meaning for good.
"""

from collections.abc import Callable, Sequence

import numpy as np

from navrisk_monitor.core.forecast.features import (
    blockage,
    clearances,
    motion,
    movers,
    plan,
    rig,
    suspects,
    threat,
)
from navrisk_monitor.core.forecast.outlook import Outlook, look_out
from navrisk_monitor.core.forecast.window import Window
from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.core.samples import NO_POINTS, Array, Pose, Velocity
from navrisk_monitor.core.scene import Scene

Features = dict[str, float]

GROUPS: tuple[Callable[[Outlook], Features], ...] = (
    clearances.describe,
    motion.describe,
    rig.describe,
    threat.describe,
    movers.describe,
    suspects.describe,
    plan.describe,
    blockage.describe,
)


def describe(outlooks: Sequence[Outlook]) -> list[Features]:
    """Every feature of each, in the order of NAMES."""
    described: list[Features] = [{} for _ in outlooks]
    for group in GROUPS:
        for features, outlook in zip(described, outlooks, strict=True):
            features |= group(outlook)
    return described


def as_row(features: Features) -> Array:
    """Every feature, as a table of one row."""
    return np.fromiter(features.values(), np.float32, len(features))[None]


_EMPTY = Scene(0.0, Pose(), Circle(1.0), NO_POINTS, Velocity())
NAMES = tuple(describe([look_out(_EMPTY, Window())])[0])
