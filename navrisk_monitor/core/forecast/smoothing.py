"""Evens out the model's score, as one odd scan is a weaker sign than two."""

import math
from typing import Any

SUREST = 13.8  # log-odds; beyond them a float32 probability tells nothing more
_TIME_CONSTANT = 0.11  # s


class Smoothing:
    """A moving average of log-odds within SUREST, or of an array of them."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._log_odds: Any = 0.0

    def update(self, time: float, log_odds: Any) -> Any:
        """The first pass as they are."""
        kept = math.exp(min(self._time - time, 0.0) / _TIME_CONSTANT)
        self._time, self._log_odds = time, kept * self._log_odds + (1 - kept) * log_odds
        return self._log_odds


def log_odds_of(chance: float) -> float:
    """Within SUREST."""
    least = math.exp(-SUREST)
    return math.log(max(chance, least) / max(1 - chance, least))
