"""Reproduce one of the three papers' experiments, on the product's own parts."""

import argparse
import importlib
import json
from pathlib import Path

from navrisk_monitor.cli import options
from navrisk_monitor.files import write_text
from navrisk_monitor.studies import scitos

STUDIES = ('consequence', 'robustness', 'introspection')


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('name', choices=STUDIES, metavar='NAME', help=', '.join(STUDIES))
    parser.add_argument('--out', type=Path, metavar='DIR', help='for results.json and the plots')
    parser.add_argument(
        '--data',
        type=Path,
        metavar='FILE',
        help='sensor_readings_24.data of SCITOS G5: robustness needs it, and consequence takes it',
    )
    parser.add_argument(
        '--scale', type=options.number(0.01, 2), default=1.0, help='of the full size (default: 1)'
    )
    options.add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print the tables, and write the results."""
    study = importlib.import_module(f'navrisk_monitor.studies.{arguments.name}')
    data = scitos.read(arguments.data) if arguments.data else None
    options.check_folder(arguments.out)
    results = study.run(data, arguments.scale, options.workers(arguments))
    print(study.report(results))
    if arguments.out:
        write_text(arguments.out / 'results.json', json.dumps(results, indent=1, allow_nan=False))
        study.plot(results, arguments.out)
        print(f'\nWrote results.json and the plots in {arguments.out}')
    return 0
