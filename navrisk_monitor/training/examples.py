"""Labelled examples, made by the monitor itself."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.feature_reader import FeatureReader
from navrisk_monitor.core.forecast.features import NAMES, as_row
from navrisk_monitor.core.forecast.model import AT_HORIZON, HORIZON, OUTPUTS
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Array, Sample
from navrisk_monitor.core.stream import ticked
from navrisk_monitor.scoring.track import Track
from navrisk_monitor.sim import scenarios
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.sampling import sampled
from navrisk_monitor.training.labels import lessons, targets
from navrisk_monitor.training.sensor_error import moved, within

Moment = tuple[float, Array, bool]  # its time, its features, and whether the robot is active

AUGMENTATION_ERROR = 0.04  # m
_NO_FEATURES = np.zeros((1, len(NAMES)), np.float32)


def moment(assessment: Assessment) -> Moment:
    """What is kept of an assessment."""
    time, forecast = assessment.verdict.time, assessment.forecast
    if forecast is None:
        return time, _NO_FEATURES, False
    return time, as_row(forecast.features), forecast.outlook.scene.is_active()


class Examples(NamedTuple):
    """One episode or recording, with a row for each verdict."""

    track: Track
    times: Array
    features: Array
    labels: Array
    lessons: Array
    usable: Array  # the robot is active, and what follows is known

    @classmethod
    def of(
        cls,
        rows: Sequence[Moment],
        track: Track,
        clearances: Array,
        known_until: float,
    ) -> 'Examples':
        """Label moments with what then happened."""
        times = np.array([row[0] for row in rows])
        features = np.concatenate([_NO_FEATURES[:0], *(row[1] for row in rows)])
        usable = np.array([row[2] for row in rows], bool) & (times <= known_until)
        labels = targets(track, clearances, times)
        return cls(track, times, features, labels, lessons(track, labels, times), usable)


class Rows(NamedTuple):
    """What a network is fitted on."""

    features: Array
    labels: Array
    lessons: Array

    @classmethod
    def of(cls, episodes: Iterable[Examples]) -> 'Rows':
        """The usable rows of all the episodes."""
        parts = [(x.features[x.usable], x.labels[x.usable], x.lessons[x.usable]) for x in episodes]
        empty = _NO_FEATURES[:0], np.zeros((0, len(OUTPUTS)), bool), np.zeros(0, np.float32)
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def column(self, name: str) -> Array:
        """One feature."""
        return self.features[:, NAMES.index(name)]


def of_episode(episode: Episode, start: float | None = None, error: float = 0.0) -> Examples:
    """An episode's examples, as a monitor that is switched on at `start` has them.

    Its ranges are moved by up to `error` metres.
    """
    samples = episode.samples(start or 0.0)
    if error:
        rng = np.random.default_rng([episode.scenario.seed, 2])
        samples = [moved(x, lambda shape: within(error, shape, rng)) for x in samples]
    ended = episode.collided or episode.arrived
    examples = Examples.of(
        _moments(episode.scenario.parameters(), samples),
        episode.track(),
        episode.clearances(),
        episode.duration - (0.0 if ended else HORIZON),
    )
    if start is None:
        return examples
    colliding = examples.labels[:, AT_HORIZON[0]]
    return examples._replace(usable=examples.usable & colliding, track=examples.track.unsafe())


def _moments(parameters: Parameters, samples: Sequence[Sample]) -> list[Moment]:
    reader = FeatureReader(parameters)
    seen = list(ticked(samples, reader.intake.update, reader.intake.tick))
    return [
        (x.time, _NO_FEATURES if row is None else row, x.is_active())
        for x, row in zip(seen, reader.rows(seen), strict=True)
    ]


def simulated(
    mix: scenarios.Mix, whole_every: int, seeds: Sequence[int], augmentation: float = 0.0
) -> list[Examples]:
    """Every nth episode whole, and of the others the run-up to a collision if there is one.

    Each comes `augmentation` more times on average, with noise on its ranges.
    """
    examples = []
    for episode, start in sampled(mix, whole_every, seeds, HORIZON):
        rng = np.random.default_rng([episode.scenario.seed, 3])
        errors = AUGMENTATION_ERROR * rng.uniform(0.5, 1.0, int(augmentation + rng.random()))
        examples += [of_episode(episode, start, error) for error in (0.0, *errors)]
    return examples
