"""How soon, how deep and for how long the plan has led into something."""

from navrisk_monitor.core.forecast.blockage import DEPTHS
from navrisk_monitor.core.forecast.outlook import Outlook, squash

_LONGEST = 2.5  # s


def describe(outlook: Outlook) -> dict[str, float]:
    """`plan_blocked_urgency` is 1 / (1 s + the time to get there), or 0."""
    times, durations, clearance = outlook.blockage
    features = {'plan_clearance': squash(clearance)}
    for depth, time, duration in zip(DEPTHS, times, durations, strict=True):
        urgency, lasting = 1 / (1 + time), min(duration, _LONGEST)
        features[f'plan_{depth}_urgency'] = urgency
        features[f'plan_{depth}_for'] = lasting
        features[f'plan_{depth}_alarm'] = urgency * min(lasting, 1.0)
    return features
