"""Where the threat lies, and when and how it would be met."""

import numpy as np

from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.rollouts import TIMES

_SUPPORT = 0.2  # m; a thin leg or an outlier has no other point this near


def describe(outlook: Outlook) -> dict[str, float]:
    """With no threat, the gap and the time are 1 and the rest 0."""
    threat, bearing, gap, support = outlook.threat, 0j, 1.0, 0.0
    scene, unseen = outlook.scene, False
    if threat.point is not None:
        bearing = threat.point / outlook.heading / (abs(threat.point) + 1e-6)
        gap = threat.distance / (abs(threat.distance) + 0.5)
        support = 1 / int(np.count_nonzero(abs(outlook.rollouts.points - threat.point) < _SUPPORT))
        unseen = threat.point in scene.points[scene.remembered.start : scene.remembered.stop]
    return {
        'threat_ahead': bearing.real,
        'threat_aside': threat.side * bearing.imag,
        'threat_gap': gap,
        'threat_time': threat.mark / (len(TIMES) - 1),
        'threat_side_at_contact': abs(threat.offset.imag) / (abs(threat.offset) + 1e-6),
        'threat_support': support,
        'threat_speed': abs(threat.velocity),
        'threat_unseen': unseen,
    }
