"""The paper's metrics. `cost` is 0 where no failure follows."""

import numpy as np
from sklearn.metrics import roc_auc_score

from navrisk_monitor.core.samples import Array
from navrisk_monitor.training.labels import COSTS

SEVERE = COSTS['near_miss']

Metrics = dict[str, float]


def metrics(cost: Array, score: Array, threshold: float = 0.5) -> Metrics:
    """The metrics at one threshold. One is NaN where no row counts for it."""
    failing, alarm = cost > 0, score >= threshold
    hits, false = (alarm & failing).sum(), (alarm & ~failing).sum()
    weighted_hits, weighted_misses = ((1 + cost)[failing & x].sum() for x in (alarm, ~alarm))
    return {
        'high_severity_recall': _mean(alarm[cost >= SEVERE]),
        'collision_recall': _mean(alarm[cost >= COSTS['collision']]),
        'cost_detection_rate': cost[alarm].sum() / max(cost.sum(), 1),
        'cost_weighted_f1': 2 * weighted_hits / max(2 * weighted_hits + false + weighted_misses, 1),
        'missed_cost': cost[~alarm].sum(),
        'missed_collision_cost': cost[~alarm & (cost >= COSTS['collision'])].sum(),
        'false_positive_rate': _mean(alarm[~failing]),
        'accuracy': _mean(alarm == failing),
        'precision': _mean(failing[alarm]),
        'recall': _mean(alarm[failing]),
        'f1': 2 * hits / max(int(alarm.sum() + failing.sum()), 1),
        'auroc': roc_auc_score(failing, score) if 0 < failing.mean() < 1 else np.nan,
    }


def _mean(flags: Array) -> float:
    return float(flags.mean()) if len(flags) else np.nan
