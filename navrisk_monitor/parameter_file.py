"""Parameter values as ROS writes them: YAML files, and NAME:=VALUE on the command line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.errors import ParameterError

NODE_NAME = 'navrisk_monitor'
_SECTION = 'ros__parameters'
_OWNED_BY_ROS = ('use_sim_time', 'qos_overrides', 'start_type_description_service')
_NAMES = {definition.name for definition in fields(Parameters)}
_COMMON = {
    'base_frame',
    'odom_frame',
    'map_frame',
    'odom_topic',
    'cmd_vel_topic',
    'max_speed',
    'model',
    'robot_id',
}
PARAMETER_FILE = 'navrisk.yaml'  # in a bag's folder, it gives the parameters for that bag
_WILDCARDS = {'**': '(/[^/]+)*', '*': '/[^/]+'}


class ParameterFile:
    """A file for the monitor, or one that it shares with other nodes, such as Nav2's."""

    def __init__(self, path: Path) -> None:
        self.path, self._sections = path, _read_sections(path)
        self._others = [key for key, _ in self._sections if not _applies(key, None)]

    def values(self, namespace: str | None = None) -> dict[str, Any]:
        """What it gives the monitor in `namespace`; with None, in any one. Later sections win."""
        if namespace is None:
            named = sorted(
                {_namespace_of(key) for key, _ in self._sections if _names_the_node(key)}
            )
            if len(named) > 1:
                raise ParameterError(
                    f'{self.path} sets up monitors in {" and ".join(x or "/" for x in named)}. '
                    'Choose one with --namespace.'
                )
            namespace = named[0] if named else None
        if not (self.names_the_monitor(namespace) or self.costmap_size()):
            raise ParameterError(
                f'{self.path} has no section for the monitor. Put its parameters under "/**:" or '
                f'"{NODE_NAME}:", and under "{_SECTION}:" within that.'
            )
        foreign = self.foreign_names()
        own = {name: x for name, x in self._merged(namespace).items() if name not in foreign}
        return self.with_its_model(self.costmap_size() | without_ros_parameters(own))

    def with_its_model(self, values: dict[str, Any]) -> dict[str, Any]:
        """A model that is not where `values` say may have been copied along with this file."""
        model = Path(str(values.get('model') or '')).expanduser()
        beside = self.path.absolute().with_name(model.name or '.onnx')
        was_copied = beside.is_file() and not model.exists()
        return values | {'model': str(beside)} if was_copied else values

    def names_the_monitor(self, namespace: str | None) -> bool:
        """Whether a section applies to it there."""
        return any(_applies(key, namespace) for key, _ in self._sections)

    def is_for_others(self) -> bool:
        """Whether it has sections, and nothing for the monitor, not even under a misspelt name."""
        foreign = len(self._others) == len(self._sections) > 0 and not self.costmap_size()
        misnamed = any(name in _NAMES - _COMMON for _, x in self._sections for name in x)
        return foreign and not misnamed

    def uses_sim_time(self, namespace: str) -> bool:
        """Whether it tells the monitor to."""
        return self._merged(namespace).get('use_sim_time') is True

    def foreign_names(self) -> set[str]:
        """In a shared file, a wildcard's section may hold other nodes' parameters."""
        shared = (x for key, x in self._sections if self._others and key.endswith('*'))
        return {name for values in shared for name in values} - _NAMES

    def costmap_size(self) -> dict[str, str]:
        """The size that Nav2's local costmap starts with, as `fallback_size`, if it is there."""
        for key, values in self._sections:
            if key.endswith('/local_costmap'):
                polygon = str(values.get('footprint') or '')
                size = polygon if polygon.strip('[]() ') else str(values.get('robot_radius', ''))
                if size and '$(' not in size:  # Nav2's launch files fill in a substitution
                    return {'fallback_size': size}
        return {}

    def _merged(self, namespace: str | None) -> dict[str, Any]:
        ours = (values for key, values in self._sections if _applies(key, namespace))
        return {name: x for values in ours for name, x in values.items()}


