"""Whether a zone excuses the moment."""

from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.geometry.rollouts import MEASURED
from navrisk_monitor.core.samples import Velocity

_NEAR = 0.3  # m


def is_slow(footprint: Footprint, velocity: Velocity, zone_speed: float) -> bool:
    """Whether no part of the outline advances faster than a zone expects."""
    return footprint.pace(velocity) <= zone_speed + 1e-6


def is_expected(outlook: Outlook, zone_speed: float) -> bool:
    """The robot is slow and is told to stay so, and nothing that moves is about to come near."""
    scene = outlook.scene
    slow = all(
        is_slow(scene.footprint, x, zone_speed) for x in (scene.velocity, scene.command) if x
    )
    return slow and not (scene.tracks and outlook.passing[MEASURED].min() < _NEAR)
