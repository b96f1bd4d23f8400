"""Run the ROS 2 node until Ctrl-C."""

import argparse

from navrisk_monitor.cli.ros import add_ros_options, importing_ros, ros_args

configure = add_ros_options


def run(arguments: argparse.Namespace) -> int:
    """Run the node."""
    words = ros_args(arguments)
    with importing_ros():
        # ROS 2 comes first, as its wheels restart the interpreter on import.
        from navrisk_monitor.node.process import serve  # isort: skip
        from navrisk_monitor.node.monitor_node import MonitorNode
        from navrisk_monitor.parameter_file import NODE_NAME
    serve(MonitorNode, NODE_NAME, words)
    return 0
