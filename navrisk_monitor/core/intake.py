"""The first half of the monitor: samples in, and an observation out whenever a verdict is due."""

import math
from typing import NamedTuple

from navrisk_monitor.core.pacing import Pacing
from navrisk_monitor.core.perception.localisation import Whereabouts
from navrisk_monitor.core.perception.surroundings import SIZE_NOTE, Surroundings
from navrisk_monitor.core.samples import Sample
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Fault

_JUMP_BACK = 0.5  # s; a smaller step back of the clock is jitter


class Observation(NamedTuple):
    """All that a verdict needs of one moment. No later sample changes it."""

    time: float
    found: Scene | Fault
    whereabouts: Whereabouts | None
    notes: str
    anew: bool = False  # it follows a fault or a restart, so that nothing before counts

    def is_active(self) -> bool:
        """Whether the monitor can see, and the robot moves or is told to."""
        return isinstance(self.found, Scene) and self.found.is_active()


class Intake:
    """Paces the verdicts, and follows the clock."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings, self._pacing = surroundings, Pacing()
        self._latest = self._scene_time = -math.inf

    def update(self, sample: Sample) -> Observation | None:
        """Take one sample."""
        now = sample.time
        self._follow_clock(now)
        if not (self._surroundings.take(sample) and self._pacing.admits_sweep(now)):
            return None
        return self._observe(now, self._surroundings.digest(now), on_sweep=True)

    def tick(self, now: float) -> Observation | None:
        """Let time pass: notices dead inputs, and gives the scenes of a sonar-only robot."""
        self._follow_clock(now)
        surroundings, usable = self._surroundings, False
        if self._pacing.fault or not surroundings.is_swept(now):
            usable = surroundings.digest(now)
            usable |= not surroundings.is_swept(now) and self._pacing.admits_tick(now)
        return self._observe(now, usable, on_sweep=False)

    def _follow_clock(self, now: float) -> None:
        if now < self._latest - _JUMP_BACK:
            self._surroundings.restart()
            self._pacing, self._scene_time = Pacing(), math.inf
        self._latest = now

    def _observe(self, now: float, usable: bool, on_sweep: bool) -> Observation | None:
        surroundings = self._surroundings
        if fault := surroundings.fault(now):
            if not self._pacing.admits_fault(fault, now):
                return None
            self._scene_time = math.inf
            notes = '' if surroundings.footprint else SIZE_NOTE
            return Observation(now, fault, surroundings.whereabouts(now), notes)
        if not usable:
            return None
        self._pacing.judged(now, on_sweep)
        scene = surroundings.scene(now)
        anew, self._scene_time = scene.time < self._scene_time, scene.time
        return Observation(now, scene, surroundings.whereabouts(now), surroundings.notes, anew)