def read_parameter_file(path: Path, namespace: str | None = None) -> dict[str, Any]:
    """The values that a file gives the monitor."""
    return ParameterFile(path).values(namespace)


def format_assignment(name: str, value: Any) -> str:
    """`NAME:=VALUE`, as rcl reads it."""
    return f'{name}:={_as_yaml(value)}'


def parse_assignment(text: str) -> tuple[str, Any]:
    """The name and value in `NAME:=VALUE`."""
    name, separator, value = text.partition(':=')
    if not separator or not name.strip():
        raise ParameterError(f'"{text}" is not NAME:=VALUE. Write it as robot_radius:=0.2.')
    try:
        return name.strip().removeprefix(f'{NODE_NAME}:'), yaml.safe_load(value)
    except (yaml.YAMLError, ValueError):
        raise ParameterError(
            f'The value in "{text}" is not YAML. Write a list as scan_topics:="[front, rear]".'
        ) from None


def partial_parameters(values: Mapping[str, Any]) -> Parameters:
    """Checked parameters, whose sensors may yet be found in a bag."""
    return Parameters(range_topics=('not/yet/known',)).updated(values)


def without_ros_parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    """`values` less those that every ROS node has."""
    return {name: x for name, x in values.items() if str(name).split('.')[0] not in _OWNED_BY_ROS}


def format_parameter_file(
    values: Mapping[str, Any], comments: Mapping[str, str] | None = None
) -> str:
    """A file that any node takes, in any namespace, with a comment above some values."""
    lines = ['/**:', f'  {_SECTION}:']
    for name, value in values.items():
        lines += [f'    # {line}' for line in (comments or {}).get(name, '').splitlines()]
        lines.append(f'    {name}: {_as_yaml(value)}')
    return '\n'.join(lines) + '\n'


def _as_yaml(value: Any) -> str:
    if isinstance(value, list | tuple):
        # rcl cannot tell the type of an empty list, and gives the node no value for it.
        value = list(value) or ['']
    return yaml.safe_dump([value], default_flow_style=True, width=10**6).strip()[1:-1]


def _read_sections(path: Path) -> list[tuple[str, dict[str, Any]]]:
    try:
        documents = list(yaml.safe_load_all(path.read_bytes()))
    except OSError as error:
        raise ParameterError(f'{path} cannot be read: {error.strerror}. Check the path.') from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, 'problem_mark', None)
        place = f' at line {mark.line + 1}' if mark else ''
        problem = getattr(error, 'problem', None) or str(error).splitlines()[0]
        raise ParameterError(
            f'{path} is not YAML{place}: {problem}. Indent with spaces, and save it as UTF-8.'
        ) from None
    return [section for document in documents for section in _sections(path, '', document)]


def _sections(path: Path, key: str, tree: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """ROS joins nested keys into the node's name."""
    if not isinstance(tree, dict):
        return
    for name, branch in tree.items():
        if name == _SECTION and key and isinstance(branch, dict | None):
            yield key, branch or {}
        elif isinstance(branch, dict | None) and name != _SECTION:
            yield from _sections(path, f'{key}/{str(name).strip("/")}', branch)
        else:
            raise ParameterError(
                f'{path} has "{name}" out of place. Indent the parameters under "{_SECTION}:", '
                'and that under "/**:".'
            )


def _names_the_node(key: str) -> bool:
    return key.endswith(f'/{NODE_NAME}') and '*' not in key


def _namespace_of(key: str) -> str:
    return key.rpartition('/')[0]


def _applies(key: str, namespace: str | None) -> bool:
    words = key.strip('/').split('/')
    if namespace is None:
        return words[-1] in (NODE_NAME, *_WILDCARDS)
    pattern = ''.join(_WILDCARDS.get(word, re.escape(f'/{word}')) for word in words)
    node = f'/{namespace.strip("/")}/{NODE_NAME}'.replace('//', '/')
    return re.fullmatch(pattern, node) is not None
