"""The points that have lately raised an alarm, for a costmap that overlooked them."""

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.samples import NO_POINTS, Array
from navrisk_monitor.core.verdict import Level, Reason

_AROUND = 0.5  # m about the point that the robot would touch
# Once a planner has gone round a thing, the alarm ends. Without it, the plan would swing back.
_KEPT = 15.0  # s
_HARMLESS = (Reason.BLIND_MOTION, Reason.OUTRUNS_SENSORS, Reason.PATH_DEVIATION)


class Threats:
    """Remembers where alarms arose. What moves is left out, as a costmap would keep its trail."""

    def __init__(self) -> None:
        self._places: dict[complex, float] = {}  # in the smooth frame, with the time of the alarm
        self._run = 0

    def update(self, assessment: Assessment, refused: complex | None) -> Array:
        """The points near those places, in the base frame. The robot is held for `refused`."""
        if not assessment.forecast:
            return NO_POINTS
        verdict, outlook = assessment.verdict, assessment.forecast.outlook
        scene, threat = outlook.scene, outlook.threat
        kept = self._places.items() if scene.run == self._run else ()
        self._places = {place: time for place, time in kept if abs(verdict.time - time) < _KEPT}
        self._run = scene.run
        alarming = verdict.level is not Level.OK and verdict.reason not in _HARMLESS
        for point in (refused, threat.point if alarming and not threat.velocity else None):
            if point is not None:
                self._places[complex(np.round(scene.pose.outward(point), 1))] = verdict.time
        points, places = scene.standing(), scene.pose.inward(np.array(list(self._places), complex))
        near: Array = points[(np.abs(points[:, None] - places) < _AROUND).any(1)]
        return near
