"""Labelled examples, made by the monitor's own Observer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.checks import Checks
from navrisk_monitor.core.features import NAMES
from navrisk_monitor.core.model import AT_HORIZON, HORIZON
from navrisk_monitor.core.observer import Observation, Observer
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.stream import play
from navrisk_monitor.scoring.track import Track
from navrisk_monitor.sim import scenarios
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.sampling import sampled
from navrisk_monitor.training.labels import targets

_NO_FEATURES = np.zeros((1, len(NAMES)), np.float32)
_STALE = Checks(False, True, np.nan, np.nan, np.nan)


class Examples(NamedTuple):
    """One episode or recording, with a row for each verdict."""

    track: Track
    times: Array
    features: Array
    checks: Array  # the fields of Checks; NaN where the verdict is STALE
    labels: Array
    usable: Array  # the robot is active, and what follows is known

    @classmethod
    def of(
        cls,
        seen: Iterable[tuple[float, Observation | None]],
        track: Track,
        clearances: Array,
        known_until: float,
    ) -> 'Examples':
        """Label observations (None where STALE) with what then happened."""
        rows = [
            (time, x.forecast.features, x.checks) if x else (time, _NO_FEATURES, _STALE)
            for time, x in seen
        ]
        times = np.array([row[0] for row in rows])
        features = np.concatenate([_NO_FEATURES[:0], *(row[1] for row in rows)])
        checks = np.array([row[2] for row in rows], np.float32).reshape(-1, len(_STALE))
        usable = (checks[:, 0] > 0) & (times <= known_until)
        return cls(track, times, features, checks, targets(track, clearances, times), usable)


def of_episode(episode: Episode, start: float | None = None) -> Examples:
    """An episode's examples, as a monitor that is switched on at `start` has them."""
    seen = play(Observer(episode.scenario.parameters()), episode.samples(start or 0.0))
    ended = episode.collided or episode.arrived
    return Examples.of(
        ((time, x if isinstance(x, Observation) else None) for time, x in seen),
        episode.track(),
        episode.clearances(),
        episode.duration - (0.0 if ended else HORIZON),
    )


def simulated(mix: scenarios.Mix, whole_every: int, seeds: Sequence[int]) -> list[Examples]:
    """Every nth episode whole, and of the others the run-up to a collision if there is one."""
    picked = sampled(mix, whole_every, seeds, HORIZON)
    return [_only_the_run_up(of_episode(x, start), start) for x, start in picked]


def _only_the_run_up(examples: Examples, start: float | None) -> Examples:
    if start is None:
        return examples
    colliding = examples.labels[:, AT_HORIZON[0]]
    return examples._replace(usable=examples.usable & colliding, track=examples.track.unsafe())
