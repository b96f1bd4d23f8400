"""How near each path has come to an obstacle by each of several times."""

import numpy as np

from navrisk_monitor.core.forecast.outlook import Outlook, squash
from navrisk_monitor.core.geometry.rollouts import (
    COMMANDED,
    EXPECTED,
    PATHS,
    TIMES,
    time_to_contact,
)

_LOOKS = np.array([1, 3, 5, 7, 8, 10, 11])  # indices into TIMES[1:]
_PLACES = np.arange(len(PATHS) + 1)[:, None] * (len(TIMES) - 1) + _LOOKS
_MARGINS = {'commanded_urgency_5cm': 0.05, 'commanded_urgency_12cm': 0.12}
_VEERS = {1.0: {'left': 'toward', 'right': 'away'}, -1.0: {'left': 'away', 'right': 'toward'}}


def _name(path: str, look: int) -> str:
    return f'{path}_{TIMES[1 + look]:g}s'


# The names keep their order, and the two veering paths change places with the threat's side.
_NAMES = [_name(_VEERS[1.0].get(x, x), look) for x in (*PATHS, 'mover') for look in _LOOKS]
_ORDER = {
    side: _PLACES.ravel()[
        [
            _NAMES.index(_name(veers.get(path, path), look))
            for path in (*PATHS, 'mover')
            for look in _LOOKS
        ]
    ]
    for side, veers in _VEERS.items()
}


def describe(outlook: Outlook) -> dict[str, float]:
    """Such as `commanded_1.1s`."""
    clearances = np.concatenate([outlook.clearances, outlook.passing[EXPECTED, None]])
    lowest = np.minimum.accumulate(clearances[:, 1:], axis=1)
    looks = squash(lowest.take(_ORDER[outlook.threat.side]) - outlook.overlap)
    features = dict(zip(_NAMES, looks.tolist(), strict=True))
    commanded, times = outlook.rollouts.clearances[COMMANDED], outlook.rollouts.grid.times.tolist()
    for name, margin in _MARGINS.items():
        features[name] = 1 / (0.5 + time_to_contact((commanded - margin).tolist(), times))
    return features
