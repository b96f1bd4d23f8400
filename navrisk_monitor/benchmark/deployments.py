"""Simulated Nav2 robots, each calibrated on its own healthy driving, and then made to fail."""

import functools
import itertools
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from navrisk_monitor.benchmark import held_out
from navrisk_monitor.benchmark.held_out import CALIBRATED, DEFAULTS
from navrisk_monitor.benchmark.suites import FIRST_SEED
from navrisk_monitor.calibration.basis import Basis
from navrisk_monitor.calibration.choosing import Evidence
from navrisk_monitor.calibration.stretches import Notebook, Stretch
from navrisk_monitor.calibration.survey import Survey, Surveyor
from navrisk_monitor.core.decision.levels import Thresholds
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.stream import in_step, play
from navrisk_monitor.parallel import Workers
from navrisk_monitor.plots import figure
from navrisk_monitor.scoring.intervals import rate, ratio
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.nav2.rigs import CAUSES
from navrisk_monitor.sim.sampling import sampled
from navrisk_monitor.sim.scenarios import Mix, draw_rig
from navrisk_monitor.sim.specs import CONTROLLERS, NAV2
from navrisk_monitor.tables import markdown, with_interval

COUNT = 9
LEAD = 1.5  # s
FAILURES = tuple(cause for cause in CAUSES if cause != 'none')
_CALIBRATION, _TEST = 900.0, 1800.0  # s of healthy driving
_COLLISIONS = 40  # of each cause, of which half choose the rule
_MOST_TRIES = 25  # episodes for each; some robots cannot fail in some ways
_FIRST = FIRST_SEED + 7 * 10**8
_SEEDS_A_SET = 10**5
_CONTENDERS = 'defaults', 'calibrated', 'rule'


def compare(model: Model, scale: float, budget: float, workers: Workers) -> dict[str, Any]:
    """results.json's entry. A scale under 1 has fewer deployments, and then shorter ones."""
    count = max(round(COUNT * scale), 1)
    work = functools.partial(_deployment, model, min(COUNT * scale, 1.0), budget)
    each = list(workers.map(work, range(count), 'deployments'))
    missed = [[sum(x['missed'][name].values()) for x in each] for name in ('calibrated', 'rule')]
    return {'budget_per_hour': budget, 'missed_ratio': ratio(*np.array(missed)), 'each': each}


def table(results: Mapping[str, Any]) -> str:
    """A row for each cause."""
    each = results['each']
    rows = [
        (
            cause.replace('_', ' '),
            sum(x['collisions'][cause] for x in each),
            *(sum(x['missed'][name][cause] for x in each) for name in _CONTENDERS),
        )
        for cause in FAILURES
    ]
    rows.append(('all', *np.sum([row[1:] for row in rows], 0).tolist()))
    hours = sum(x['safe_hours'] for x in each)
    rates = (rate(sum(x['false_alarms'][name] for x in each), hours) for name in _CONTENDERS)
    rows.append(('false alarms an hour', '', *(with_interval(x, '.0f') for x in rates)))
    header = 'cause', 'collisions', f'missed at {LEAD:g} s: defaults', 'calibrated', 'best rule'
    return (
        f'{markdown(header, rows)}\n\n{len(each)} deployments, calibrated to '
        f'{results["budget_per_hour"]:g} an hour. The monitor misses '
        f'{with_interval(results["missed_ratio"], ".2f")} times as many as the rule.'
    )


def plot(results: Mapping[str, Any], path: Path) -> None:
    """The share missed, by cause."""
    each, places = results['each'], np.arange(len(FAILURES))
    collisions = [max(sum(x['collisions'][cause] for x in each), 1) for cause in FAILURES]
    with figure(path, 1) as (panel,):
        for index, name in enumerate(_CONTENDERS):
            missed = [sum(x['missed'][name][cause] for x in each) for cause in FAILURES]
            panel.barh(places + 0.27 * index, 100 * np.divide(missed, collisions), 0.25, label=name)
        panel.set_yticks(places + 0.27, [cause.replace('_', ' ') for cause in FAILURES])
        panel.set(xlabel=f'collisions missed at {LEAD:g} s (%)', xlim=(0, 100))
        panel.figure.legend(loc='outside lower center', ncols=3, fontsize='small')


