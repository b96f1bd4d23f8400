"""Tells thin obstacles from stray returns and sunlight: only the first stay in one place."""

import numpy as np

from navrisk_monitor.core.samples import NO_POINTS, Array

SAME_SURFACE = 0.04  # m, before the beams' spread is added
_BELIEVED = 2.31  # of credit
_THIN_CREDIT, _SMALL_CREDIT = 1.0, 1.3  # so it takes three sightings, or two
_STEP = 0.08  # m more by which a small thing, such as a leg, may have moved
_MISS = 0.32  # of credit, for each sweep that does not show it
_FINE = 0.035  # rad; a post slips between beams further apart, so that a miss says less
_MOST_CREDIT = 3.3  # a wide thing has it at once
_NEAR = 2.5  # m
_MANY = 3.0  # outliers a sweep within that, at which a sighting counts half
_WARIEST = 0.55
_CROWDED = 0.5  # m; outliers lie so close together this near the sensor that it takes longer


class Outliers:
    """Keeps the last sweep's points, and the thin ones that it missed."""

    def __init__(self) -> None:
        self._points = NO_POINTS
        self._credits = np.zeros(0)
        self._rate = 0.0  # of near points that come out of nowhere, in each sweep
        self._thin = np.zeros(0, bool)

    def sift(
        self, points: Array, ranges: Array, thin: Array, wide: Array, spacing: float
    ) -> tuple[Array, Array]:
        """Which map points are believed; and the believed ones that slipped between the beams.

        Those that are neither `thin` nor `wide` are small.
        """
        credits = np.where(wide, _MOST_CREDIT, np.where(thin, _THIN_CREDIT, _SMALL_CREDIT))
        doubted, missed = (~wide).nonzero()[0], self._thin
        if len(self._points) and len(doubted):
            near = ranges.take(doubted).astype(float)
            slack = np.where(thin.take(doubted), SAME_SURFACE, SAME_SURFACE + _STEP)
            slack += (0.02 + spacing / 2) * near
            agree = np.abs(points.take(doubted)[:, None] - self._points) < slack[:, None]
            earlier = np.where(agree, self._credits, 0.0).max(1)
            wary = max(1 / (1 + self._rate / _MANY), _WARIEST)
            gains = credits.take(doubted) * np.where(near < _CROWDED, _WARIEST, wary)
            fresh = int(np.count_nonzero((earlier == 0.0) & (near < _NEAR)))
            self._rate += 0.1 * (fresh - self._rate)
            credits[doubted] = np.minimum(earlier + gains, _MOST_CREDIT)
            missed = missed & ~agree.any(0)
        (unseen,) = (missed & (self._credits > _MISS)).nonzero()
        if not len(unseen):
            self._points, self._credits, self._thin = points, credits, thin.copy()
            return credits > _BELIEVED, NO_POINTS
        kept = self._points.take(unseen)
        kept_credits = self._credits.take(unseen) - _MISS * _FINE / max(spacing, _FINE)
        self._points = np.concatenate([points, kept])
        self._credits = np.concatenate([credits, kept_credits])
        self._thin = np.concatenate([thin, missed.take(unseen)])
        return credits > _BELIEVED, kept[kept_credits > _BELIEVED]

    def release(self, moving: list[int]) -> None:
        """These points of the last sweep move, so they will not be missed where they were."""
        self._thin[moving] = False
