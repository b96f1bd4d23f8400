"""The informative vector machine (Lawrence, Seeger and Herbrich, NIPS 2002)."""

from collections.abc import Callable

import numpy as np
from scipy.stats import norm

from navrisk_monitor.core.samples import Array

_ACTIVE_SHARE = 0.4  # of the points


class InformativeVectorMachine:
    """A probit Gaussian process on those of the points that each lower its entropy most."""

    def __init__(self, kernel: Callable[[Array, Array], Array]) -> None:
        self._kernel = kernel

    def fit(self, features: Array, labels: Array) -> 'InformativeVectorMachine':
        """Include one point at a time, matching the posterior's moments."""
        signs, prior = np.where(labels, 1.0, -1.0), self._kernel(features, features)
        mean, variance = np.zeros(len(signs)), prior.diagonal().copy()
        factors = np.zeros((round(_ACTIVE_SHARE * len(signs)), len(signs)))
        active: list[int] = []
        site_means, site_variances = [], []
        for step in range(len(factors)):
            scaled = signs / np.sqrt(1 + variance)
            pull = scaled * np.exp(norm.logpdf(scaled * mean) - norm.logcdf(scaled * mean))
            shrink = np.maximum(pull * (pull + scaled**2 * mean), 1e-9)
            gain = shrink * variance
            gain[active] = -1.0
            best = int(gain.argmax())
            active.append(best)
            site_means.append(mean[best] + pull[best] / shrink[best])
            site_variances.append(1 / shrink[best] - variance[best])
            column = prior[best] - factors[:, best] @ factors
            factors[step] = np.sqrt(shrink[best]) * column
            mean, variance = mean + pull[best] * column, variance - factors[step] ** 2
        self._points, self._means = features[active], np.array(site_means)
        self._inverse = np.linalg.inv(prior[np.ix_(active, active)] + np.diag(site_variances))
        return self

    def predict_proba(self, features: Array) -> Array:
        """As scikit-learn's classifiers give it."""
        cross = self._kernel(features, self._points)
        own = self._kernel(features[:1], features[:1])[0, 0]  # the kernel is stationary
        variance = own - ((cross @ self._inverse) * cross).sum(1)
        chances = norm.cdf(cross @ self._inverse @ self._means / np.sqrt(1 + variance))
        return np.column_stack([1 - chances, chances])
