"""Replay as plain functions, for calibration, training and notebooks."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from navrisk_monitor.bags.bag import open_bag
from navrisk_monitor.bags.storage.records import BagError
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.intake import Observation
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Sample, Scan
from navrisk_monitor.core.stream import assessed, in_step
from navrisk_monitor.replay.events.bumpers import Bumper, find_bumpers
from navrisk_monitor.replay.events.contacts import CONTACTS_FILE, read_contacts, since_start
from navrisk_monitor.replay.events.recording import Facts, Recorder, Recording
from navrisk_monitor.replay.setup.setup import Setup

_CRASH_ENDS_RECORDING = 0.5  # s after the last message in which a contact still counts


def assessments_of(
    path: Path, parameters: Mapping[str, Any], namespace: str | None
) -> Iterator[Assessment]:
    """An assessment for each alert of a bag.

    Parameters that are not given are found in the bag. Raises BagError for one that lacks input.
    """
    with open_bag(path) as bag:
        setup = Setup(bag, parameters, namespace)
        monitor = Monitor(setup.parameters, setup.model)
        yield from assessed(monitor, setup.player(monitor.observe).results(monitor.observe_time))


def recording_of(
    path: str | Path,
    parameters: Mapping[str, Any],
    namespace: str | None = None,
    watch: Callable[[Assessment], object] | None = None,
) -> Recording:
    """A bag's alarms and what then happened. `watch` sees each alert in the same pass."""
    with open_bag(Path(path)) as bag:
        run = Run(Setup(bag, parameters, namespace))
        for assessment, _ in run:
            if watch:
                watch(assessment)
        return run.finish()


class Run:
    """One scored pass over a bag: iterate it, then call `finish`. `listen` hears each sample."""

    def __init__(
        self,
        setup: Setup,
        contacts: Sequence[float] | None = None,
        bumper_topic: str | None = None,
        listen: Callable[[Sample], None] | None = None,
    ) -> None:
        self.monitor, self._listen = Monitor(setup.parameters, setup.model), listen
        self._unheard: deque[Sample] = deque()
        self.player = setup.player(self._take)
        self.notes: list[str] = []
        self.contacts_from = '' if contacts is None else 'CSV'
        self.presses: list[float] = []
        topics = find_bumpers(setup, bumper_topic)
        self._bumpers = [Bumper(topic, self.presses) for topic in topics]
        own_file = setup.bag.path / CONTACTS_FILE
        if contacts is None and not bumper_topic and own_file.is_file():
            (contacts,) = read_contacts(own_file, [str(setup.bag.path)])
            self.contacts_from = CONTACTS_FILE
        self.contacts = None if contacts is None else since_start(contacts, setup.bag.start)
        self._bumper_is_named = bool(bumper_topic)
        self._recorder = Recorder(self.monitor.thresholds, setup.parameters.hold_time)

    def __iter__(self) -> Iterator[tuple[Assessment, Facts]]:
        bumpers = {bumper.topic: bumper.listen for bumper in self._bumpers}
        observations = self.player.results(self.monitor.observe_time, bumpers)
        for assessment in in_step(assessed(self.monitor, observations), self._unheard, self._hear):
            yield assessment, self._recorder.add(assessment)

    def finish(self) -> Recording:
        """What happened. `notes` then says what was left out."""
        for topic in (bumper.topic for bumper in self._bumpers if not bumper.understood):
            text = f'Presses cannot be read from {topic.name} ({topic.type}). Give --contacts.'
            if self._bumper_is_named:
                raise BagError(text)
            self.notes.append(text)
        for name, count in self.player.undecodable.items():
            self.notes.append(f'{count} messages on {name} cannot be decoded, and are left out.')
        latest = self.player.seconds + _CRASH_ENDS_RECORDING
        seconds = max([self.player.seconds, *(x for x in self.contacts or [] if x <= latest)])
        if outside := [x for x in self.contacts or [] if not 0 <= x <= seconds]:
            self.notes.append(
                f'{len(outside)} of the contacts lie outside the {seconds:.1f} s of the bag, the '
                f'first at {outside[0]:.1f} s, and are left out. Check their clock.'
            )
        if self.contacts is None:
            self.contacts_from = ', '.join(x.topic.name for x in self._bumpers if x.understood)
        return self._recorder.finish(seconds, self.presses, self.contacts)

    def _take(self, sample: Sample) -> Observation | None:
        if self._listen or isinstance(sample, Scan):
            self._unheard.append(sample)
        return self.monitor.observe(sample)

    def _hear(self, sample: Sample) -> None:
        if self._listen:
            self._listen(sample)
        if isinstance(sample, Scan):
            self._recorder.noise.take(sample)
