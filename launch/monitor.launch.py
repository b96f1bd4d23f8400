"""Starts the monitor, alone or included in a bringup. On a standard robot it needs no argument."""

import functools
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, LogInfo, OpaqueFunction
from launch_ros.actions import Node

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.parameter_file import NODE_NAME, ParameterFile, format_assignment

TEXTS = ('incident_folder', 'speed_limit_topic', 'upstream_cmd_vel_topic', 'guarded_cmd_vel_topic')
ARGUMENTS = {
    'params_file': "A parameter file, such as those in config/, or Nav2's own.",
    'robot_radius': "In m. It overrides the file's radius and footprint.",
    'namespace': 'Holds the node and its topics, tf included.',
    'use_sim_time': 'true to take the time from /clock.',
    'shared_tf': 'true to read /tf and /tf_static even in a namespace.',
    'incident_folder': 'Where the black box saves each incident.',
    'speed_limit_topic': 'speed_limit, to slow Nav2 down.',
    'upstream_cmd_vel_topic': "The stack's command, to guard it.",
    'guarded_cmd_vel_topic': "Where the guarded command goes. Empty to use twist_mux's lock.",
}
RESPAWN_DELAY = 0.5  # s


def generate_launch_description() -> LaunchDescription:
    """An argument left empty changes nothing. The group keeps these from later includes."""
    declared = [
        DeclareLaunchArgument(x, default_value='', description=ARGUMENTS[x]) for x in ARGUMENTS
    ]
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=_nodes)])])


def _nodes(context: LaunchContext) -> list[Action]:
    given, actions = context.launch_configurations, []
    namespace = _namespace(given.get('ros_namespace', ''), given['namespace'])
    values: dict[str, Any] = {}
    simulated = False
    if given['params_file']:
        file = ParameterFile(Path(given['params_file']).expanduser())
        # ROS would ignore a section that is keyed by the node's bare name, in a namespace.
        where = namespace if file.names_the_monitor(namespace) else ''
        if file.is_for_others():
            actions.append(
                LogInfo(msg=f'{file.path} is for other nodes. The monitor has its defaults.')
            )
        else:
            values, simulated = file.values(where), file.uses_sim_time(where)
    values |= {name: given[name] for name in TEXTS if given[name]}
    if given['robot_radius']:
        radius = Parameters().updated({'robot_radius': given['robot_radius']}).robot_radius
        values |= {'robot_radius': radius, 'footprint': ''}
    values = _checked(values)
    values['use_sim_time'] = _is_on('use_sim_time', given['use_sim_time'] or str(simulated))
    # launch_ros would write these to a temporary file, and leave it behind.
    words = [word for pair in values.items() for word in ('-p', format_assignment(*pair))]
    node = functools.partial(
        Node,
        package='navrisk_monitor',
        executable='navrisk',
        namespace=f'/{namespace}',
        output='screen',
        respawn=True,
        respawn_delay=RESPAWN_DELAY,
    )
    shared = _is_on('shared_tf', given['shared_tf'] or 'false')
    remappings = [('tf', '/tf'), ('tf_static', '/tf_static')] if shared else []
    if values.get('upstream_cmd_vel_topic'):
        actions.append(node(arguments=['halt', '--ros-args', *words, '--'], name='navrisk_halt'))
    monitor = ['monitor', '--ros-args', *words, '--']
    return [*actions, node(arguments=monitor, name=NODE_NAME, remappings=remappings)]


def _namespace(pushed: str, given: str) -> str:
    """A bringup may have pushed its `namespace` already, and an include inherits the argument."""
    outer = '' if given.startswith('/') else pushed.strip('/')
    inner = given.strip('/')
    return outer if f'/{outer}'.endswith(f'/{inner}') else f'{outer}/{inner}'.strip('/')


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    """A node that refuses its parameters would be respawned for ever."""
    parameters = Parameters().updated(values)
    if parameters.model:
        from navrisk_monitor.core.forecast.model import Model

        Model(parameters.model)
    return {name: getattr(parameters, name) for name in values}


def _is_on(name: str, text: str) -> bool:
    if text.lower() not in ('true', 'false', '1', '0'):
        raise ParameterError(f'{name} must be true or false, not "{text}".')
    return text.lower() in ('true', '1')
