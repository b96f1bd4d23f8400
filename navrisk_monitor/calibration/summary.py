"""What calibration tells the user."""

from collections.abc import Iterator, Sequence

import numpy as np

from navrisk_monitor.calibration import budget, trials
from navrisk_monitor.calibration.basis import RULES
from navrisk_monitor.calibration.choosing import ADAPTED, UNCHANGED, Choice, Evidence
from navrisk_monitor.calibration.stretches import Stretch, runs_of
from navrisk_monitor.calibration.trials import Trial
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK, Reason
from navrisk_monitor.replay.events.recording import REASONS
from navrisk_monitor.scoring import intervals
from navrisk_monitor.scoring.metrics import alarm_units

_LEVELS = 'WARN or ERROR', 'ERROR'
_UNSAFE = 10.0  # ERRORs of the braking check an hour, at the least


def table(evidence: Evidence, before: Sequence[Trial], after: Sequence[Trial]) -> str:
    """A block for each level."""
    blocks = [
        trials.columns(
            level, {'before': old.tally(evidence.moves), 'after': new.tally(evidence.moves)}
        )
        for level, old, new in zip(_LEVELS, before, after, strict=True)
    ]
    head = (
        f'On {before[0].drives.safe_hours * 60:.1f} min of safe driving and '
        f'{len(evidence.painted)} painted obstacles, with 95% intervals:'
    )
    return '\n\n'.join([head, *blocks])


def remarks(evidence: Evidence, choice: Choice, before: Trial, per_hour: float) -> Iterator[str]:
    """What was chosen, how sure that is, and what is amiss. `before` is the old ERROR's trial."""
    if len(choice.merits) > 1:
        merits = choice.merits
        best = UNCHANGED, *(max(names, key=merits.__getitem__) for names in (ADAPTED, RULES))
        yield (
            f'Chosen: {choice.name}. Warned 1 to 2 s ahead within the budget, on held-out driving: '
            + '; '.join(f'{name} {merits[name]:.0%}' for name in best)
            + '.'
        )
    yield _of_the_budget(evidence.drives, choice, per_hour)
    if choice.setting.lenient:
        yield (
            'The checks alone overran the budget, so the deviation warning is off, and the mover '
            'check warns later. The braking check is as it was.'
        )
    yield _of_errors(before.threshold, choice.trials[1])
    yield from _of_unsafe_driving(evidence.drives, len(before.drives.collisions))


def _of_the_budget(drives: list[Stretch], choice: Choice, per_hour: float) -> str:
    runs, _, column, threshold = choice.trials[0]
    count, hours = runs.false_alarms(column, threshold), runs.safe_hours
    most = intervals.count_limits(count)[1] / hours
    if most <= per_hour:
        return f'This driving proves the budget of {per_hour:g} false alarms an hour.'
    if count <= per_hour * hours:
        return (
            f'{hours * 60:.0f} min cannot prove a budget of {per_hour:g} false alarms an hour, so '
            f'the threshold is a cautious estimate. The rate is under {most:.0f} an hour, with 97% '
            'confidence. More driving narrows that.'
        )
    by_reason = runs_of(drives, (_by_reason(x, choice.setting.lenient, WARN_RISK) for x in drives))
    counts = {x.name.lower(): by_reason.false_alarms(i, 1.0) for i, x in enumerate(REASONS)}
    errors = choice.trials[1]
    stops = errors.drives.false_alarms(errors.column, errors.threshold)
    causes = ', '.join(f'{x} for {name}' for name, x in counts.items() if x) or 'none'
    return (
        f'The budget of {per_hour:g} an hour is NOT met, as ERROR and the checks heed no WARN '
        f'threshold. Of the {count} false alarms, {stops} reached ERROR, and the checks raised '
        f"{causes}. See why with navrisk replay, and check the robot's size, max_deceleration and "
        'reaction_time.'
    )


def _of_errors(before: float, after: Trial) -> str:
    if after.threshold == before:
        short = after.drives.safe_hours < budget.ENOUGH_FOR_ERROR
        return 'ERROR is as it was' + (
            ', as this is too little driving to judge it.' if short else '.'
        )
    cause = 'are too many' if after.threshold > before else 'surely stay rare'
    return f'error_threshold goes from {before:g} to {after.threshold:g}, as false ERRORs {cause}.'


def _of_unsafe_driving(drives: list[Stretch], contacts: int) -> Iterator[str]:
    runs = runs_of(drives, (_by_reason(x, False, ERROR_RISK) for x in drives))
    late = len(alarm_units(runs.scores[REASONS.index(Reason.BRAKING)] >= 1.0, runs.driving))
    if contacts or intervals.count_limits(late)[0] > _UNSAFE * runs.driving.sum() * STEP / 3600:
        yield (
            f'This driving is itself unsafe. Contacts: {contacts}. Times that the robot came up to '
            f'something faster than it could have stopped: {late}. Calibration does not '
            'silence that. Slow the robot, or correct max_deceleration and reaction_time.'
        )


def _by_reason(drive: Stretch, lenient: bool, least: float) -> Array:
    floor, reason = drive.checked(lenient)
    flags: Array = 1.0 * ((reason[:, None] == np.arange(len(REASONS))) & (floor >= least)[:, None])
    return flags
