"""Where the threat lies, and when and how it would be met."""

import numpy as np

from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.rollouts import TIMES

_SUPPORT = 0.2  # m; a thin leg or an outlier has no other point this near
_WALL = 0.8  # m; what reaches this far from the threat is no single thing
_LONGEST = 2.0  # s


def describe(outlook: Outlook) -> dict[str, float]:
    """With no threat, the gap and the time are 1 and the rest 0."""
    threat, bearing, gap, support = outlook.threat, 0j, 1.0, 0.0
    scene, unseen, extent = outlook.scene, False, 0.0
    if threat.point is not None:
        bearing = threat.point / outlook.heading / (abs(threat.point) + 1e-6)
        gap = threat.distance / (abs(threat.distance) + 0.5)
        apart = np.abs(outlook.rollouts.points - threat.point)
        near = apart[apart < _WALL].tolist()
        support, extent = 1 / len([x for x in near if x < _SUPPORT]), max(near)
        if kept := scene.remembered:
            unseen = threat.point in scene.points[kept.start : kept.stop].tolist()
    return {
        'threat_ahead': bearing.real,
        'threat_aside': threat.side * bearing.imag,
        'threat_gap': gap,
        'threat_time': threat.mark / (len(TIMES) - 1),
        'threat_side_at_contact': abs(threat.offset.imag) / (abs(threat.offset) + 1e-6),
        'threat_support': support,
        'threat_speed': abs(threat.velocity),
        'threat_unseen': unseen,
        'threat_extent': extent,
        'threat_for': min(outlook.on_course, _LONGEST),
    }
