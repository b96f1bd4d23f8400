"""The paper's four classifiers, and the product's network. Each takes a weight for each row."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from navrisk_monitor.core.samples import Array
from navrisk_monitor.studies.consequence.metrics import SEVERE
from navrisk_monitor.training import network

LINEAR, FOREST, OURS = 'logistic regression', 'random forest', 'ours'
PAPERS: dict[str, Callable[[], Any]] = {
    LINEAR: lambda: LogisticRegression(max_iter=500),
    FOREST: lambda: RandomForestClassifier(100, min_samples_leaf=3, random_state=0),
    'XGBoost': lambda: XGBClassifier(n_estimators=200, max_depth=6, learning_rate=0.1, n_jobs=1),
    'MLP': lambda: MLPClassifier((64, 32), batch_size=256, max_iter=30, random_state=0),
}
_OWN_EPOCHS = 20


class Fitted:
    """One of PAPERS, or OURS, fitted to tell whether a failure follows."""

    def __init__(self, name: str, features: Array, cost: Array, weights: Array) -> None:
        self._scaler = StandardScaler().fit(features)
        features, failing = self._scaler.transform(features), cost > 0
        if name == OURS:
            labels = np.column_stack([cost >= SEVERE, failing])
            self.model = network.fit(features, labels, weights, _OWN_EPOCHS, 0)
            return
        self.model = PAPERS[name]()
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', ConvergenceWarning)
            if name == 'MLP':  # by cost-proportional oversampling, as the paper has it
                copies = weights / weights.min() + np.random.default_rng(0).random(len(weights))
                rows = np.repeat(np.arange(len(weights)), copies.astype(int))
                epochs = max(self.model.max_iter * len(weights) // len(rows), 1)
                self.model.set_params(max_iter=epochs).fit(features[rows], failing[rows])
            else:
                self.model.fit(features, failing, sample_weight=weights)

    def score(self, features: Array) -> Array:
        """The probability of a failure."""
        chances: Array = self.model.predict_proba(self._scaler.transform(features))[:, 1]
        return chances
