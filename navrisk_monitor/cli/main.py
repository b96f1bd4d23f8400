"""Finds the verb, imports it, and turns a user's mistake into one line.

A verb's module has `configure(parser)` and `run(arguments) -> exit status`.
"""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from navrisk_monitor.errors import NavriskError, ParameterError

VERBS = {
    'monitor': 'run the ROS 2 node',
    'halt': 'run the node that halts a guarded robot if the monitor dies',
    'replay': 'run the monitor over bags, and score its alarms',
    'review': 'find where and how often your robots came close to a crash',
    'inspect': 'make a parameter file from a bag',
    'simulate': 'make seeded episodes, and write them as bags',
    'calibrate': 'fit the monitor to your robot, from its ordinary driving',
    'train': 'make a model from simulated episodes, and from your bags',
    'benchmark': 'score a model beside the geometric rules',
    'certify': "prove which of a model's decisions hold under sensor error",
    'study': "reproduce one of the three papers' experiments",
}
EXTRAS = {
    'train': ('numba', 'sklearn', 'scipy', 'matplotlib', 'contourpy'),
    'studies': ('xgboost',),
    'dask': ('distributed',),
}
FAILED, WRONG_USAGE, INTERRUPTED, CLOSED_PIPE, TERMINATED = 1, 2, 130, 141, 143


def main(argv: Sequence[str] | None = None) -> int:
    """Run one verb and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog='navrisk', description='Forecast navigation failures.')
    verbs = parser.add_subparsers(dest='verb', required=True, metavar='VERB')
    for name, summary in VERBS.items():
        verbs.add_parser(name, help=summary, add_help=False)
    verb = parser.parse_args(words[:1]).verb
    try:
        with _ending_cleanly():
            return _run(verb, words[1:])
    except BrokenPipeError:
        # Python flushes once more at its exit, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except (NavriskError, OSError) as error:
        print(f'navrisk {verb}: {error}', file=sys.stderr)
        return WRONG_USAGE if isinstance(error, ParameterError) else FAILED


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """SIGTERM unwinds the stack as Ctrl-C does, so that no half-made file is left."""
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    try:
        yield
        sys.stdout.flush()
    finally:
        signal.signal(signal.SIGTERM, before)


def _run(verb: str, words: list[str]) -> int:
    try:
        module = importlib.import_module(f'navrisk_monitor.cli.{verb}')
        parser = argparse.ArgumentParser(prog=f'navrisk {verb}', description=module.__doc__)
        module.configure(parser)
        return int(module.run(parser.parse_args(words)))
    except ModuleNotFoundError as error:
        if (remedy := _remedy(verb, (error.name or '').partition('.')[0])) is None:
            raise
        if not {'-h', '--help'} & set(words):
            raise NavriskError(remedy) from None
        print(
            f'usage: navrisk {verb} ...\n\nTo {VERBS[verb]}.\n\nThe options come with it. {remedy}'
        )
        return 0


def _remedy(verb: str, package: str) -> str | None:
    extra = next((name for name, packages in EXTRAS.items() if package in packages), None)
    if extra is None and package != 'onnx':  # which an install by colcon lacks
        return None
    extra = 'studies' if (verb, extra) == ('study', 'train') else extra
    target = f'".[{extra}]"' if extra else '.'
    return (
        f'{package} is not installed. In the checkout, run: pip install {target}\nOn a robot, '
        "use a virtual environment, so that ROS 2's numpy stays."
    )
