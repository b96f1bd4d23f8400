"""Options that several verbs share."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from navrisk_monitor.errors import ParameterError
from navrisk_monitor.parallel import Workers
from navrisk_monitor.parameter_file import (
    parse_assignment,
    partial_parameters,
    read_parameter_file,
    without_ros_parameters,
)

HIGHEST_BUDGET = 1000  # false alarms an hour


def add_parameter_options(parser: argparse.ArgumentParser) -> None:
    """--params-file, -p and --namespace; `given_parameters` reads them."""
    parser.add_argument(
        '--params-file',
        type=Path,
        action='append',
        default=[],
        metavar='FILE',
        help='a ROS parameter file, as the launch file takes',
    )
    parser.add_argument(
        '-p',
        '--param',
        action='append',
        default=[],
        metavar='NAME:=VALUE',
        help='one parameter; it overrides the file',
    )
    parser.add_argument('--namespace', help="the robot's namespace, where there are several")


def given_parameters(arguments: argparse.Namespace) -> dict[str, Any]:
    """The values that the user set, checked."""
    values: dict[str, Any] = {}
    for path in arguments.params_file:
        values |= read_parameter_file(path, arguments.namespace)
    values |= without_ros_parameters(dict(map(parse_assignment, arguments.param)))
    partial_parameters(values)
    return values


def add_budget_option(parser: argparse.ArgumentParser, default: float) -> None:
    """Declare --budget."""
    parser.add_argument(
        '--budget',
        type=number(0.01, HIGHEST_BUDGET),
        default=default,
        metavar='N',
        help='false alarms an hour of safe driving (default: %(default)g)',
    )


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    """--jobs and --scheduler; `workers` reads them."""
    parser.add_argument(
        '-j',
        '--jobs',
        type=positive,
        default=0,
        metavar='N',
        help='processes (default: one a core)',
    )
    parser.add_argument(
        '--scheduler', default='', metavar='ADDRESS', help='run on a Dask cluster, as HOST:PORT'
    )


def workers(arguments: argparse.Namespace) -> Workers:
    """Where the work is to run."""
    return Workers(arguments.jobs, arguments.scheduler)


def positive(text: str) -> int:
    """An argparse type: a whole number from 1."""
    return _whole_number(text, 1)


def natural(text: str) -> int:
    """An argparse type: a whole number from 0."""
    return _whole_number(text, 0)


def number(low: float, high: float) -> Callable[[str], float]:
    """An argparse type: a number within limits."""

    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(
                f'takes a number from {low:g} to {high:g}, not "{text}"'
            )
        return value

    return parse


def check_folder(path: Path | None) -> None:
    """Make the --out folder before the work, not after it."""
    if path is not None:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ParameterError(
                f'--out {path} cannot be made a folder: {error.strerror}. Name another.'
            ) from None


def _whole_number(text: str, least: int) -> int:
    if not (text.isdecimal() and least <= int(text) < 10**9):
        raise argparse.ArgumentTypeError(f'takes a whole number from {least} to 1e9, not "{text}"')
    return int(text)
