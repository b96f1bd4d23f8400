"""What has begun to change, and where a mover has come to rest. Either may step into the way."""

import numpy as np

from navrisk_monitor.core.forecast.outlook import Outlook, squash
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.scene import Scene, Suspect

_TIMES = np.linspace(0.0, 1.5, 7)  # s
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
    ways = np.array([x.position + (x.velocity - own) * _TIMES for x in suspects])
    gaps = scene.footprint.clearance(ways.ravel()).reshape(ways.shape)
    gaps = np.minimum(gaps - [[x.size / 2] for x in suspects], FAR)
    index = int(gaps.min(1).argmin())
    return suspects[index], squash(float(gaps[index, 0])), squash(float(gaps[index].min()))
