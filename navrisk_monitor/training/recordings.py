"""A user's bags: labelled from what happened next, and in part held out to compare two models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import WARN_RISK, Level
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.replay.playing.run import recording_of
from navrisk_monitor.scoring.metrics import HEADLINE_LEAD
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track, around, flags_at
from navrisk_monitor.tables import markdown
from navrisk_monitor.training.examples import Examples, Moment, moment

_LONE_SPLIT = 2 / 3  # of a single bag is trained on
_SIGNIFICANT = 0.05


class Part(NamedTuple):
    """A bag from one share of its length to another."""

    path: Path
    parameters: Mapping[str, Any]
    namespace: str | None = None
    start: float = 0.0
    end: float = 1.0


def split(bags: Sequence[Part]) -> tuple[list[Part], list[Part]]:
    """Those to train on, and those held out: each third bag, or the end of a single one."""
    if len(bags) == 1:
        return [bags[0]._replace(end=_LONE_SPLIT)], [bags[0]._replace(start=_LONE_SPLIT)]
    return [bag for index, bag in enumerate(bags) if index % 3 != 1], list(bags[1::3])


def examples_of(part: Part) -> Examples:
    """Nothing is known of a moment before a STALE stretch, or before the end."""
    seen: list[Moment] = []
    try:
        recording = recording_of(
            part.path, part.parameters, part.namespace, watch=lambda x: seen.append(moment(x))
        )
    except NavriskError as error:
        raise NavriskError(f'{part.path}: {error}') from None
    length = len(recording.level)
    clearances = np.nan_to_num(recording.clearance, nan=1.0)
    examples = Examples.of(seen, recording.track, clearances, part.end * length * STEP - HORIZON)
    unknown = around(recording.level == Level.STALE, HORIZON, 0.0)
    steps = np.minimum(np.round(examples.times / STEP).astype(int), length - 1)
    return examples._replace(usable=examples.usable & ~unknown[steps])


def risks_of(models: Sequence[str], part: Part) -> tuple[Track, Array]:
    """The track, with contacts and near misses alike as its collisions, and each model's risks."""
    risks = []
    for model in models:
        parameters = {**part.parameters, 'model': model, 'warn_threshold': 0, 'error_threshold': 0}
        recording = recording_of(part.path, parameters, part.namespace)
        risks.append(np.nan_to_num(recording.risk))
    events, length = recording.events(), len(recording.risk)
    flags = flags_at(np.append(events['contact'], events['near_miss']) * STEP, length)
    first = int(part.start * length)
    track = Track(*(x[first:] for x in recording.track._replace(collision=flags)))
    return track, np.column_stack(risks)[first:]


def comparison(runs: Runs) -> str:
    """Whether the second model beats the first, the shipped one, at no more false alarms."""
    allowed = runs.false_alarm_rate(0, WARN_RISK)
    contenders = {
        'shipped': (0, WARN_RISK),
        'new': (1, WARN_RISK),
        'new, at no more false alarms': (1, runs.threshold_for_budget(1, allowed)),
    }
    warned = [runs.before_collisions(c, HEADLINE_LEAD) >= t for c, t in contenders.values()]
    rows = [
        (name, f'{hits.sum()} of {len(hits)}', f'{runs.false_alarm_rate(*contender):.0f}')
        for (name, contender), hits in zip(contenders.items(), warned, strict=True)
    ]
    gained, lost = int((warned[2] & ~warned[0]).sum()), int((warned[0] & ~warned[2]).sum())
    if gained + lost and binomtest(gained, gained + lost).pvalue < _SIGNIFICANT:
        outcome = 'beats the shipped one' if gained > lost else 'is worse than the shipped one'
    else:
        outcome = 'is not shown to beat the shipped one. More recordings would tell'
    header = ('model', 'contacts and near misses warned at 1 s', 'false alarms an hour')
    return (
        f'On held-out recordings, with {runs.safe_hours * 60:.1f} min of safe driving:\n\n'
        f'{markdown(header, rows)}\n\n'
        f'It gains {gained} events and loses {lost}. The new model {outcome}.'
    )
