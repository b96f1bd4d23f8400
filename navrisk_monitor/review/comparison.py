"""Whether some driving is surely better or worse than a baseline.

The legs of both are shuffled between the two, to see how often chance alone gives such a gap.
That assumes nothing of how the events are spread.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.review.fleet import CLOSE_CALL, Unit

BETTER, WORSE, UNSURE = 'better', 'worse', 'not surely either'
FEWEST = 70  # ways of dealing out the legs, as with four on each side; fewer can prove nothing
_LEVEL = 0.04  # under one in twenty, with room for the noise of the shuffling
_SHUFFLES, _BATCH = 10_000, 500


class Comparison(NamedTuple):
    """The outcome of the test against a baseline. `p_value` is two-sided."""

    outcome: str
    p_value: float
    with_contacts: bool
    legs: tuple[int, int]


def compare(units: Sequence[Unit], baseline: Sequence[Unit]) -> Comparison:
    """Test for a gap. A contact weighs as two near misses, if every bag tells of contacts.

    A sure gap for each hour counts only if the rates for each km lean the same way.
    """
    ours, theirs = ([x for x in side if x.seconds] for side in (units, baseline))
    every, count = ours + theirs, len(ours)
    with_contacts, legs = all('contact' in x.counts for x in every), (count, len(theirs))
    kinds = (CLOSE_CALL, 'contact') if with_contacts else ('near_miss',)
    harm = np.array([sum(x.counts[kind] for kind in kinds) for x in every], float)
    if not (ours and theirs and harm.any()):
        return Comparison(UNSURE, 1.0, with_contacts, legs)
    seconds, metres = np.array([(x.seconds, x.metres + 1e-6) for x in every]).T
    by_time, by_way = (harm - x * harm.sum() / x.sum() for x in (seconds, metres))
    excess, rng = by_time[:count].sum(), np.random.default_rng(0)
    batches = (
        rng.permuted(np.tile(by_time, (_BATCH, 1)), axis=1)[:, :count].sum(1)
        for _ in range(_SHUFFLES // _BATCH)
    )
    as_far = sum(np.count_nonzero(np.sign(excess) * x >= abs(excess) - 1e-9) for x in batches)
    p_value = min(2 * (int(as_far) + 1) / (_SHUFFLES + 1), 1.0)
    sure = p_value <= _LEVEL and excess * by_way[:count].sum() > 0
    return Comparison(
        (WORSE if excess > 0 else BETTER) if sure else UNSURE, p_value, with_contacts, legs
    )
