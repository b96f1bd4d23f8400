"""What has begun to change, and where a mover has come to rest. Either may step into the way."""

import numpy as np

from navrisk_monitor.core.forecast.outlook import Outlook, squash
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.scene import Scene, Suspect

_TIMES = np.linspace(0.0, 1.5, 7).tolist()  # s
_NONE = Suspect(0j, 0j, 0.0, 0.0, 0.0, False)
_CLEAR = squash(FAR)


def describe(outlook: Outlook) -> dict[str, float]:
    """The gaps are the present one, and the least while both keep straight on."""
    features: dict[str, float] = {}
    scene = outlook.scene
    for name, moved in (('stirring', False), ('resting', True)):
        suspect, now, least = _nearest(scene, [x for x in scene.suspects if x.moved == moved])
        features |= {
            f'{name}_gap': now,
            f'{name}_least_gap': least,
            f'{name}_belief': suspect.belief,
            f'{name}_speed': min(abs(suspect.velocity), 2.0),
            f'{name}_age': squash(suspect.age),
            f'{name}_ahead': (suspect.position / outlook.heading).real
            / (abs(suspect.position) + 1e-6),
        }
    return features


def _nearest(scene: Scene, suspects: list[Suspect]) -> tuple[Suspect, float, float]:
    if not suspects:
        return _NONE, _CLEAR, _CLEAR
    own = scene.velocity.linear
    ways = np.array([x.position + (x.velocity - own) * time for x in suspects for time in _TIMES])
    rows = scene.footprint.clearance(ways).reshape(len(suspects), -1).tolist()
    least = [min(min(row) - x.size / 2, FAR) for x, row in zip(suspects, rows, strict=True)]
    index = least.index(min(least))
    now = min(rows[index][0] - suspects[index].size / 2, FAR)
    return suspects[index], squash(now), squash(least[index])
