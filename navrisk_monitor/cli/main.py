"""Finds the verb, imports it, and turns a user's mistake into one line.

A verb's module has `configure(parser)` and `run(arguments) -> exit status`.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence

from navrisk_monitor.errors import NavriskError, ParameterError

VERBS = {
    'monitor': 'run the ROS 2 node',
    'halt': 'run the node that halts a guarded robot if the monitor dies',
    'replay': 'run the monitor over bags, and score its alarms',
    'inspect': 'make a parameter file from a bag',
    'simulate': 'make seeded episodes, and write them as bags',
    'calibrate': 'fit the monitor to your robot, from its ordinary driving',
    'train': 'make a model from simulated episodes, and from your bags',
    'benchmark': 'score a model beside the geometric rules',
    'certify': "prove which of a model's decisions hold under sensor error",
    'study': "reproduce one of the three papers' experiments",
}
EXTRAS = {
    'train': ('numba', 'sklearn', 'scipy', 'matplotlib', 'PIL', 'contourpy'),
    'studies': ('xgboost',),
    'dask': ('distributed',),
}
FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one verb and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog='navrisk', description='Forecast navigation failures.')
    verbs = parser.add_subparsers(dest='verb', required=True, metavar='VERB')
    for name, summary in VERBS.items():
        verbs.add_parser(name, help=summary, add_help=False)
    verb = parser.parse_args(words[:1]).verb
    try:
        return _run(verb, words[1:])
    except KeyboardInterrupt:
        return INTERRUPTED
    except (NavriskError, OSError) as error:
        print(f'navrisk {verb}: {error}', file=sys.stderr)
        return WRONG_USAGE if isinstance(error, ParameterError) else FAILED


def _run(verb: str, words: list[str]) -> int:
    try:
        module = importlib.import_module(f'navrisk_monitor.cli.{verb}')
        parser = argparse.ArgumentParser(prog=f'navrisk {verb}', description=module.__doc__)
        module.configure(parser)
        return int(module.run(parser.parse_args(words)))
    except ModuleNotFoundError as error:
        package = (error.name or '').partition('.')[0]
        if package == 'onnx':  # which an install by colcon lacks
            raise NavriskError(
                'onnx is not installed. In the checkout, run: pip install .'
            ) from None
        for extra, packages in EXTRAS.items():
            if package in packages:
                extra = 'studies' if (verb, extra) == ('study', 'train') else extra
                raise NavriskError(
                    f'{package} is not installed. In the checkout, run: pip install ".[{extra}]"'
                ) from None
        raise
