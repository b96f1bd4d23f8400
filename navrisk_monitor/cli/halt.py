"""Send zero velocity to the base, or to twist_mux, when the monitor cannot."""

import argparse
import os

from navrisk_monitor.cli.ros import add_ros_options, importing_ros, ros_args

configure = add_ros_options


def run(arguments: argparse.Namespace) -> int:
    """Run the node."""
    words = ros_args(arguments)
    # A process that freezes in a lock of Fast DDS's shared memory blocks its peers for seconds.
    os.environ.setdefault('FASTDDS_BUILTIN_TRANSPORTS', 'UDPv4')
    with importing_ros():
        from navrisk_monitor.node.halt import NODE_NAME, HaltNode
        from navrisk_monitor.node.process import serve
    serve(HaltNode, NODE_NAME, words)
    return 0
