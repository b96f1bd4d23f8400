"""The suites, and how their episodes are gathered."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.benchmark.trial import trial
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Array, Sample
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.parallel import Workers, whole_chunks
from navrisk_monitor.scoring.metrics import LEADS
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track
from navrisk_monitor.sim.hindsight import IN_VIEW
from navrisk_monitor.sim.maps import MapWorlds
from navrisk_monitor.sim.sampling import sampled
from navrisk_monitor.sim.scenarios import PLAIN, Mix

Trials = list[tuple[Track, Array]]

TITLES = {
    'a': 'mixed robots',
    'b': 'unseen controller',
    'c': 'unseen maps',
    'd': 'sonar only',
    'e': 'degraded sensing',
    'g': 'movers',
}
RECALLS = dict.fromkeys(TITLES, 0.8) | {'g': 0.9}  # to which the contenders are tuned
SIZES = {'calibration': (200, 1.0), 'test': (300, 2.0)}  # collisions, and hours of safe time
FIRST_SEED = 2_020_000_000  # above any that training draws
_SEEDS_A_SPLIT = 100_000
_CHUNK = 20  # episodes for a worker at a time


class Suite(NamedTuple):
    """One suite, for one model."""

    name: str
    model: Model
    maps: Sequence[Path] = ()
    scale: float = 1.0

    def mix(self) -> Mix:
        """What our simulator draws for it."""
        changes: dict[str, dict[str, Any]] = {
            'b': {'controllers': {'gap_follower': 1.0}},
            'c': {'worlds': tuple((MapWorlds(path).draw, 1.0) for path in self.maps)},
            'd': {'sonar': 1.0},
            'e': {'sonar': 0.0, 'degraded': 1.0},
            'g': {'sonar': 0.0, 'encounters': 1.0},
        }
        return replace(PLAIN, **changes.get(self.name, {}))

    def runs(self, split: str, workers: Workers) -> Runs:
        """The scores on 'calibration' or 'test' episodes.

        Episodes count whole until there is enough safe time, and then only if they collide.
        """
        collisions, hours = (size * self.scale for size in SIZES[split])
        place = 2 * list(TITLES).index(self.name) + list(SIZES).index(split)
        first = FIRST_SEED + place * _SEEDS_A_SPLIT
        trials: Trials = []
        drawn = 0
        while True:
            safe = sum(np.count_nonzero(track.safe()) for track, _ in trials) * STEP / 3600
            collided = sum(bool(track.collision.any()) for track, _ in trials)
            whole = safe < hours
            if not whole and collided >= collisions:
                return Runs.of(trials)
            if drawn >= _SEEDS_A_SPLIT:
                raise NavriskError(
                    f'Suite {self.name} gave {collided} collisions and {safe:.1f} safe hours in '
                    f'{drawn} episodes, too few to score. Give other maps, or lower --scale.'
                )
            share = safe / hours if whole else collided / collisions
            wanted = min(drawn * (1 / max(share, 0.2) - 1), _SEEDS_A_SPLIT - drawn)
            chunks = whole_chunks(first + drawn, max(math.ceil(wanted), 2 * _CHUNK), _CHUNK)
            work = functools.partial(self._trials, whole)
            trials += [x for batch in workers.map(work, chunks, split) for x in batch]
            drawn += _CHUNK * len(chunks)

    def _trials(self, whole: bool, seeds: Sequence[int]) -> Trials:
        ablate = self.name == 'a'
        return [(x[2], trial(self.model, *x, ablate)) for x in self._episodes(whole, seeds)]

    def _episodes(
        self, whole: bool, seeds: Sequence[int]
    ) -> Iterator[tuple[Parameters, list[Sample], Track]]:
        for episode, start in sampled(self.mix(), int(whole), seeds, max(LEADS)):
            track = episode.track() if start is None else episode.track().unsafe()
            if self.name == 'g' and episode.mover_in_view < IN_VIEW:
                if start is not None:
                    continue
                failing = track.near_miss | track.collision
                track = track._replace(collision=np.zeros_like(failing), near_miss=failing)
            yield episode.scenario.parameters(), episode.samples(start or 0.0), track
