"""Fits ReLU networks, makes their outputs honest probabilities, and joins them into one."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from navrisk_monitor.core.samples import Array
from navrisk_monitor.networks import Layer, side_by_side

HIDDEN = (48, 24)
_BATCH = 512
_LEARNING_RATE = 2e-3
_DECAY = 0.25
_FEWEST_POSITIVES = 30


def fit(
    features: Array,
    labels: Array,
    weights: Array,
    epochs: int,
    seed: int,
    progress: Callable[[], object] = lambda: None,
) -> MLPClassifier:
    """The network takes raw features: their scaling is folded into its first layer."""
    centre, scale = features.mean(0, dtype=float), np.maximum(features.std(0, dtype=float), 0.02)
    scaled = (features - centre.astype(np.float32)) / scale.astype(np.float32)
    network = MLPClassifier(
        HIDDEN,
        alpha=_DECAY,
        batch_size=min(_BATCH, len(features)),
        max_iter=1,
        warm_start=True,
        random_state=np.random.RandomState(seed),
    )
    for epoch in range(epochs):
        network.set_params(learning_rate_init=_LEARNING_RATE * (1 - epoch / epochs) ** 2)
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', ConvergenceWarning)
            # scikit-learn would swallow Ctrl-C and hand back a half-fitted network.
            warnings.filterwarnings('error', 'Training interrupted')
            try:
                network.fit(scaled, labels, sample_weight=weights.astype(np.float32))
            except UserWarning:
                raise KeyboardInterrupt from None
        progress()
    first = network.coefs_[0] / scale[:, None]
    network.coefs_[0] = first.astype(np.float32)
    network.intercepts_[0] = (network.intercepts_[0] - centre @ first).astype(np.float32)
    return network


def recalibrate(network: MLPClassifier, features: Array, labels: Array) -> None:
    """Undo the bias of the weights with Platt scaling, folded into the last layer."""
    chances = network.predict_proba(features).astype(float).clip(1e-9, 1 - 1e-7)
    for output, logits in enumerate(np.log(chances / (1 - chances)).T):
        truth = labels[:, output]
        if min(truth.sum(), (~truth).sum()) >= _FEWEST_POSITIVES:
            platt = LogisticRegression().fit(logits[:, None], truth)
            slope = max(platt.coef_[0, 0], 0.1)
            network.coefs_[-1][:, output] *= slope
            network.intercepts_[-1][output] *= slope
            network.intercepts_[-1][output] += platt.intercept_[0]


def joined(forecaster: MLPClassifier, scorers: Sequence[MLPClassifier]) -> list[Layer]:
    """One network: the forecaster's outputs, and then the scorers' mean log-odds."""
    parts = [forecaster, *scorers]
    first, *later = zip(*(x.coefs_ for x in parts), strict=True)
    weights = [np.hstack(first), *(side_by_side(*layer) for layer in later)]
    biases = [np.hstack(x) for x in zip(*(x.intercepts_ for x in parts), strict=True)]
    mean = side_by_side(np.eye(forecaster.n_outputs_), np.full((len(scorers), 1), 1 / len(scorers)))
    *inner, last = zip(weights, biases, strict=True)
    return [*inner, (last[0] @ mean, last[1] @ mean)]
