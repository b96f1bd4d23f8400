"""How the model's outputs, the checks and the two thresholds make a risk."""

import math
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.model import Metadata
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK, WARNING_RATIO, Level, towards_error

ALWAYS = 2.0  # above any threshold
_HIGHEST_WARNING = ERROR_RISK - 0.01


class Thresholds(NamedTuple):
    """Of the model's score, and of its probability of a collision within 1 s."""

    warn: float
    error: float

    @classmethod
    def of(cls, model: Metadata, warn: float = 0.0, error: float = 0.0) -> 'Thresholds':
        """A model's own, where none is given."""
        return cls(warn or model.warn_threshold, error or model.error_threshold)

    def level(self, score: Any, imminence: Any) -> Any:
        """The level that the model's outputs call for by themselves. They may be arrays."""
        return np.where(imminence >= self.error, Level.ERROR, score >= self.warn)


class Scores(NamedTuple):
    """All that a verdict's level follows from, under any thresholds, before the hold."""

    score: float = math.nan
    imminence: float = math.nan
    floor: float = math.nan  # the risk from the checks alone

    def against_thresholds(self) -> tuple[float, float]:
        """The highest thresholds at which this is an alarm, and an ERROR."""
        return (
            ALWAYS if self.floor >= WARN_RISK else self.score,
            ALWAYS if self.floor >= ERROR_RISK else self.imminence,
        )

    def highest_thresholds(self, thresholds: Thresholds) -> tuple[float, float]:
        """As `against_thresholds`, where one threshold is changed and the other stays."""
        warn, error = self.against_thresholds()
        return ALWAYS if self.imminence >= WARNING_RATIO * thresholds.error else warn, error

    def risks(self, thresholds: Thresholds) -> tuple[float, float]:
        """The score and the imminence on the scale of `risk`. No score makes an ERROR."""
        score, warn = self.score, thresholds.warn
        if score < warn:
            warning = WARN_RISK * score / warn
        else:
            warning = WARN_RISK + (_HIGHEST_WARNING - WARN_RISK) * (score - warn) / (1 - warn)
        return warning, towards_error(self.imminence / thresholds.error)
