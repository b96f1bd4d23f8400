"""Merges our speed limit with someone else's, as Nav2 obeys only the last one that it heard."""

import math
from typing import NamedTuple

REPEAT_PERIOD = 0.5  # s; a controller may forget a limit, or start after it was sent


class Limit(NamedTuple):
    """As nav2_msgs/SpeedLimit has it: a percentage or m/s, and 0 for no limit."""

    value: float = 0.0
    percentage: bool = True


NO_LIMIT = Limit()


class SpeedLimits:
    """Says what to publish. It is silent until there is a limit to set."""

    def __init__(self, max_speed: float) -> None:
        self._max_speed = max_speed
        self._theirs = self._sent = NO_LIMIT
        self._sent_at = -math.inf

    def take(self, theirs: Limit) -> None:
        """Take another node's limit, such as a speed zone's."""
        if 0 <= theirs.value < math.inf:
            self._theirs, self._sent_at = theirs, -math.inf

    def due(self, share: float, now: float) -> Limit | None:
        """The lesser limit, if it has changed or is to be repeated."""
        least = self._least(share)
        if least == self._sent and (least == NO_LIMIT or 0 <= now - self._sent_at < REPEAT_PERIOD):
            return None
        self._sent, self._sent_at = least, now
        return least

    def parting(self) -> Limit | None:
        """What restores their limit, if we have sent any."""
        return None if self._sent == NO_LIMIT else self._least(1.0)

    def _least(self, share: float) -> Limit:
        value, percentage = self._theirs
        if value and not percentage:
            if not self._max_speed:
                # The two cannot be compared, and a share of theirs is never above theirs.
                return Limit(value * share, False)
            value *= 100 / self._max_speed
        least = min(value or 100.0, max(round(100 * share), 1.0))
        return Limit(float(least)) if least < 100 else NO_LIMIT
