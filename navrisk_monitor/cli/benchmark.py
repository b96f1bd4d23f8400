"""Score a model beside the tuned geometric rules, on fixed suites of simulated episodes."""

import argparse
import importlib.util
import json
from pathlib import Path
from typing import Any

from navrisk_monitor.benchmark import closed_loop, summary
from navrisk_monitor.benchmark.comparison import compare
from navrisk_monitor.benchmark.suites import RECALLS, TITLES, Suite
from navrisk_monitor.cli.options import add_worker_options, check_folder, number, workers
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.files import write_text
from navrisk_monitor.sim.maps import MapWorlds


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    suites = '; '.join(f'{name}: {title}' for name, title in TITLES.items())
    parser.add_argument('--out', type=Path, metavar='DIR', help='for results.json and the plots')
    parser.add_argument('--model', default='', metavar='FILE', help='default: the shipped one')
    parser.add_argument(
        '--closed-loop', action='store_true', help='let the alerts act, and count the collisions'
    )
    parser.add_argument(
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
    parser.add_argument(
        '--cache',
        type=Path,
        default=Path.home() / '.cache/navrisk/irsim',
        metavar='DIR',
        help="for IR-SIM's episodes (default: ~/.cache/navrisk/irsim)",
    )
    add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print the table, and write the results."""
    model = Model(arguments.model)
    if arguments.closed_loop and (arguments.suites or arguments.maps):
        raise ParameterError(
            '--closed-loop has missions of its own. Leave out --suites and --maps.'
        )
    for path in arguments.maps:
        MapWorlds(path).check()
    check_folder(arguments.out)
    if arguments.closed_loop:
        key, table, plot = 'closed_loop', closed_loop.table, closed_loop.plot
        results = closed_loop.compare(model, arguments.scale, workers(arguments))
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


def _suite(name: str, model: Model, arguments: argparse.Namespace) -> dict[str, Any]:
    print(f'Suite {name}: {TITLES[name]}', flush=True)
    maps = [path.absolute() for path in arguments.maps]
    suite = Suite(name, model, maps, arguments.cache.absolute(), arguments.scale)
    calibration, test = (suite.runs(x, workers(arguments)) for x in ('calibration', 'test'))
    return compare(calibration, test, name == 'a', RECALLS[name])


def _chosen(arguments: argparse.Namespace) -> list[str]:
    """The suites to run. One that lacks its input is refused if named, and else left out."""
    lacks = {}
    if not arguments.maps:
        lacks['c'] = 'Suite c needs maps: give --maps.'
    if not importlib.util.find_spec('irsim'):
        lacks['f'] = 'Suite f needs IR-SIM: in the checkout, run pip install ".[benchmark]".'
    for name, remedy in lacks.items():
        if name in (arguments.suites or ()):
            raise ParameterError(remedy)
        if not arguments.suites:
            print(f'Left out. {remedy}')
    return [name for name in TITLES if name in (arguments.suites or TITLES) and name not in lacks]
