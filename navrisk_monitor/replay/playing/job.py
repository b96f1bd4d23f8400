"""One bag's share of `navrisk replay` or `review`, as it runs in a worker."""

import dataclasses
import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from navrisk_monitor.bags.bag import open_bag
from navrisk_monitor.bags.writer import writing_bag
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.perception.surroundings import SIZE_NOTE
from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.incidents.folder import INCIDENT_FILE
from navrisk_monitor.replay.events import driving, occurrences, settings
from navrisk_monitor.replay.events.driving import Leg
from navrisk_monitor.replay.events.occurrences import Occurrence
from navrisk_monitor.replay.events.recording import MONITOR, START_UP, Recording
from navrisk_monitor.replay.events.scores import Score, score
from navrisk_monitor.replay.playing.run import Run
from navrisk_monitor.replay.report import entries
from navrisk_monitor.replay.report.alerts import AlertBag
from navrisk_monitor.replay.report.page import Figures, Illustrator
from navrisk_monitor.replay.report.timeline import Timeline
from navrisk_monitor.replay.setup.setup import Setup
from navrisk_monitor.scoring.track import onsets

RIVAL = 'arc_commanded'  # the rule that Collision Monitor's approach is


class Job(NamedTuple):
    """One bag to replay, and what to make of it. Files are written only with a `folder`."""

    path: str
    parameters: Mapping[str, Any]
    namespace: str | None = None
    contacts: list[float] | None = None
    bumper_topic: str | None = None
    folder: Path | None = None
    timeline: str | None = None
    alerts: str | None = None
    bags: int = 1  # in the whole report
    page: str = ''  # 'replay' or 'review', if pictures are wanted for one
    base: Path = Path()  # of a relative `path`, for a worker that runs in another folder


class Result(NamedTuple):
    """What came of one bag. A refused one has only its `summary`, the entry in summary.json."""

    summary: dict[str, Any]
    scores: dict[str, Score] | None = None
    figures: Figures | None = None
    events: Sequence[Occurrence] = ()
    legs: Sequence[Leg] = ()


def replay(job: Job) -> Result:
    """Replay one bag. A bad one is refused in the result, so that the others go on."""
    try:
        with open_bag(job.base / job.path) as bag, tempfile.TemporaryFile() as spool:
            return _replay(job, Setup(bag, job.parameters, job.namespace), spool)
    except (NavriskError, OSError) as error:
        text = str(error)
    except Exception as error:
        text = f'It hit a fault in navrisk ({error!r}). Please report it, with the bag.'
    return refused(job, text)


def refused(job: Job, cause: str) -> Result:
    """The result of a bag that could not be replayed."""
    return Result({'path': job.path, 'timeline': None, 'error': cause})


def _replay(job: Job, setup: Setup, spool: IO[bytes]) -> Result:
    run = Run(setup, job.contacts, job.bumper_topic)
    outages, parameters = _Outages(), setup.parameters
    timeline = alerts = illustrator = None
    with ExitStack() as stack:
        if job.folder and job.timeline:
            file = (job.folder / job.timeline).open('w', encoding='utf-8', newline='')
            timeline = Timeline(stack.enter_context(file))
        if job.page:
            contacts = run.presses if run.contacts is None else run.contacts
            illustrator = Illustrator(job.bags, contacts, spool)
        if job.folder and job.alerts:
            writer = stack.enter_context(writing_bag(job.folder / job.alerts))
            alerts = AlertBag(
                writer, setup.inputs.namespace, parameters.robot_id, parameters.base_frame
            )
        for assessment, facts in run:
            verdict = assessment.verdict
            outages.add(verdict)
            if timeline:
                timeline.add(verdict, facts)
            if illustrator:
                illustrator.add(assessment, facts)
            if alerts:
                alerts.add(assessment, run.player.recorded_time(verdict))
        recording = run.finish()
    scores = score(recording)
    summary = {
        'path': job.path,
        'timeline': job.timeline,
        'error': None,
        'alerts_bag': job.alerts,
        'robot': setup.robot,
        'other_robots': [
            x or '/' for x in dict.fromkeys(setup.inputs.robots) if x != setup.inputs.namespace
        ],
        'start': setup.bag.utc(0.0).isoformat(),
        'incident': (setup.bag.path / INCIDENT_FILE).is_file(),
        'cut': setup.bag.cut,
        'notes': [*setup.bag.notes, *setup.notes, *run.notes, *outages.dead_sensors()],
        'topics': setup.inputs.roles(),
        'unused_topics': setup.inputs.unused,
        'mounts': {name: {**x._asdict(), 'from': by} for name, (x, by) in setup.mounts.items()},
        'parameters': dataclasses.asdict(setup.parameters) | setup.published_size(),
        'brakes': run.monitor.measured.applied_to(parameters.brakes())._asdict(),
        'thresholds': run.monitor.thresholds._asdict(),
        'seconds': round(run.player.seconds, 3),
        'stale': outages.summary(),
        'contacts_from': run.contacts_from or None,
        **_outcomes(recording, scores),
    }
    events, figures = occurrences.find(recording, setup, job.path), None
    if illustrator:
        listed, rival = list(entries.of_events(events, recording)), None
        if job.page == 'replay':
            listed = [x for x in listed if x.what.kind != 'stop']
            listed, rival = [*listed, *entries.of_alarms(recording, setup, job.path)], RIVAL
        figures = illustrator.finish(recording, listed, run.monitor.thresholds.warn, rival)
    return Result(summary, scores, figures, events, list(driving.legs(recording, setup.bag)))


def _outcomes(recording: Recording, scores: dict[str, Score]) -> dict[str, Any]:
    return {
        **driving.totals(recording),
        'likely_cause': driving.likely_cause(recording),
        'level_shares': {x.name: round(float(np.mean(recording.level == x)), 4) for x in Level},
        'alarms': len(onsets(recording.alarms()[MONITOR], STEP)),
        'bumper_presses': [round(time, 2) for time in recording.presses],
        'events': [
            {'time': round(x.step * STEP, 1), 'kind': x.kind, 'lead_time': x.lead_time}
            for x in scores[MONITOR].events
        ],
        'scores': {name: detector.summary() for name, detector in scores.items()},
        'other_settings': settings.tried(recording),
    }


class _Outages:
    """For how long each fault lasted."""

    def __init__(self) -> None:
        self._last = Verdict(math.inf, Level.OK, Reason.CLEAR)
        self._stale: dict[tuple[Reason, str], tuple[Verdict, float]] = {}
        self._notes: dict[str, float] = {}

    def add(self, verdict: Verdict) -> None:
        last, self._last = self._last, verdict
        lasted = verdict.time - last.time
        if last.level is Level.STALE:
            first, seconds = self._stale.get((last.reason, last.subject), (last, 0.0))
            self._stale[last.reason, last.subject] = first, seconds + lasted
        elif note := last.notes.removesuffix(SIZE_NOTE).strip():
            self._notes[note] = self._notes.get(note, 0.0) + lasted

    def summary(self) -> list[dict[str, Any]]:
        return [
            {
                'reason': first.reason.name.lower(),
                'first': round(first.time, 1),
                'seconds': round(max(seconds, STEP), 1),
                'message': first._replace(notes='').message,
            }
            for first, seconds in self._stale.values()
            if first.time + seconds > START_UP
        ]

    def dead_sensors(self) -> Iterator[str]:
        longest = sorted(self._notes.items(), key=lambda item: -item[1])[:3]
        return (f'For {seconds:.1f} s: {note}' for note, seconds in longest if seconds > START_UP)
