"""What the shipped monitor reaches on a small fixed set, which no training run draws."""

import numpy as np
import pytest

from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import WARN_RISK
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import on_grid
from navrisk_monitor.sim.sampling import sampled
from navrisk_monitor.sim.scenarios import PLAIN, Mix

NAV2 = {'mppi': 1, 'dwb': 1, 'rpp': 1}
LIDAR = {'sonar': 0.0, 'degraded': 0.0, 'encounters': 0.0}


def scored(mix, whole, count):
    model, episodes = Model(), []
    for episode, start in sampled(mix, whole, range(count), 3.0):
        monitor = Monitor(episode.scenario.parameters(), model)
        seen = play(monitor, episode.samples(start or 0.0))
        times, risks = np.array([(x.verdict.time, x.verdict.risk) for x in seen]).T
        track = episode.track() if start is None else episode.track().unsafe()
        episodes.append((track, on_grid(times, risks[:, None], len(track.driving))))
    return Runs.of(episodes)


@pytest.mark.parametrize(
    ('mix', 'count', 'at_1_s', 'at_2_s'),
    [(Mix(NAV2, causes={'blind_costmap': 1}, **LIDAR), 50, 0.87, 0.65), (PLAIN, 160, 0.67, 0.35)],
    ids=['blind Nav2', 'mixed robots'],
)
def test_the_share_of_collisions_warned(mix, count, at_1_s, at_2_s):
    runs = scored(mix, 0, count)
    assert len(runs.collisions) >= 30
    assert runs.recall(0, WARN_RISK, 1.0) >= at_1_s
    assert runs.recall(0, WARN_RISK, 2.0) >= at_2_s


@pytest.mark.parametrize(
    ('mix', 'most'),
    [(Mix(NAV2, causes={'none': 1}, **LIDAR), 18), (PLAIN, 15)],
    ids=['healthy Nav2', 'mixed robots'],
)
def test_the_false_alarms(mix, most):
    runs = scored(mix, 1, 24)
    assert runs.safe_hours > 0.06
    assert runs.false_alarms(0, WARN_RISK) <= most
