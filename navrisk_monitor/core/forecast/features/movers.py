"""The most pressing thing that moves."""

from navrisk_monitor.core.forecast.outlook import Outlook


def describe(outlook: Outlook) -> dict[str, float]:
    """Its velocity is weighed by the belief in it."""
    mover = outlook.mover
    drift = mover.velocity / outlook.heading * mover.belief
    return {
        'mover_belief': mover.belief,
        'mover_ahead': drift.real,
        'mover_aside': outlook.threat.side * drift.imag,
        'changed_share': mover.changed_share,
    }
