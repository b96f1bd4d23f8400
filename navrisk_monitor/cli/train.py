"""Make a model from simulated episodes, and from your own maps and bags if you give them."""

import argparse
import functools
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from navrisk_monitor.cli import options
from navrisk_monitor.core.forecast.model import KINDS
from navrisk_monitor.core.geometry.footprint import footprint_of
from navrisk_monitor.errors import NavriskError, ParameterError
from navrisk_monitor.files import write_text
from navrisk_monitor.parameter_file import partial_parameters
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.sim.maps import MapWorlds
from navrisk_monitor.sim.scenarios import Mix
from navrisk_monitor.training import card, recordings
from navrisk_monitor.training.trainer import Recipe, train
from navrisk_monitor.training.weights import SCHEMES, Weighting

MOST_EPISODES = 240_000  # their features alone take 4 GB, and the fit copies them


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    usual, add = Recipe(), parser.add_argument
    parser.formatter_class = argparse.ArgumentDefaultsHelpFormatter
    coefficient = options.number(0, 100)
    add('--out', type=Path, default=Path('navrisk.onnx'), metavar='FILE', help='the model')
    add('--seed', type=options.natural, default=usual.seed, help='decides every episode')
    add('-n', '--episodes', type=options.positive, default=usual.episodes, help='to simulate')
    add('--epochs', type=options.positive, default=usual.epochs, help='passes over the data')
    add('--weighting', choices=SCHEMES, default=usual.weighting.scheme, help='of the examples')
    add('--lambda', type=coefficient, default=usual.weighting.strength, help='weight of a cost')
    add(
        '--costs',
        type=options.number(0.001, 1e4),
        nargs=3,
        default=list(usual.costs.values()),
        metavar=('COLLISION', 'NEAR_MISS', 'DEVIATION'),
        help='of each failure',
    )
    add(
        '--context',
        type=coefficient,
        nargs=3,
        default=list(usual.weighting[2:]),
        metavar=('SPEED', 'UNCERTAINTY', 'PROXIMITY'),
        help='the coefficients of dynamic and adaptive weighting',
    )
    add(
        '--augmentation',
        type=options.number(0, 300),
        default=100 * usual.augmentation,
        metavar='PERCENT',
        help='further copies of the episodes, with noise on their ranges',
    )
    options.add_budget_option(parser, usual.budget)
    options.add_parameter_options(parser)
    add('--maps', type=Path, nargs='+', default=[], metavar='YAML', help='your map_server maps')
    add('--bags', type=Path, nargs='+', default=[], metavar='BAG', help='your recordings')
    options.add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Write the model, and its card beside it."""
    out, workers = arguments.out, options.workers(arguments)
    given = options.given_parameters(arguments)
    recipe = _recipe(arguments, given)
    if out.suffix != '.onnx' or out.is_dir():
        raise ParameterError(f'--out names the model file, as {out / "navrisk.onnx"}.')
    page = out.with_suffix('.md')
    if page.exists() and not page.read_bytes().startswith(card.HEADING.encode()):
        raise ParameterError(f'The card would overwrite {page}. Give --out another name.')
    options.check_folder(out.parent)
    given.pop('model', None)
    paths = dict.fromkeys(bag.resolve() for bag in arguments.bags)
    bags = [recordings.Part(path, given, arguments.namespace) for path in paths]
    learned, held_out = recordings.split(bags)
    # The held-out bags are read too, so that a bad one is refused before the long work.
    examples = list(workers.map(recordings.examples_of, [*learned, *held_out], 'bags'))
    recorded = examples[: len(learned)]
    if bags and not any(x.usable.any() for x in recorded):
        raise NavriskError('The bags hold no driving to learn from. Record the robot under way.')
    metadata = train(recipe, out, workers, recorded)
    write_text(page, card.text(out.name, metadata, _command(arguments)))
    print(f'{card.table(metadata)}\n')
    if held_out:
        risks = functools.partial(recordings.risks_of, ['', str(out.absolute())])
        print(recordings.comparison(Runs.of(workers.map(risks, held_out, 'held-out bags'))), '\n')
    print(f'Wrote {out} and its card. To use it, set the parameter model to {out.absolute()}')
    return 0


def _recipe(arguments: argparse.Namespace, given: dict[str, Any]) -> Recipe:
    if arguments.episodes * (1 + arguments.augmentation / 100) > MOST_EPISODES:
        raise ParameterError(f'With the copies, --episodes is over {MOST_EPISODES}, the limit.')
    parameters = partial_parameters(given)
    mix = Mix(footprint=footprint_of(parameters.footprint, parameters.robot_radius))
    if 'scan_topics' in given or 'range_topics' in given:
        mix = replace(mix, sonar=0.0 if parameters.scan_topics else 1.0)
    maps = [MapWorlds(path.absolute()) for path in arguments.maps]
    for own in maps:
        own.check()
    return Recipe(
        arguments.seed,
        arguments.episodes,
        arguments.epochs,
        Weighting(arguments.weighting, vars(arguments)['lambda'], *arguments.context),
        dict(zip(KINDS, arguments.costs, strict=True)),
        arguments.budget,
        arguments.augmentation / 100,
        replace(mix, worlds=(*mix.worlds, *((own.draw, 1 / len(maps)) for own in maps))),
    )


def _command(arguments: argparse.Namespace) -> str:
    """The options that differ from their defaults, with files by their names alone."""
    parser, words = argparse.ArgumentParser(), ['navrisk', 'train']
    configure(parser)
    for name, value in vars(arguments).items():
        if name not in ('out', 'jobs', 'scheduler') and value != parser.get_default(name):
            values = value if isinstance(value, list) else [value]
            texts = [x.name if isinstance(x, Path) else str(x) for x in values]
            flag = f'--{name.replace("_", "-")}'
            repeated = name in ('param', 'params_file')
            words += [x for text in texts for x in (flag, text)] if repeated else [flag, *texts]
    return shlex.join(words).replace('`', "'")
