"""The UCI Wall-Following Robot Navigation data (Freire, Veloso and Barreto), from a SCITOS G5."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import ParameterError

ACTIONS = ('Move-Forward', 'Slight-Right-Turn', 'Slight-Left-Turn', 'Sharp-Right-Turn')
SENSORS = 24
_ROWS = (200, 100_000)
_REMEDY = 'Give --data the file sensor_readings_24.data of the UCI wall-following data.'


class Scitos(NamedTuple):
    """Rows in time order."""

    ranges: Array  # m, as [row, sensor]
    actions: Array  # indices into ACTIONS


def read(path: Path) -> Scitos:
    """Each row is 24 ranges and an action. A header is skipped."""
    try:
        with path.open(encoding='utf-8-sig', newline='') as file:
            rows = [[cell.strip() for cell in row] for row in csv.reader(file)]
    except OSError as error:
        raise ParameterError(f'{path} cannot be read: {error.strerror}. {_REMEDY}') from None
    except (UnicodeError, csv.Error):
        raise ParameterError(f'{path} is no CSV in UTF-8. {_REMEDY}') from None
    ranges, actions = [], []
    for line, row in enumerate(rows, 1):
        if not any(row) or (line == 1 and len(row) > SENSORS and row[SENSORS] not in ACTIONS):
            continue
        try:
            values, action = [float(x) for x in row[:SENSORS]], ACTIONS.index(row[SENSORS])
        except (ValueError, IndexError):
            values = [np.nan]
        if not all(0 < x < np.inf for x in values):
            raise ParameterError(
                f'{path}, line {line}, is not 24 ranges and an action, with commas. {_REMEDY}'
            )
        ranges.append(values)
        actions.append(action)
    if not _ROWS[0] <= len(actions) <= _ROWS[1] or np.bincount(actions, minlength=4).min() < 10:
        raise ParameterError(
            f'{path} has {len(actions)} rows, where {_ROWS[0]} to {_ROWS[1]:,} are taken, with '
            f'10 of each action. {_REMEDY}'
        )
    return Scitos(np.array(ranges), np.array(actions))
