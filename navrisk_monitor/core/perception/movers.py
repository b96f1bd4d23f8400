"""Finds the most pressing moving thing, by comparing points with those of a moment ago."""

from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import NO_POINTS, Array

REACH = 3.0  # m
_SLACK = 0.07  # m between two sightings of a surface that stands still
_SLACK_PER_METRE = 0.045
_BODY = 0.3  # m; points this near each other move together
_FASTEST = 2.2  # m/s


class Mover(NamedTuple):
    """In the base frame, with the robot's own motion taken out."""

    changed_share: float = 0.0  # of all near points, those that stand where none stood
    points: Array = NO_POINTS
    velocity: complex = 0j
    belief: float = 0.0  # near 1 if it is wholly new here and wholly gone there


def find_mover(points: Array, earlier: Array, elapsed: float) -> Mover:
    """Both sets are the points within REACH, in the present base frame."""
    if not (len(points) and len(earlier) and elapsed > 0.1):
        return Mover()
    gaps = np.abs(points.astype(np.complex64)[:, None] - earlier.astype(np.complex64))
    distances = np.abs(points)
    novelty = gaps.min(1) - _SLACK_PER_METRE * distances
    new = novelty > _SLACK
    count = np.count_nonzero(new)
    if not count:
        return Mover()
    share = count / (len(points) + 10)
    gone = gaps.min(0) > _SLACK + _SLACK_PER_METRE * np.abs(earlier)
    lead = ((np.minimum(novelty, 0.2) - 0.07 * distances) + new).argmax()
    origin = (gaps[lead] - 10.0 * gone).argmin()
    if not gone[origin] or gaps[lead, origin] > _FASTEST * elapsed:
        return Mover(share)
    here = np.abs(points - points[lead]) < _BODY
    there = np.abs(earlier - earlier[origin]) < _BODY
    body, trace = points[here], earlier[there]
    belief = np.count_nonzero(new & here) / (len(body) + 0.5)
    belief *= np.count_nonzero(gone & there) / (len(trace) + 0.5)
    velocity = complex(body.sum() / len(body) - trace.sum() / len(trace)) / elapsed
    return Mover(share, body, velocity, belief)
