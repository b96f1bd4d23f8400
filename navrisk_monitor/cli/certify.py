"""Prove which share of a model's decisions hold under a sensor error, on episodes or on bags."""

import argparse
import functools
import json
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from navrisk_monitor.cli import options
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.stream import ticked
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.files import write_text
from navrisk_monitor.parameter_file import partial_parameters
from navrisk_monitor.proof.decisions import LEVELS, Counts, Twins, deciding_layers
from navrisk_monitor.replay.setup.setup import opened
from navrisk_monitor.sim.scenarios import draw
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.tables import markdown

FIRST_SEED = 4_000_000_000
SCOPE = """\
Proved: the network's level is the same for every feature vector in a box. The box spans the
features of six reruns with each range off by up to {error:g} m: all near, all far, and four noisy.
Not proved: that no other error of that size leaves the box; that a decision is right; or anything
of the smoothing, the hold and the checks beside the model."""


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add('bags', nargs='*', type=Path, metavar='BAG', help='without any, simulated episodes')
    add('--error', type=options.number(0, 0.5), default=0.01, metavar='M', help='default: 0.01')
    add('-n', '--episodes', type=options.positive, default=60, metavar='N', help='default: 60')
    add('--out', type=Path, metavar='DIR', help='for results.json')
    options.add_parameter_options(parser)
    options.add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print a row for each level."""
    given, error = options.given_parameters(arguments), arguments.error
    model = Model(partial_parameters(given).model)
    deciding_layers(model)
    options.check_folder(arguments.out)
    workers = options.workers(arguments)
    if arguments.bags:
        of_bag = functools.partial(_of_bag, model, error, given, arguments.namespace)
        counted = workers.map(of_bag, [bag.absolute() for bag in arguments.bags], 'bags')
    else:
        seeds = range(FIRST_SEED, FIRST_SEED + arguments.episodes)
        counted = workers.map(
            functools.partial(_of_episode, model, error, given), seeds, 'episodes'
        )
    total = np.sum(list(counted), 0)
    if not total[0].any():
        raise NavriskError('The robot never moves, so there is no decision. Record it under way.')
    names = (*(level.name for level in LEVELS), 'all')
    counts = dict(zip(names, [*total.T.tolist(), total.sum(1).tolist()], strict=True))
    rows = [
        (name, count, *(f'{x / count:.1%}' for x in (proved, flipped, count - proved - flipped)))
        for name, (count, proved, flipped) in counts.items()
        if count
    ]
    print(markdown(('level', 'decisions', 'proved', 'seen to flip', 'undecided'), rows))
    print(f'\n{SCOPE.format(error=error)}')
    if arguments.out:
        levels = {name: dict(zip(Counts._fields, x, strict=True)) for name, x in counts.items()}
        results = {'model': model.path.name, 'error': error, 'levels': levels}
        write_text(arguments.out / 'results.json', json.dumps(results, indent=1))
    return 0


def _of_episode(model: Model, error: float, given: Mapping[str, Any], seed: int) -> Counts:
    """One episode's counts. It has a robot of its own, so of `given` only the thresholds apply."""
    episode = Simulation(draw(seed)).run()
    thresholds = {name: x for name, x in given.items() if name.endswith('_threshold')}
    twins = Twins(episode.scenario.parameters().updated(thresholds), model, error)
    deque(ticked(episode.samples(), twins.update, twins.tick), 0)
    return twins.counts()


def _of_bag(
    model: Model, error: float, given: Mapping[str, Any], namespace: str | None, path: Path
) -> Counts:
    with opened(path, given, namespace) as setup:
        twins = Twins(setup.parameters, model, error)
        deque(setup.player(twins.update).results(twins.tick), 0)
    return twins.counts()
