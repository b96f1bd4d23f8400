"""Send zero velocity to the base, or to twist_mux, when the monitor cannot."""

import argparse

from navrisk_monitor.cli.ros import add_ros_options, importing_ros, ros_args

configure = add_ros_options


def run(arguments: argparse.Namespace) -> int:
    """Run the node."""
    words = ros_args(arguments)
    with importing_ros():
        from navrisk_monitor.node.halt import NODE_NAME, HaltNode
        from navrisk_monitor.node.process import serve
    serve(HaltNode, NODE_NAME, words)
    return 0
