"""What the verbs that run a ROS 2 node share."""

import argparse
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from navrisk_monitor.errors import NavriskError, ParameterError

EXAMPLE = '--ros-args -p robot_radius:=0.2 --params-file robot.yaml'
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def add_ros_options(parser: argparse.ArgumentParser) -> None:
    """--ros-args; `ros_args` reads it."""
    parser.add_argument(
        '--ros-args', nargs=argparse.REMAINDER, default=[], help=f'as for any node: {EXAMPLE}'
    )
    parser.add_argument('rest', nargs='*', help=argparse.SUPPRESS)


def ros_args(arguments: argparse.Namespace) -> list[str]:
    """The words for rclpy."""
    rest = [word for word in arguments.rest if word != '--']
    if rest and rest[0] != '--ros-args':
        raise ParameterError(f'"{rest[0]}" is out of place. Give parameters as: {EXAMPLE}')
    return ['--ros-args', *arguments.ros_args, *rest]


@contextmanager
def importing_ros() -> Iterator[None]:
    """Names the remedy if ROS 2 is missing. Ctrl-C waits until the node can halt the robot."""
    signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
    # The arrays are small, so numpy's worker threads would only spin. It reads this on import.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    try:
        yield
    except ModuleNotFoundError as error:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)
        name = error.name or ''
        if name != 'rclpy' and not name.endswith(('_msgs', '_srvs', '_interfaces')):
            raise
        raise NavriskError(
            f'{name} is not installed. Source ROS 2, or on a machine without it run '
            '"make setup" in the checkout.'
        ) from None
