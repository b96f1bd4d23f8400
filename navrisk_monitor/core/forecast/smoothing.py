"""Evens out the model's score, as one odd scan is a weaker sign than two."""

import math

_TIME_CONSTANT = 0.11  # s
_SUREST = 1e-6


class Smoothing:
    """A moving average of the log-odds."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._log_odds = 0.0

    def update(self, time: float, score: float) -> float:
        """The first score passes as it is."""
        score = min(max(score, _SUREST), 1 - _SUREST)
        kept = math.exp(min(self._time - time, 0.0) / _TIME_CONSTANT)
        self._time = time
        self._log_odds = kept * self._log_odds + (1 - kept) * math.log(score / (1 - score))
        return 1 / (1 + math.exp(-self._log_odds))