def _deployment(model: Model, size: float, budget: float, index: int) -> dict[str, Any]:
    name, first = CONTROLLERS[NAV2[index % len(NAV2)]], _FIRST + index * 10 * _SEEDS_A_SET
    mix = Mix({name: 1.0}, sonar=0.0, degraded=0.0, encounters=0.0, command=1.0, causes={'none': 1})
    mix = replace(mix, rig=draw_rig(np.random.default_rng(first), mix))
    sets = (range(x, x + _SEEDS_A_SET) for x in itertools.count(first, _SEEDS_A_SET))
    basis, usual = Basis(model), Thresholds.of(model.metadata)
    sound = [x for x in _driving(mix, next(sets), size * _CALIBRATION) if not x.collided]
    surveys = [_survey(model, x, len(sound)) for x in sound]
    choice = Evidence(surveys, basis).choose(usual, budget)
    healthy = [_stretch(model, x, None) for x in _driving(mix, next(sets), size * _TEST)]
    drives, wanted = held_out.scored(healthy, basis, usual, choice), round(size * _COLLISIONS)
    crashes: list[tuple[str, Stretch]] = []
    for cause in FAILURES:
        seeds = next(sets)[: wanted * _MOST_TRIES]
        found = sampled(replace(mix, causes={cause: 1.0}), 0, seeds, 2 * LEAD)
        crashes += [(cause, _stretch(model, *x)) for x in itertools.islice(found, wanted)]
    tuning, test = (
        held_out.scored([x for _, x in crashes[half::2]], basis, usual, choice) for half in (0, 1)
    )
    rules = held_out.rules_within(drives, drives.false_alarm_rate(CALIBRATED, 0.0))
    rule = max(rules, key=lambda x: tuning.warned(x[0], x[1], LEAD))
    contenders = dict(zip(_CONTENDERS, ((DEFAULTS, 0.0), (CALIBRATED, 0.0), rule), strict=True))
    causes = np.array([cause for cause, _ in crashes[1::2]])

    def by_cause(flags: Any) -> dict[str, int]:
        return {cause: int((flags & (causes == cause)).sum()) for cause in FAILURES}

    return {
        'controller': name,
        'chosen': {'calibrated': choice.name, 'rule': held_out.rule_of(*rule)},
        'safe_hours': round(drives.safe_hours, 4),
        'false_alarms': {x: drives.false_alarms(*y) for x, y in contenders.items()},
        'collisions': by_cause(True),
        'missed': {
            x: by_cause(test.before_collisions(c, LEAD) < t) for x, (c, t) in contenders.items()
        },
    }


def _driving(mix: Mix, seeds: range, seconds: float) -> Iterator[Episode]:
    for episode, _ in sampled(mix, 1, seeds, 0.0):
        yield episode
        if (seconds := seconds - episode.duration) < 0:
            return


def _survey(model: Model, episode: Episode, drives: int) -> Survey:
    parameters = episode.scenario.parameters()
    surveyor = Surveyor(parameters, model, drives, False, episode.scenario.seed)
    samples = episode.samples()
    assessments = play(Monitor(parameters, model), samples)
    for assessment in in_step(assessments, deque(samples), surveyor.take):
        surveyor.see(assessment)
    return surveyor.finish(episode.track())


def _stretch(model: Model, episode: Episode, start: float | None) -> Stretch:
    """An episode from `start` on. The monitor sees all of it, as it may measure a base's fault."""
    parameters = episode.scenario.parameters()
    notebook = Notebook(parameters, True)
    for assessment in play(Monitor(parameters, model), episode.samples()):
        if assessment.verdict.time >= (start or 0.0):
            notebook.add(assessment)
    return notebook.stretch(episode.track() if start is None else episode.track().unsafe())
