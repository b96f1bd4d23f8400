"""core's parameters as ROS parameters: read at start, described, and changed while running."""

from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.errors import NavriskError, ParameterError
from navrisk_monitor.parameter_file import ParameterFile, without_ros_parameters

LIVE = {definition.name for definition in fields(Parameters) if definition.metadata['live']}


def overrides(node: Node) -> dict[str, Any]:
    """The values that the node was started with."""
    # rclpy's public way to list these, declaring them all, raises on an empty list.
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


def declare(node: Node, files: list[str]) -> Parameters:
    """Check what the node was given, and declare every parameter with its value.

    ROS hands over only the node's own sections of the `files`. Nav2's hold the robot's size.
    """
    given = overrides(node)
    for file in (ParameterFile(Path(path)) for path in reversed(files)):
        foreign = file.foreign_names()
        given = file.costmap_size() | {name: x for name, x in given.items() if name not in foreign}
        given = file.with_its_model(given)
    parameters = Parameters().updated(without_ros_parameters(given))
    for definition in fields(parameters):
        value = getattr(parameters, definition.name)
        if isinstance(value, tuple):
            value = list(value) or ['']  # rclpy would take an empty list for bytes
        node.declare_parameter(definition.name, value, _describe(definition), ignore_override=True)
    return parameters


def accept_changes(node: Node, parameters: Parameters, apply: Callable[[Parameters], None]) -> None:
    """Pass each valid change of the live parameters to `apply`, and refuse the rest."""

    def on_set(changes: list[Parameter]) -> SetParametersResult:
        nonlocal parameters
        try:
            for change in changes:
                if change.name not in LIVE:
                    raise ParameterError(f'{change.name} is read at start. Restart the node.')
                if change.value is None:
                    raise ParameterError(f'{change.name} cannot be unset. Give it a value.')
            changed = parameters.updated({change.name: change.value for change in changes})
            apply(changed)
        except NavriskError as error:
            return SetParametersResult(successful=False, reason=str(error))
        parameters = changed
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _describe(definition: 'Field[Any]') -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=definition.metadata['doc'],
        read_only=definition.name not in LIVE,
        dynamic_typing=True,  # or ROS refuses 1 for 1.0
    )
    if isinstance(definition.default, float):
        low, high = definition.metadata['limits']
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
