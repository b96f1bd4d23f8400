"""Write config/monitor.yaml and docs/parameters.md from the parameters' definitions."""

import json
import textwrap
from dataclasses import Field, asdict, fields
from pathlib import Path
from typing import Any

from navrisk_monitor.core.parameters import MAX_LIDARS, MAX_RANGERS, Parameters
from navrisk_monitor.files import write_text
from navrisk_monitor.parameter_file import format_parameter_file

ROOT = Path(__file__).parent.parent
ORIGIN = 'Written by `make docs` from navrisk_monitor/core/parameters.py.'
PAGE = """\
# Parameters

<!-- {origin} -->

The node and `navrisk replay` take the same parameters, from a file or one at a time:

```
ros2 launch navrisk_monitor monitor.launch.py params_file:=robot.yaml
navrisk monitor --ros-args --params-file robot.yaml -p robot_radius:=0.2
navrisk replay BAG --params-file robot.yaml -p robot_radius:=0.2
```

[config/monitor.yaml](../config/monitor.yaml) holds every default. A *live* parameter also changes
while the node runs: `ros2 param set /navrisk_monitor reaction_time 0.5`.

| name | default | range | live | meaning |
|---|---|---|---|---|
{rows}

- A whole number is accepted for a float. In a list, ROS wants one type: write `[0.0, 1.5]`.
- An empty list is `[]` or `['']`.
- A misspelt name or a value out of range is refused at start, with the nearest name or the range.
- There may be {lidars} `scan_topics` and {rangers} `range_topics` at most.
"""


def config() -> str:
    """The defaults as a parameter file."""
    comments = {x.name: textwrap.fill(x.metadata['doc'], 94) for x in fields(Parameters)}
    text = format_parameter_file(asdict(Parameters()), comments)
    return f'# Every parameter at its default, to copy and change.\n# {ORIGIN}\n{text}'


def page() -> str:
    """The reference page."""
    rows = '\n'.join(map(_row, fields(Parameters)))
    return PAGE.format(origin=ORIGIN, rows=rows, lidars=MAX_LIDARS, rangers=MAX_RANGERS)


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
