"""Picks the parts of episodes that are worth the monitor's time.

Collisions are rare, and simulating is ten times cheaper than monitoring. So safe time comes from
every nth episode, whatever its outcome, and collisions come from all. Neither is biased.
"""

from collections.abc import Iterator, Sequence

from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.scenarios import Mix, draw
from navrisk_monitor.sim.simulation import Simulation

_WARM_UP = 1.5  # s for the window and the hold to fill


def sampled(
    mix: Mix, whole_every: int, seeds: Sequence[int], run_up: float
) -> Iterator[tuple[Episode, float | None]]:
    """Each episode picked, with the time to monitor it from; None if it counts whole.

    With a `whole_every` of 0, none does.
    """
    for seed in seeds:
        episode = Simulation(draw(seed, mix)).run()
        if whole_every and seed % whole_every == 0:
            yield episode, None
        elif episode.collided:
            yield episode, max(episode.duration - run_up - _WARM_UP, 0.0)
