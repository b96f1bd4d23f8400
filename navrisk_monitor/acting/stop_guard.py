"""Decides `navrisk/stop`.

A halted robot is no longer at risk, so a stop that followed the level alone would let it lunge
again; and a slowed robot can creep into contact with no ERROR. Given the command upstream of the
mux, any alarm therefore stops a command that does not lead clear, until one does.
"""

import math

import numpy as np

from navrisk_monitor.core.geometry.rollouts import arcs
from navrisk_monitor.core.perception.intent import COMMAND_TIMEOUT
from navrisk_monitor.core.samples import Command, Velocity, is_driving
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Level, Reason, Verdict

_SHARES = np.linspace(0.0, 1.0, 13)  # of the look ahead
_LOOK_AHEAD = 1.5  # s
_LEAST_WAY = 0.08  # m that even the slowest command is followed for
_MARGIN = 0.03  # m that a command must keep, unless it comes no closer
_SLACK = 0.003  # m
_WARY = 2.0  # s after an alarm or a stop in which commands are still checked


class StopGuard:
    """Without `latching`, the stop is simply ERROR or STALE."""

    def __init__(self, latching: bool) -> None:
        self.stop = True
        self._latching = latching
        self._command = Command(-math.inf, Velocity())
        self._alarmed_at = -math.inf
        self._blocked = self._halted = False

    def take(self, command: Command) -> None:
        """Take the command that the mux would pass on if it were not locked."""
        self._command = command

    def update(self, verdict: Verdict, scene: Scene | None) -> Verdict:
        """Set `stop`. Returns the verdict, marked if the level alone would not stop the robot."""
        urgent = verdict.level >= Level.ERROR
        if verdict.reason is Reason.PAUSED:
            self._alarmed_at, self._blocked = -math.inf, False
        elif self._blocked or verdict.level in (Level.WARN, Level.ERROR):
            self._alarmed_at = verdict.time
        if not (self._latching and scene and abs(verdict.time - self._alarmed_at) < _WARY):
            self.stop, self._halted = urgent, False
            return verdict
        self._halted = (self._halted and urgent) or not is_driving(scene.velocity)
        time, wish = self._command
        if abs(verdict.time - time) < COMMAND_TIMEOUT and wish != Velocity():
            clear = _leads_clear(scene, wish, math.inf if urgent else _MARGIN)
            self._blocked = not clear or (urgent and not self._halted)
        else:
            self._blocked = self._blocked or urgent
        self.stop = self._blocked
        return verdict._replace(holding=self.stop and not urgent)


def _leads_clear(scene: Scene, wish: Velocity, margin: float) -> bool:
    """Whether the footprint keeps the margin along the arc, or at least the clearance it has."""
    pace = abs(wish.linear) + abs(wish.angular) * scene.footprint.radius
    if not pace < math.inf:
        return False
    if not len(scene.points):
        return True
    times = _SHARES * max(_LOOK_AHEAD, _LEAST_WAY / (pace + 1e-9))
    positions, yaws = arcs(np.array([wish.linear]), np.array([wish.angular]), times)
    clearances = scene.footprint.sweep(positions[0], yaws[0], scene.points[:, None]).min(0)
    return bool(clearances.min() >= min(clearances[0] - _SLACK, margin))
