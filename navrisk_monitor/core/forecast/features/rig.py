"""The robot's size, and what its inputs give."""

import cmath
import math

from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry import sectors


def describe(outlook: Outlook) -> dict[str, float]:
    """Views are shares of the directions."""
    scene = outlook.scene
    return {
        'radius': scene.footprint.radius,
        'inner_radius': scene.footprint.inner_radius,
        'has_command': scene.command is not None,
        'has_lidar': scene.has_lidar,
        'view': scene.view.bit_count() / sectors.COUNT,
        'view_ahead': sectors.share_seen(scene.view, cmath.phase(outlook.heading), math.pi),
        'lone_share': scene.lone_share,
    }
