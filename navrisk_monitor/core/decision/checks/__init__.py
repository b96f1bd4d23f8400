"""Risks that hold whatever the model says. Each check has a reason and parameters of its own."""

from collections.abc import Callable

from navrisk_monitor.core.decision.checks import (
    blind_motion,
    braking,
    closing_in,
    deviation,
    mover,
    outrun,
    swing,
    too_close,
    unsure,
)
from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import Reason

Check = Callable[[Forecast, Parameters], float]  # gives a risk

# Of two with the same risk, the first names the reason.
CHECKS: tuple[tuple[Reason, Check], ...] = (
    (Reason.BLIND_MOTION, blind_motion.risk),
    (Reason.UNSURE_RULE, unsure.risk),
    (Reason.BRAKING, braking.risk),
    (Reason.MOVER, mover.risk),
    (Reason.TOO_CLOSE, too_close.risk),
    (Reason.TOO_CLOSE, closing_in.risk),
    (Reason.TOO_CLOSE, swing.risk),
    (Reason.OUTRUNS_SENSORS, outrun.risk),
    (Reason.PATH_DEVIATION, deviation.risk),
)


def worst(forecast: Forecast, parameters: Parameters) -> tuple[float, Reason]:
    """The highest risk that any check finds."""
    highest, reason = 0.0, Reason.CLEAR
    for own_reason, check in CHECKS:
        if (risk := check(forecast, parameters)) > highest:
            highest, reason = risk, own_reason
    return highest, reason
