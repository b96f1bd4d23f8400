"""The polyhedral bounds are sound, and tighter than intervals."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from navrisk_monitor.networks import forward
from navrisk_monitor.proof.bounds import keeps_class, output_bounds


def random_case(seed, depth, radius):
    rng = np.random.default_rng(seed)
    sizes = [5, *rng.integers(3, 12, depth), 4]
    layers = [(rng.normal(size=x), rng.normal(size=x[1])) for x in itertools.pairwise(sizes)]
    centres, radii = rng.normal(size=(20, 5)), radius * rng.random((20, 5))
    corners = np.array(list(itertools.product((-1, 1), repeat=5)))
    offsets = np.vstack([corners, rng.uniform(-1, 1, (300, 5))])[:, None]
    return layers, centres - radii, centres + radii, forward(layers, centres + offsets * radii)


@given(st.integers(0, 2**32), st.integers(0, 3), st.floats(0, 1))
def test_no_point_of_a_box_leaves_the_bounds_or_flips_a_certified_class(seed, depth, radius):
    layers, low, high, outputs = random_case(seed, depth, radius)
    least, most = output_bounds(layers, low, high)
    assert ((least - 1e-9 <= outputs) & (outputs <= most + 1e-9)).all()
    classes = forward(layers, (low + high) / 2).argmax(1)
    proved = keeps_class(layers, low, high, classes)
    assert (outputs.argmax(2) == classes)[:, proved].all()


def test_small_boxes_are_certified_and_large_ones_are_not():
    shares = []
    for radius in (0.001, 3.0):
        layers, low, high, _ = random_case(1, 2, radius)
        shares.append(
            keeps_class(layers, low, high, forward(layers, (low + high) / 2).argmax(1)).mean()
        )
    assert shares[0] == 1 > 0.5 > shares[1]


def test_two_paths_that_cancel_are_seen_to():
    layers = [(np.ones((1, 2)), np.zeros(2)), (np.array([[1.0], [-1.0]]), np.zeros(1))]
    assert output_bounds(layers, np.array([[1.0]]), np.array([[5.0]])) == pytest.approx((0, 0))
