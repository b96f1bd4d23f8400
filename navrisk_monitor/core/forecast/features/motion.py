"""What the robot does and is told to do, and how that has changed over the window."""

import math

from navrisk_monitor.core.forecast.outlook import LAGS, Outlook, squash

_FULL_WINDOW = 0.7  # s


def describe(outlook: Outlook) -> dict[str, float]:
    """The step's summary and turns, each also as `NAME_change_LAG`."""
    scene, step, side = outlook.scene, outlook.step, outlook.threat.side
    features = step.summary | {name: side * turn for name, turn in step.turns.items()}
    for lag, before in zip(LAGS, outlook.past, strict=True):
        for name, value in step.summary.items():
            features[f'{name}_change_{lag}'] = value - before.summary[name]
        for name, turn in step.turns.items():
            features[f'{name}_change_{lag}'] = side * (turn - before.turns[name])
    swing = scene.footprint.radius - scene.footprint.inner_radius
    return features | {
        'log_speed': math.log(abs(scene.velocity.linear) + 0.05),
        'rim_speed': abs(scene.velocity.angular) * swing,
        'history': min(scene.time - outlook.past[-1].time, _FULL_WINDOW),
        'command_overdue': scene.command_overdue,
        'speed_unrest': squash(outlook.unrest[0]),
        'turn_unrest': squash(outlook.unrest[1]),
    }
