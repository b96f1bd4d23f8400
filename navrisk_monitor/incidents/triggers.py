"""Which verdicts call for an incident."""

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.verdict import Level, Verdict
from navrisk_monitor.incidents.memory import Trigger


class Triggers:
    """Finds the start of an ERROR, and of STALE under way. A start-up is none."""

    def __init__(self) -> None:
        self._has_judged = self._under_way = False
        self._last = ''

    def of(self, assessment: Assessment, verdict: Verdict) -> Trigger | None:
        """The trigger that an assessment calls for, if any. `verdict` is as it was published."""
        if assessment.whereabouts:
            self._under_way = assessment.whereabouts.under_way
        self._has_judged |= verdict.level is not Level.STALE
        blind = verdict.level is Level.STALE and self._under_way and self._has_judged
        kind = verdict.level.name.lower() if blind or verdict.level is Level.ERROR else ''
        last, self._last = self._last, kind
        if kind in ('', last):
            return None
        return Trigger(verdict.time, f'{kind}_{verdict.reason.name.lower()}', verdict.message)
