"""Starts the node, and ends it cleanly on Ctrl-C or SIGTERM."""

import gc
import itertools
import re
import signal
import time
from collections.abc import Callable
from typing import Protocol

import rclpy
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.logging import LoggingSeverity, set_logger_level
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from navrisk_monitor.cli.ros import ENDING_SIGNALS
from navrisk_monitor.errors import ParameterError

# What rcl's parser says, and what to do about it.
REMEDIES = {
    'Error opening YAML file': 'Check the path.',
    'Sequence should be of same type': 'Write every number of a list with a point: [0.0, 1.5].',
    'Sequences cannot be key': 'Put the footprint in quotes.',
    'No value': 'Give it a value, or leave the line out.',
}
USAGE = 'Write -p NAME:=VALUE, or a file of "/**:", "ros__parameters:" and values, each indented.'
_PARTING = 0.1  # s for the last messages to leave


class Program(Protocol):
    """What runs on a node."""

    def spin_once(self) -> None:
        """Do a little work, and return soon."""

    def close(self) -> None:
        """Send the last messages."""


def serve(program_of: Callable[[Node, list[str]], Program], name: str, ros_args: list[str]) -> None:
    """Run the node until a signal ends it. The program is told of its parameter files."""
    signals: list[int] = []
    for number in ENDING_SIGNALS:
        signal.signal(number, lambda received, _: signals.append(received))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)
    files = [path for word, path in itertools.pairwise(ros_args) if word == '--params-file']
    try:
        program = program_of(_create_node(name, ros_args), files)
        # What exists by now lives to the end, and a full collection over it would delay an alert.
        gc.freeze()
        try:
            while not signals:
                program.spin_once()
        finally:
            program.close()
            time.sleep(_PARTING)
    finally:
        rclpy.try_shutdown()


def _create_node(name: str, ros_args: list[str]) -> Node:
    set_logger_level('rcl', LoggingSeverity.FATAL)  # it would log the fault that it raises
    try:
        rclpy.init(args=ros_args, signal_handler_options=SignalHandlerOptions.NO)
        return Node(name)
    except InvalidParameterTypeException:
        raise ParameterError('use_sim_time must be true or false.') from None
    except (_rclpy.RCLError, _rclpy.UnknownROSArgsError, _rclpy.RCLInvalidROSArgsError) as error:
        cause = ' '.join(re.sub(r', at \S+:\d+', '', str(error)).split())
        cause = cause.removeprefix('failed to initialize rcl: ').rstrip('.')
        remedy = next((text for key, text in REMEDIES.items() if key in cause), USAGE)
        raise ParameterError(f'ROS refused the arguments: {cause}. {remedy}') from None
    finally:
        set_logger_level('rcl', LoggingSeverity.UNSET)
