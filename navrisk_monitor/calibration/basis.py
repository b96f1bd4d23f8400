"""The model's network, widened so that every candidate score is a weighting of its last layer.

The added units pass on what the geometric rules read. So a rule that wins is stored and run as any
model is, and the model's probabilities stay as they were.
"""

import numpy as np

from navrisk_monitor.core.forecast.blockage import DEPTHS
from navrisk_monitor.core.forecast.features import NAMES
from navrisk_monitor.core.forecast.model import SCORE, Model
from navrisk_monitor.core.samples import Array
from navrisk_monitor.networks import Layer, hidden, layers_of, side_by_side

_ARCS = {
    'commanded_urgency': 'the arc rule',
    'commanded_urgency_5cm': 'the arc rule with a margin of 5 cm',
    'commanded_urgency_12cm': 'the arc rule with a margin of 12 cm',
    'measured_urgency': 'the arc rule on the measured velocity',
}
_LOOKS = (0.7, 1.1, 1.6, 2, 3)  # s
_DURATIONS = (0.0, 0.3, 0.6, 1.0)  # s
_PLANLESS = 'commanded_urgency without a plan'
_STEEPNESS = 8.0  # log-odds for a unit of a rule's feature

# Each is the ReLU of a sum of features; '' is the constant.
_UNITS: dict[str, dict[str, float]] = {
    **{name: {name: 1.0} for name in _ARCS},
    **{f'closeness_{x}s': {f'commanded_{x}s': -1.0, '': 1.0} for x in _LOOKS},
    **{depth: {f'plan_{depth}_urgency': 1.0} for depth in DEPTHS},
    **{
        f'{depth} under {x}s': {'has_plan': x, f'plan_{depth}_for': -1.0}
        for depth in DEPTHS
        for x in _DURATIONS
    },
    _PLANLESS: {'commanded_urgency': 0.5, 'has_plan': -1.0},
}
RULES: dict[str, dict[str, float]] = {
    **{title: {name: 1.0} for name, title in _ARCS.items()},
    **{f'the arc rule that looks {x} s ahead': {f'closeness_{x}s': 1.0} for x in _LOOKS},
    **{
        f'the plan rule ({depth} for {x:g} s)': {depth: 1, f'{depth} under {x}s': -1, _PLANLESS: 1}
        for depth in DEPTHS
        for x in _DURATIONS
    },
}


class Basis:
    """The widened network. A score is a vector of weights for its `values`."""

    def __init__(self, model: Model) -> None:
        (first, biases), *middle, (last, last_biases) = layers_of(model)
        own = np.zeros((len(NAMES), len(biases)))
        own[model.columns] = first
        added = np.array([[unit.get(x, 0.0) for unit in _UNITS.values()] for x in (*NAMES, '')])
        self._layers = [(np.hstack([own, added[:-1]]), np.append(biases, added[-1]))]
        passing, nothing = np.eye(len(_UNITS)), np.zeros(len(_UNITS))
        self._layers += [(side_by_side(x, passing), np.append(y, nothing)) for x, y in middle]
        self._layers.append((np.vstack([last, np.outer(nothing, last_biases)]), last_biases))

    def values(self, features: Array) -> Array:
        """The last hidden layer for rows of every feature, and then a 1."""
        units = hidden(self._layers, features).astype(np.float32)
        return np.column_stack([units, np.ones(len(units), np.float32)])

    def own_score(self) -> Array:
        """The score that the model came with."""
        weights, biases = self._layers[-1]
        return np.append(weights[:, SCORE], biases[SCORE])

    def rule_score(self, name: str) -> Array:
        """The score that computes one of RULES."""
        weights = np.zeros(len(self._layers[-1][0]) + 1)
        weights[-1 - len(_UNITS) : -1] = [RULES[name].get(unit, 0.0) for unit in _UNITS]
        return _STEEPNESS * weights

    def layers(self, score: Array) -> list[Layer]:
        """The network with this score in place of its own. It takes every feature."""
        weights, biases = (x.copy() for x in self._layers[-1])
        weights[:, SCORE], biases[SCORE] = score[:-1], score[-1]
        return [*self._layers[:-1], (weights, biases)]
