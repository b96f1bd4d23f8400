"""Tells thin obstacles from stray returns and sunlight: only the first stay in one place."""

import numpy as np

from navrisk_monitor.core.samples import NO_POINTS, Array

SAME_SURFACE = 0.04  # m, before the beams' spread is added
THIN, SMALL, WIDE = range(3)
_BELIEVED = 2.31  # of credit
_FIRST_CREDITS = np.array([1.0, 1.3, 3.3])  # so it takes three sightings, two, or one
_STEP = 0.08  # m more by which a small thing, such as a leg, may have moved
_MISS = 0.32  # of credit, for each sweep that does not show it
_FINE = 0.035  # rad; a post slips between beams further apart, so that a miss says less
_MOST_CREDIT = 3.3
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
        self, points: Array, ranges: Array, widths: Array, spacing: float
    ) -> tuple[Array, Array]:
        """Which map points are believed; and the believed ones that slipped between the beams.

        `widths` are THIN, SMALL or WIDE.
        """
        credits = _FIRST_CREDITS.take(widths)
        missed = self._thin.copy()
        doubted = (widths != WIDE).nonzero()[0]
        if len(self._points) and len(doubted):
            near = ranges[doubted]
            slack = SAME_SURFACE + (0.02 + spacing / 2) * near + _STEP * widths[doubted]
            offsets = (points[doubted, None] - self._points).astype(np.complex64)
            agree = np.abs(offsets) < slack[:, None].astype(np.float32)
            earlier = (agree * self._credits).max(1)
            wary = max(1 / (1 + self._rate / _MANY), _WARIEST)
            gains = credits[doubted] * np.where(near < _CROWDED, _WARIEST, wary)
            fresh = int(np.count_nonzero(near[earlier == 0] < _NEAR))
            self._rate += 0.1 * (fresh - self._rate)
            credits[doubted] = np.minimum(earlier + gains, _MOST_CREDIT)
            missed &= ~agree.any(0)
        miss = _MISS * _FINE / max(spacing, _FINE)
        missed &= self._credits > _MISS
        kept, kept_credits = self._points[missed], self._credits[missed] - miss
        self._points = np.concatenate([points, kept])
        self._credits = np.concatenate([credits, kept_credits])
        self._thin = np.concatenate([widths == THIN, missed[missed]])
        return credits > _BELIEVED, kept[kept_credits > _BELIEVED]

    def release(self, moving: list[int]) -> None:
        """These points of the last sweep move, so they will not be missed where they were."""
        self._thin[moving] = False
