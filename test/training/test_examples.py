"""Labels and consequence weights."""

import numpy as np
import pytest

from navrisk_monitor.core.forecast.model import AT_HORIZON, OUTPUTS
from navrisk_monitor.core.samples import Cloud
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.scenarios import Mix
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.training import examples
from navrisk_monitor.training.labels import COSTS, worst_cost
from navrisk_monitor.training.sensor_error import moved
from navrisk_monitor.training.trainer import SETS, Recipe
from navrisk_monitor.training.weights import Context, Weighting


def test_a_moment_is_labelled_with_what_follows_it():
    episode = Simulation(scenes.wall_ahead(6.0)).run()
    made = examples.of_episode(episode)
    left = episode.duration - made.times
    for seconds in (1.0, 2.0, 3.0, 5.0):
        labelled = made.labels[:, OUTPUTS.index(('collision', seconds))]
        assert left[labelled].max() == pytest.approx(seconds, abs=0.11)
    assert set(worst_cost(made.labels[:, AT_HORIZON], COSTS)[left < 4.9]) == {10}
    assert set(made.lessons[(left > 0.95) & (left < 1.25)]) == {0.5}
    assert set(made.lessons[made.usable & (left > 5.5) & (made.times > 0.5)]) == {-1}


def test_the_end_of_an_episode_that_was_cut_off_teaches_nothing():
    made = examples.of_episode(Simulation(scenes.corridor()).run())
    assert made.times[made.usable].max() == pytest.approx(5.0, abs=0.11)


@pytest.mark.parametrize(
    ('scheme', 'expected'),
    [
        ('balanced', [1, 1, 1, 1]),
        ('fixed', [1, 1, 3, 21]),
        ('dynamic', [1, 1, 3, 1 + 2 * 10 * 4]),
        ('adaptive', [1, 1, 3, 1 + 2 * 3 * 10 * 4]),
    ],
)
def test_each_scheme_follows_its_formula(scheme, expected):
    context = Context(*np.array([[2, 2, 2, 7.0]] * 3))
    weights = Weighting(scheme).weights(np.array([0, 0, 1, 10.0]), context)
    assert weights == pytest.approx(np.array(expected) / np.mean(expected))


def test_no_episode_is_in_two_sets():
    seeds = [set(Recipe(seed).seeds(name)) for seed in (0, 1) for name in SETS]
    assert len(set.union(*seeds)) == sum(map(len, seeds))


def test_augmentation_adds_noisy_copies_with_the_same_labels():
    clean, noisy = examples.simulated(Mix(sonar=0.0), 1, [1], augmentation=1.0)
    assert np.array_equal(clean.labels, noisy.labels)
    assert 0 < np.abs(clean.features - noisy.features).mean() < 0.1


def test_a_sensor_error_moves_a_clouds_points_along_their_rays():
    points = np.array([[3, 0, 4], [0, 0, 0], [np.nan, 0, 0], [np.inf, 1, 0]], np.float32)
    shifted = moved(Cloud(0.0, 'points', points), lambda _: 0.5).points
    np.testing.assert_allclose(shifted, [[3.3, 0, 4.4], *points[1:]], rtol=1e-6)
