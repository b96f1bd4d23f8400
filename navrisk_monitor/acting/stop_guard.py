"""Decides `navrisk/stop`.

A halted robot is no longer at risk, so a stop that followed the level alone would let it lunge
again. Given the command upstream of the mux, the stop holds until that command leads clear.
"""

import math

import numpy as np

from navrisk_monitor.core.intent import COMMAND_TIMEOUT
from navrisk_monitor.core.motion import is_driving
from navrisk_monitor.core.paths import arcs
from navrisk_monitor.core.samples import Command, Velocity
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Level, Reason, Verdict

_TIMES = np.linspace(0.0, 1.5, 16)  # s
_MARGIN = 0.05  # m that a command must keep, unless it comes no closer
_SLACK = 0.005  # m
_WARY = 2.0  # s of clear commands before the level alone decides again


class StopGuard:
    """Without `latching`, the stop is simply ERROR or STALE."""

    def __init__(self, latching: bool) -> None:
        self.stop = True
        self._latching = latching
        self._command = Command(-math.inf, Velocity())
        self._held_at = -math.inf
        self._halted = False

    def take(self, command: Command) -> None:
        """Take the command that the mux would pass on if it were not locked."""
        self._command = command

    def update(self, verdict: Verdict, scene: Scene | None) -> Verdict:
        """Set `stop`. Returns the verdict, marked if the stop outlasts its cause."""
        alarmed = verdict.level >= Level.ERROR
        wary = verdict.time - self._held_at < _WARY
        if verdict.reason is Reason.PAUSED:
            self._held_at, wary = -math.inf, False
        if not (self._latching and scene and (alarmed or wary)):
            self.stop = alarmed
            if wary:  # STALE time is no proof of a clear way
                self._held_at = verdict.time
            return verdict
        self._halted = (self._halted and wary) or not is_driving(scene.velocity)
        self.stop = not (wary and self._may_go(verdict, scene))
        if self.stop or alarmed:
            self._held_at = verdict.time
        return verdict._replace(holding=self.stop and not alarmed)

    def _may_go(self, verdict: Verdict, scene: Scene) -> bool:
        time, wish = self._command
        if not (abs(verdict.time - time) < COMMAND_TIMEOUT and wish != Velocity()):
            return False
        alarmed = verdict.level is Level.ERROR
        if alarmed and not self._halted:
            return False
        return _leads_clear(scene, wish, math.inf if alarmed else _MARGIN)


def _leads_clear(scene: Scene, wish: Velocity, margin: float) -> bool:
    """Whether the footprint keeps the margin along the arc, or at least the clearance it has."""
    if not abs(wish.linear) + abs(wish.angular) < math.inf:
        return False
    if not len(scene.points):
        return True
    positions, yaws = arcs(np.array([wish.linear]), np.array([wish.angular]), _TIMES)
    clearances = scene.footprint.sweep(positions[0], yaws[0], scene.points).min(0)
    return bool(clearances.min() >= min(clearances[0] - _SLACK, margin))
