"""The features that a monitor would have, without its model and checks, on which none depends."""

from collections.abc import Sequence

from navrisk_monitor.core.forecast.features import as_row, describe
from navrisk_monitor.core.forecast.outlook import look_out
from navrisk_monitor.core.forecast.window import Window
from navrisk_monitor.core.intake import Intake, Observation
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.surroundings import Surroundings
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.scene import Scene


class FeatureReader:
    """Feed its `intake`, and pass all the observations that this gives to `rows`, in order."""

    def __init__(self, parameters: Parameters) -> None:
        self.intake = Intake(Surroundings(parameters))
        self._window = Window()

    def rows(self, observations: Sequence[Observation | None]) -> list[Array | None]:
        """Each one's features as a table of one row, or None where there is no scene."""
        scenes = [x.found if x and isinstance(x.found, Scene) else None for x in observations]
        described = iter(describe([look_out(scene, self._window) for scene in scenes if scene]))
        return [as_row(next(described)) if scene else None for scene in scenes]
