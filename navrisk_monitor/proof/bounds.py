"""Bounds on a ReLU network's outputs, by polyhedral abstract interpretation.

Each ReLU lies between two lines, and each bound is substituted back to the input box, as in
DeepPoly (Singh et al., POPL 2019). The bounds are sound in real arithmetic, and not always tight.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array
from navrisk_monitor.networks import Layer

_CHUNK = 128  # boxes at a time


class _Relaxation(NamedTuple):
    """As [box, unit]: lower · x <= relu(x) <= upper · x + offset."""

    lower: Array
    upper: Array
    offset: Array


def output_bounds(layers: Sequence[Layer], low: Array, high: Array) -> tuple[Array, Array]:
    """The least and the greatest that `forward` can give within each box, as [box, output]."""
    parts = [
        _bounds(layers, low[start : start + _CHUNK], high[start : start + _CHUNK])
        for start in range(0, max(len(low), 1), _CHUNK)
    ]
    return np.concatenate([x for x, _ in parts]), np.concatenate([x for _, x in parts])


def keeps_class(layers: Sequence[Layer], low: Array, high: Array, classes: Array) -> Array:
    """Whether the class's output is provably the greatest throughout each box."""
    weights, biases = layers[-1]
    proved = np.zeros(len(classes), bool)
    for label in np.unique(classes):
        rivals, own = np.arange(len(biases)) != label, classes == label
        leads = weights[:, [label]] - weights[:, rivals], biases[label] - biases[rivals]
        proved[own] = (output_bounds([*layers[:-1], leads], low[own], high[own])[0] > 0).all(1)
    return proved


def _bounds(layers: Sequence[Layer], low: Array, high: Array) -> tuple[Array, Array]:
    centre, radius = (low.astype(float) + high) / 2, (high.astype(float) - low) / 2
    relaxations: list[_Relaxation] = []
    for depth, (weights, biases) in enumerate(layers):
        # The greatest of a value is minus the least of its negative.
        slopes = np.hstack([weights, -weights]).T[None].astype(float)
        constants = np.concatenate([biases, -biases])[None].astype(float)
        for (inner, inner_biases), relu in zip(
            layers[:depth][::-1], relaxations[::-1], strict=True
        ):
            falling = np.minimum(slopes, 0.0)
            constants = constants + _dot(falling, relu.offset)
            slopes = (slopes - falling) * relu.lower[:, None] + falling * relu.upper[:, None]
            constants, slopes = constants + slopes @ inner_biases, slopes @ inner.T
        lowest = constants + _dot(slopes, centre) - _dot(np.abs(slopes), radius)
        least, most = lowest[:, : len(biases)], -lowest[:, len(biases) :]
        relaxations.append(_relax(least, most))
    return least, most


def _relax(least: Array, most: Array) -> _Relaxation:
    crossing = (least < 0) & (most > 0)
    upper = np.where(crossing, most / np.where(crossing, most - least, 1.0), most > 0)
    return _Relaxation(1.0 * (most > -least), upper, np.where(crossing, -upper * least, 0.0))


def _dot(slopes: Array, vectors: Array) -> Array:
    products: Array = (slopes @ vectors[:, :, None])[:, :, 0]
    return products
