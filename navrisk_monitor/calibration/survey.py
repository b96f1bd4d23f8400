"""One pass over a robot's driving, which also paints obstacles into it."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.calibration.stretches import Notebook, Stretch
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.geometry.footprint import Footprint
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.surroundings import SIZE_NOTE
from navrisk_monitor.core.samples import Array, Sample
from navrisk_monitor.core.stream import play
from navrisk_monitor.core.verdict import Reason
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.painting.run_ups import Painter, RunUp
from navrisk_monitor.parallel import Workers
from navrisk_monitor.replay.playing.run import Run
from navrisk_monitor.replay.setup.setup import Setup, opened
from navrisk_monitor.scoring.metrics import LEADS
from navrisk_monitor.scoring.track import Track, steps

LONGEST = 24 * 3600.0  # s of recordings in all; their features then take 0.8 GB
_SPACING = 2.0  # s between painted obstacles, at first
_PLENTY = 400  # of them; from here on the spacing grows fast, as more would tell little
_RETRY = 0.4  # s until the next try, where none could be painted
_KEPT = max(LEADS) + 0.6  # s of a run-up


class Painted(NamedTuple):
    """The run-up to a painted obstacle."""

    stretch: Stretch
    time: float  # of the contact, in its drive
    moves: bool


class Survey(NamedTuple):
    """One drive, and what was painted into it."""

    drive: Stretch
    painted: list[Painted]


def movers_in(surveys: Iterable[Survey]) -> Array:
    """For each of their painted obstacles, whether it moves."""
    return np.array([y.moves for x in surveys for y in x.painted], bool)


class Surveyor:
    """Makes the Survey of one of that many `drives`, from its samples and assessments."""

    def __init__(
        self, parameters: Parameters, model: Model, drives: int, with_rules: bool, seed: int = 0
    ) -> None:
        self._parameters, self._model, self._with_rules = parameters, model, with_rules
        self._notebook, self._painter = Notebook(parameters, with_rules), Painter(seed)
        self._painted: list[Painted] = []
        self._footprint: Footprint | None = None
        self._drives, self._due = drives, 0.0

    def take(self, sample: Sample) -> None:
        """Paint an obstacle where the robot now is, if one is due."""
        self._painter.take(sample)
        if self._footprint and sample.time >= self._due:
            self._due = sample.time + _RETRY
            if run_up := self._painter.run_up(self._footprint):
                self._painted.append(Painted(self._judged(run_up), run_up.contact, run_up.moves))
                crowding = 1 + len(self._painted) * self._drives / _PLENTY
                self._due = sample.time + _SPACING * crowding**2

    def see(self, assessment: Assessment) -> None:
        """Take an assessment of the driving as it was."""
        self._notebook.add(assessment)
        scene = None if assessment.verdict.reason is Reason.ZONE else assessment.scene
        self._footprint = scene.footprint if scene else None

    def finish(self, track: Track) -> Survey:
        """The survey, given the `track` of what truly happened."""
        return Survey(self._notebook.stretch(track), self._painted)

    def _judged(self, run_up: RunUp) -> Stretch:
        notebook, last = Notebook(self._parameters, self._with_rules), steps(_KEPT)
        start, never = run_up.contact - last * STEP, np.zeros(last + 1, bool)
        for assessment in play(Monitor(self._parameters, self._model), run_up.samples):
            if assessment.verdict.time >= start:
                notebook.add(assessment)
        return notebook.stretch(Track(never, np.arange(last + 1) == last, never, never), start)


class Job(NamedTuple):
    """How bags are surveyed."""

    given: Mapping[str, Any]
    namespace: str | None
    with_rules: bool = False

    def survey(self, bags: int, numbered: tuple[int, Path]) -> tuple[Survey, dict[str, Any]]:
        """Survey one of that many `bags`. Also returns the parameters given for it."""
        seed, path = numbered
        with opened(path, self.given, self.namespace) as setup:
            return self._survey(setup, bags, seed), setup.given

    def _survey(self, setup: Setup, bags: int, seed: int) -> Survey:
        _check_length(max(topic.seconds for topic in setup.inputs.sensors.values()))
        surveyor = Surveyor(setup.parameters, setup.model, bags, self.with_rules, seed)
        run, notes = Run(setup, listen=surveyor.take), ''
        for assessment, _ in run:
            _check_length(assessment.verdict.time)  # as a sensor may pause for hours
            surveyor.see(assessment)
            notes = assessment.verdict.notes
        if SIZE_NOTE in notes:
            raise NavriskError("It does not tell the robot's size. Add -p robot_radius:=R.")
        return surveyor.finish(run.finish().track)


def _check_length(seconds: float) -> None:
    if seconds > LONGEST:
        raise NavriskError(
            f'The recordings last over {LONGEST / 3600:.0f} h, the limit. Give an hour or two.'
        )


def of_bags(
    paths: Iterable[Path], job: Job, workers: Workers
) -> tuple[list[Survey], dict[str, Any]]:
    """Each bag's survey, and the parameters that they all agree on."""
    bags = list(enumerate(dict.fromkeys(path.resolve() for path in paths)))
    surveys: list[Survey] = []
    common, seconds = None, 0.0
    for survey, given in workers.map(functools.partial(job.survey, len(bags)), bags, 'bags'):
        _check_length(seconds := seconds + len(survey.drive.track.driving) * STEP)
        common = {k: x for k, x in given.items() if common is None or common.get(k) == x}
        surveys.append(survey)
    return surveys, common or {}
