"""Run the ROS 2 node until Ctrl-C."""

import argparse
import os

from navrisk_monitor.errors import NavriskError, ParameterError

EXAMPLE = '--ros-args -p robot_radius:=0.2 --params-file robot.yaml'


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this verb's options."""
    parser.add_argument(
        '--ros-args', nargs=argparse.REMAINDER, default=[], help=f'as for any node: {EXAMPLE}'
    )
    parser.add_argument('rest', nargs='*', help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    """Run the node."""
    rest = [word for word in arguments.rest if word != '--']
    if rest and rest[0] != '--ros-args':
        raise ParameterError(f'"{rest[0]}" is out of place. Give parameters as: {EXAMPLE}')
    # The arrays are small, so numpy's worker threads would only spin. It reads this on import.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    try:
        from navrisk_monitor.node.process import serve
    except ModuleNotFoundError as error:
        if error.name != 'rclpy' and not (error.name or '').endswith(('_msgs', '_interfaces')):
            raise
        raise NavriskError(
            f'{error.name} is not installed. Source ROS 2, or on a machine without it run '
            '"make setup" in the checkout.'
        ) from None
    serve(['--ros-args', *arguments.ros_args, *rest])
    return 0
