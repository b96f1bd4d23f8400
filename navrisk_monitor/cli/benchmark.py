"""Score a model beside the tuned geometric rules, in simulation or on your bags."""

import argparse
import json
from pathlib import Path
from typing import Any

from navrisk_monitor.benchmark import closed_loop, deployments, recordings, summary
from navrisk_monitor.benchmark.comparison import compare
from navrisk_monitor.benchmark.suites import RECALLS, TITLES, Suite
from navrisk_monitor.calibration import survey
from navrisk_monitor.calibration.basis import Basis
from navrisk_monitor.cli.options import (
    add_budget_option,
    add_parameter_options,
    add_worker_options,
    check_folder,
    given_parameters,
    number,
    workers,
)
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.files import write_text
from navrisk_monitor.parameter_file import partial_parameters
from navrisk_monitor.sim.maps import MapWorlds

_BUDGET = 6.0  # false alarms an hour, for what is calibrated


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    suites = '; '.join(f'{name}: {title}' for name, title in TITLES.items())
    parser.add_argument('--out', type=Path, metavar='DIR', help='for results.json and the plots')
    parser.add_argument('--model', default='', metavar='FILE', help='default: the shipped one')
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument(
        '--closed-loop', action='store_true', help='let the alerts act, and count the collisions'
    )
    kinds.add_argument(
        '--deployments',
        action='store_true',
        help='calibrate simulated Nav2 robots, and count their misses by the cause of failure',
    )
    kinds.add_argument(
        '--bags',
        nargs='+',
        type=Path,
        metavar='BAG',
        help="one robot's ordinary driving, into which obstacles are painted",
    )
    kinds.add_argument(
        '--suites', nargs='+', choices=TITLES, metavar='X', help=f'{suites} (default: all)'
    )
    parser.add_argument(
        '--maps',
        nargs='+',
        type=Path,
        default=[],
        metavar='FILE',
        help="suite c's map_server YAML files, or BARN's grids as .npy",
    )
    parser.add_argument(
        '--scale',
        type=number(0.01, 20),
        default=1.0,
        help='of the full size, which is 300 collisions and 2 safe hours a suite',
    )
    add_budget_option(parser, _BUDGET)
    add_parameter_options(parser)
    add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print the table, and write the results."""
    given = given_parameters(arguments)
    model = Model(arguments.model or partial_parameters(given).model)
    if arguments.maps and (arguments.closed_loop or arguments.deployments or arguments.bags):
        raise ParameterError('--maps is for suite c alone. Leave it out.')
    if given and not arguments.bags:
        raise ParameterError('Parameters are for --bags alone. Leave them out.')
    for path in arguments.maps:
        MapWorlds(path).check()
    check_folder(arguments.out)
    if arguments.closed_loop:
        key, table, plot = 'closed_loop', closed_loop.table, closed_loop.plot
        results = closed_loop.compare(model, arguments.scale, workers(arguments))
    elif arguments.deployments:
        key, table, plot = 'deployments', deployments.table, deployments.plot
        results = deployments.compare(model, arguments.scale, arguments.budget, workers(arguments))
    elif arguments.bags:
        key, table, plot = 'recordings', recordings.table, recordings.plot
        results = _bags(model, given, arguments)
    else:
        key, table, plot = 'suites', summary.table, summary.plot
        results = {name: _suite(name, model, arguments) for name in _chosen(arguments)}
    print(table(results))
    if arguments.out:
        whole = {'model': model.path.name, 'scale': arguments.scale, key: results}
        write_text(arguments.out / 'results.json', json.dumps(whole, indent=1))
        plot(results, arguments.out / 'trade_off.png')
        print(f'\nWrote results.json and trade_off.png in {arguments.out}')
    return 0


def _bags(model: Model, given: dict[str, Any], arguments: argparse.Namespace) -> dict[str, Any]:
    job = survey.Job(given | {'model': str(model.path.absolute())}, arguments.namespace, True)
    surveys, common = survey.of_bags(arguments.bags, job, workers(arguments))
    usual = Monitor(partial_parameters(common), model).thresholds
    return recordings.compare(surveys, Basis(model), usual, arguments.budget)


def _suite(name: str, model: Model, arguments: argparse.Namespace) -> dict[str, Any]:
    print(f'Suite {name}: {TITLES[name]}', flush=True)
    maps = [path.absolute() for path in arguments.maps]
    suite = Suite(name, model, maps, arguments.scale)
    calibration, test = (suite.runs(x, workers(arguments)) for x in ('calibration', 'test'))
    return compare(calibration, test, name == 'a', RECALLS[name])


def _chosen(arguments: argparse.Namespace) -> list[str]:
    """The suites to run. Without maps, suite c is refused if named, and else left out."""
    names, remedy = arguments.suites or TITLES, 'Suite c needs maps: give --maps.'
    if 'c' in names and not arguments.maps:
        if arguments.suites:
            raise ParameterError(remedy)
        print(f'Left out. {remedy}')
    return [name for name in TITLES if name in names and (name != 'c' or arguments.maps)]
