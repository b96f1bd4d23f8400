"""The monitor's one result."""

from typing import NamedTuple

from navrisk_monitor.core.decision.levels import Scores
from navrisk_monitor.core.forecast.forecaster import Forecast
from navrisk_monitor.core.perception.localisation import Whereabouts
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Verdict


class Assessment(NamedTuple):
    """A verdict with all that it was made from. A STALE one has no forecast, and NaN scores."""

    verdict: Verdict
    forecast: Forecast | None = None
    scores: Scores = Scores()
    whereabouts: Whereabouts | None = None  # None until there is odometry

    @property
    def scene(self) -> Scene | None:
        """What the monitor knew of the moment."""
        return self.forecast.outlook.scene if self.forecast else None
