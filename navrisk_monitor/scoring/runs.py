"""Many episodes' scores on one grid, so that thresholds can be tuned and judged."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Array
from navrisk_monitor.scoring.metrics import HEADLINE_LEAD, LEADS, alarm_units
from navrisk_monitor.scoring.track import Track, onsets, steps

_GAP = steps(max(LEADS)) + 1  # steps of silence before each episode
_CANDIDATES = 120  # thresholds that are tried before the bisection


class Runs(NamedTuple):
    """Episodes end to end. `scores` is [contender, step]; a STALE NaN is a miss and an alarm."""

    scores: Array
    safe: Array
    collisions: Array  # their steps
    episodes: Array  # each step's episode
    driving: Array

    @classmethod
    def of(cls, episodes: Iterable[tuple[Track, Array]]) -> 'Runs':
        """From each episode's track and its scores as [step, contender]."""
        scores, safe, collisions, owners, driving = [], [], [], [], []
        for index, (track, values) in enumerate(episodes):
            scores += [np.full((_GAP, values.shape[1]), -np.inf, np.float32), values]
            safe += [np.zeros(_GAP, bool), track.safe()]
            collisions += [np.zeros(_GAP, bool), track.collision]
            driving += [np.zeros(_GAP, bool), track.driving]
            owners.append(np.full(_GAP + len(values), index))
        return cls(
            np.ascontiguousarray(np.concatenate(scores, dtype=np.float32).T),
            np.concatenate(safe),
            onsets(np.concatenate(collisions)),
            np.concatenate(owners),
            np.concatenate(driving),
        )

    @property
    def safe_hours(self) -> float:
        """The safe time of all the episodes."""
        return int(np.count_nonzero(self.safe)) * STEP / 3600

    def before_collisions(self, contender: int, lead: float) -> Array:
        """The score `lead` seconds before each collision."""
        scores: Array = np.nan_to_num(
            self.scores[contender, self.collisions - steps(lead)], nan=-1e9
        )
        return scores

    def warned(self, contender: int, threshold: float, lead: float = HEADLINE_LEAD) -> int:
        """The number of collisions that are warned of `lead` seconds ahead."""
        return int(np.count_nonzero(self.before_collisions(contender, lead) >= threshold))

    def recall(self, contender: int, threshold: float, lead: float = HEADLINE_LEAD) -> float:
        """The share of collisions warned."""
        return self.warned(contender, threshold, lead) / max(len(self.collisions), 1)

    def alarm(self, contender: int, threshold: float) -> Array:
        """The steps that count as an alarm in safe time."""
        false: Array = ~(self.scores[contender] < threshold) & self.safe
        return false

    def false_alarms(self, contender: int, threshold: float) -> int:
        """The number of false alarms."""
        return len(alarm_units(self.alarm(contender, threshold), self.safe))

    def false_alarm_rate(self, contender: int, threshold: float) -> float:
        """False alarms an hour."""
        return self.false_alarms(contender, threshold) / max(self.safe_hours, 1e-9)

    def threshold_for_recall(self, contender: int, recall: float) -> float:
        """The highest threshold that warns of this share of collisions at the headline lead."""
        ranked = np.sort(self.before_collisions(contender, HEADLINE_LEAD))[::-1]
        return float(ranked[max(int(np.ceil(recall * len(ranked) - 1e-9)) - 1, 0)])

    def threshold_for_budget(self, contender: int, per_hour: float) -> float:
        """The lowest threshold down to which false alarms keep to the budget; inf if none does."""
        kept, broken = np.inf, -np.inf
        for threshold in self.thresholds(contender):
            if self.false_alarm_rate(contender, threshold) > per_hour:
                broken = threshold
                break
            kept = threshold
        if np.isfinite(kept + broken):
            for _ in range(6):
                middle = (kept + broken) / 2
                within = self.false_alarm_rate(contender, middle) <= per_hour
                kept, broken = (middle, broken) if within else (kept, middle)
        return float(kept)

    def thresholds(self, contender: int) -> Iterator[float]:
        """Falling thresholds, from one that never fires in safe time to one that mostly does."""
        scores = self.scores[contender, self.safe]
        ranked = np.sort(scores[np.isfinite(scores)])[::-1]
        if len(ranked):
            yield float(np.nextafter(ranked[0], np.float32(np.inf)))
            ranks = np.geomspace(1, 0.8 * len(ranked) + 1, _CANDIDATES).astype(int) - 1
            yield from np.unique(ranked[ranks])[::-1].tolist()
