"""Runs the whole monitor and every setting of every rule over one episode."""

from collections.abc import Iterable, Sequence

import numpy as np

from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Array, Command, Plan, Sample
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import Reason
from navrisk_monitor.scoring import rules
from navrisk_monitor.scoring.track import Track, held, on_grid

# The columns: the contenders, and two remarks on the monitor. The rules' settings follow these.
MONITOR, UNCERTAINTY, BLIND, MODEL_ALONE, WITHOUT_PLAN, WITHOUT_INTENT, FIRST_RULE = range(7)


def trial(
    model: Model, parameters: Parameters, samples: Sequence[Sample], track: Track, ablate: bool
) -> Array:
    """Scores as [step, contender]. Without `ablate`, the monitor's three columns are the same."""
    monitor, rivals = Monitor(parameters, model), rules.Rules()
    rows, rule_rows = [], []
    for assessment in play(monitor, samples):
        verdict, scene = assessment.verdict, assessment.scene
        blind = verdict.reason is Reason.BLIND_MOTION
        unchecked = max(assessment.scores.risks(monitor.thresholds)) if scene else 0.0
        rows.append((verdict.time, verdict.risk, verdict.uncertainty, blind, unchecked))
        rule_rows.append(rivals.scores(scene))
    table = np.array(rows).reshape(-1, 5)
    times, length = table[:, 0], len(track.driving)
    table[:, 4:] = held(times, table[:, 4:], parameters.hold_time)
    own = on_grid(times, table[:, 1:], length)
    rule_scores = np.array(rule_rows, np.float32).reshape(-1, len(rules.SETTINGS))
    ruled = on_grid(times, held(times, rule_scores, parameters.hold_time), length, -np.inf)
    columns, risk = [], own[:, 0]
    for kind in (Plan, Command):
        if ablate and any(isinstance(sample, kind) for sample in samples):
            samples = [sample for sample in samples if not isinstance(sample, kind)]
            risk = _risks(Monitor(parameters, model), samples, length)
        columns.append(risk)
    return np.column_stack([own, *columns, ruled]).astype(np.float32)


def _risks(monitor: Monitor, samples: Iterable[Sample], length: int) -> Array:
    table = np.array([(x.time, x.risk) for x, *_ in play(monitor, samples)]).reshape(-1, 2)
    return on_grid(table[:, 0], table[:, 1], length)
