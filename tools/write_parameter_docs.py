"""Write config/monitor.yaml and docs/parameters.md from the parameters' definitions."""

import json
import textwrap
from dataclasses import Field, asdict, fields
from pathlib import Path
from typing import Any

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.files import write_text
from navrisk_monitor.parameter_file import format_parameter_file

ROOT = Path(__file__).parent.parent
ORIGIN = 'Written by `make docs` from navrisk_monitor/core/parameters.py.'
PAGE = """\
# Parameters

<!-- {origin} -->

The node and `navrisk replay` take the same parameters, from a file or one at a time:

```sh
ros2 launch navrisk_monitor monitor.launch.py params_file:=robot.yaml
navrisk monitor --ros-args --params-file robot.yaml -p robot_radius:=0.2
navrisk replay my_bag --params-file robot.yaml -p robot_radius:=0.2
```

A *live* parameter can also be changed while the node runs:

```sh
ros2 param set /navrisk_monitor reaction_time 0.5
```

- A misspelt name is refused with the nearest valid name, and a value out of range with the range.
- A whole number is accepted for a float. In a list, ROS requires one type, so write `[0.0, 1.5]`.
- An empty list is `[]` or `['']`.

| Name | Default | Range | Live | Meaning |
|---|---|---|---|---|
{rows}

## Example files

`navrisk inspect` [writes a file for your robot](fitting.md). These are in `config/`:

| File | For |
|---|---|
| [turtlebot3_burger.yaml](../config/turtlebot3_burger.yaml) | TurtleBot3 Burger |
| [turtlebot3_waffle.yaml](../config/turtlebot3_waffle.yaml) | TurtleBot3 Waffle |
| [turtlebot4.yaml](../config/turtlebot4.yaml) | TurtleBot4 |
| [two_lidar_box.yaml](../config/two_lidar_box.yaml) | a rectangular base with two lidars |
| [sonar_ring.yaml](../config/sonar_ring.yaml) | sixteen sonars and no lidar |
| [nav2.yaml](../config/nav2.yaml) | slowing Nav2 through its speed limit |
| [monitor.yaml](../config/monitor.yaml) | every default |
"""


def config() -> str:
    """The defaults as a parameter file."""
    comments = {x.name: textwrap.fill(x.metadata['doc'], 94) for x in fields(Parameters)}
    text = format_parameter_file(asdict(Parameters()), comments)
    return f'# Every parameter at its default, to copy and change.\n# {ORIGIN}\n{text}'


def page() -> str:
    """The reference page."""
    rows = '\n'.join(map(_row, fields(Parameters)))
    return PAGE.format(origin=ORIGIN, rows=rows)


def _row(definition: 'Field[Any]') -> str:
    limits = definition.metadata['limits']
    cells = (
        f'`{definition.name}`',
        f'`{json.dumps(definition.default)}`',
        f'{limits[0]:.3g} to {limits[1]:.3g}' if limits else '',
        'yes' if definition.metadata['live'] else '',
        definition.metadata['doc'],
    )
    return f'| {" | ".join(cells)} |'


FILES = {ROOT / 'config/monitor.yaml': config, ROOT / 'docs/parameters.md': page}

if __name__ == '__main__':
    for path, make_text in FILES.items():
        write_text(path, make_text())
