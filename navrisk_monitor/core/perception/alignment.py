"""Keeps the map in line with the sweeps, and notices when they belie the odometry."""

from collections import deque
from itertools import pairwise

from navrisk_monitor.core.samples import Pose

# The sweeps belie the odometry where, within that many seconds, they correct it by that many
# metres or radians, and by a share of the way that it claims. Less is drift or loose timing.
_LIMITS = ((0.7, 0.16, 0.6), (1.5, 0.06, 0.45))
_SHARE = 0.4
_LEAST_CORRECTIONS = 3  # one jump of a pose is no fault


class Alignment:
    """`drift` takes the odometry's smooth frame to the map."""

    def __init__(self) -> None:
        self.drift = Pose()
        self.belied = False
        self._steps: deque[tuple[float, Pose, complex, float]] = deque()
        self._corrected = -1e9

    def update(self, time: float, pose: Pose, correction: Pose | None) -> None:
        """Take a sweep that was made at `pose`, and the move in the map that it needed."""
        shift, turn = 0j, 0.0
        if correction:
            position = self.drift.outward(pose.position)
            self.drift, self._corrected = correction.then(self.drift), time
            shift, turn = correction.outward(position) - position, correction.yaw
        self._steps.append((time, pose, shift, turn))
        longest = _LIMITS[-1][0]
        while self._steps[0][0] < time - longest:
            self._steps.popleft()
        recent = time - self._corrected < longest
        self.belied = recent and any(self._exceeds(time - x, *limits) for x, *limits in _LIMITS)

    def _exceeds(self, since: float, metres: float, radians: float) -> bool:
        steps = [step for step in self._steps if step[0] >= since]
        way = turned = 0.0
        for (_, before, _, _), (_, after, _, _) in pairwise(steps):
            way += abs(after.position - before.position)
            turned += abs(after.yaw - before.yaw)
        shifts, turns = [x[2] for x in steps[1:]], [x[3] for x in steps[1:]]
        return _mounts_up(shifts, metres + _SHARE * way) or _mounts_up(
            turns, radians + _SHARE * turned
        )


def _mounts_up(corrections: list[complex] | list[float], limit: float) -> bool:
    total = abs(sum(corrections))
    return total > limit and total > (_LEAST_CORRECTIONS - 0.5) * max(map(abs, corrections))
