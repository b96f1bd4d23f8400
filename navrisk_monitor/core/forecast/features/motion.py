"""What the robot does and is told to do, and how that has changed over the window."""

import functools
import math
import operator

from navrisk_monitor.core.forecast.outlook import LAGS, Outlook, squash

_FULL_WINDOW = 0.7  # s


def describe(outlook: Outlook) -> dict[str, float]:
    """The step's summary and turns, each also as `NAME_change_LAG`."""
    scene, step, side = outlook.scene, outlook.step, outlook.threat.side
    now = [*step.summary.values(), *(side * turn for turn in step.turns.values())]
    values = list(now)
    for before in outlook.past:
        then = *before.summary.values(), *(side * turn for turn in before.turns.values())
        values += map(operator.sub, now, then)
    features = dict(zip(_names(*step.summary, *step.turns), values, strict=True))
    swing = scene.footprint.radius - scene.footprint.inner_radius
    return features | {
        'log_speed': math.log(abs(scene.velocity.linear) + 0.05),
        'rim_speed': abs(scene.velocity.angular) * swing,
        'history': min(scene.time - outlook.past[-1].time, _FULL_WINDOW),
        'command_overdue': scene.command_overdue,
        'speed_unrest': squash(outlook.unrest[0]),
        'turn_unrest': squash(outlook.unrest[1]),
    }


@functools.cache
def _names(*names: str) -> list[str]:
    return [*names, *(f'{name}_change_{lag}' for lag in LAGS for name in names)]
