"""Starts the monitor. On a standard robot it needs no argument."""

import functools
import tempfile
from pathlib import Path
from typing import Any

import yaml
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.parameter_file import NODE_NAME, read_parameter_file

TOPICS = ('speed_limit_topic', 'upstream_cmd_vel_topic')
SWITCH = ['', 'true', 'false', 'True', 'False']


def generate_launch_description() -> LaunchDescription:
    """An argument left empty changes nothing, so the parameter file's value stands."""
    return LaunchDescription(
        [
            _argument('params_file', 'A parameter file, such as those in config/.'),
            _argument('robot_radius', "In m. It overrides the file's radius and footprint."),
            _argument('namespace', 'Holds the node and its topics, tf included.'),
            _argument('use_sim_time', 'Take the time from /clock.', SWITCH),
            _argument('shared_tf', 'Read /tf and /tf_static even in a namespace.', SWITCH),
            _argument('speed_limit_topic', 'speed_limit, to slow Nav2 down as the risk rises.'),
            _argument('upstream_cmd_vel_topic', "twist_mux's input from the stack, to stop it."),
            OpaqueFunction(function=_monitor),
        ]
    )


def _argument(name: str, text: str, choices: list[str] | None = None) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value='', description=text, choices=choices)


def _monitor(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    # A launch file that includes this one may have pushed a namespace of its own.
    outer = '' if given['namespace'].startswith('/') else given.get('ros_namespace', '')
    namespace = '/'.join(filter(None, f'{outer}/{given["namespace"]}'.split('/')))
    files, values = [], {}
    if given['params_file']:
        files.append(_file_for(namespace, Path(given['params_file']).expanduser()))
        values = read_parameter_file(files[0], namespace)
    overrides: dict[str, Any] = {name: given[name] for name in TOPICS if given[name]}
    if given['robot_radius']:
        radius = Parameters().updated({'robot_radius': given['robot_radius']}).robot_radius
        overrides |= {'robot_radius': radius, 'footprint': ''}
    if given['use_sim_time']:
        overrides['use_sim_time'] = given['use_sim_time'].lower() == 'true'
    node = functools.partial(
        Node,
        package='navrisk_monitor',
        executable='navrisk',
        namespace=f'/{namespace}',
        parameters=[*files, *filter(None, [overrides])],
        output='screen',
    )
    shared = given['shared_tf'].lower() == 'true'
    remappings = [('tf', '/tf'), ('tf_static', '/tf_static')] if shared else []
    nodes = [node(arguments=['monitor'], name=NODE_NAME, remappings=remappings)]
    if (values | overrides).get('upstream_cmd_vel_topic'):
        nodes.append(node(arguments=['halt'], name='navrisk_halt'))
    return nodes


def _file_for(namespace: str, path: Path) -> Path:
    """ROS would ignore a missing file, and one keyed by the node's bare name in a namespace."""
    try:
        read_parameter_file(path, namespace)
    except ParameterError:
        read_parameter_file(path, '')
        sections = {key.strip('/'): x for key, x in yaml.safe_load(path.read_bytes()).items()}
        with tempfile.NamedTemporaryFile('w', suffix='.yaml', delete=False) as nested:
            yaml.safe_dump({namespace: sections}, nested)
        return Path(nested.name)
    return path
