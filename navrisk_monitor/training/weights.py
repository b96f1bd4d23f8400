"""Consequence weighting, after Ferzana (arXiv:2609.05593).

The paper's summary gives the fixed weight, 1 + λ·cost. The dynamic and adaptive formulas are ours.
"""

from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array

SCHEMES = ('balanced', 'fixed', 'dynamic', 'adaptive')


class Context(NamedTuple):
    """One value a training sample, on any scale; higher is worse."""

    speed: Array
    uncertainty: Array
    proximity: Array


class Weighting(NamedTuple):
    """A scheme and its coefficients."""

    scheme: str = 'fixed'
    strength: float = 2.0  # λ
    alpha: float = 0.5
    beta: float = 1.0
    gamma: float = 1.5

    def weights(self, cost: Array, context: Context) -> Array:
        """Each training sample's weight, with a mean of 1."""
        if self.scheme == 'balanced':
            failing = cost > 0
            share = np.clip(failing.mean(), 1e-6, 1 - 1e-6)
            weights = np.where(failing, 1 / share, 1 / (1 - share))
        else:
            speed, uncertainty, proximity = map(_unit, context)
            strength: Array | float = self.strength
            if self.scheme != 'fixed':
                cost = cost * (
                    1 + self.alpha * speed + self.beta * uncertainty + self.gamma * proximity
                )
            if self.scheme == 'adaptive':
                strength = self.strength * (1 + uncertainty + proximity)
            weights = 1 + strength * cost
        normalised: Array = weights / weights.mean()
        return normalised


def _unit(values: Array) -> Array:
    scaled: Array = (values - values.min()) / max(np.ptp(values), 1e-12)
    return scaled
