"""Which classifiers know when they do not know, and whether the shipped monitor does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from navrisk_monitor.errors import ParameterError
from navrisk_monitor.parallel import Workers
from navrisk_monitor.studies.introspection import comparison, shipped
from navrisk_monitor.studies.scitos import Scitos


def run(data: Scitos | None, scale: float, workers: Workers) -> dict[str, Any]:
    """The paper's comparison, and the product's own uncertainty."""
    if data:
        raise ParameterError('This study makes its own data. Leave out --data.')
    return {'classifiers': comparison.run(scale, workers), 'shipped': shipped.run(scale, workers)}


def report(results: Mapping[str, Any]) -> str:
    """The tables."""
    return f'{comparison.report(results["classifiers"])}\n\n{shipped.report(results["shipped"])}'


def plot(results: Mapping[str, Any], out: Path) -> None:
    """A figure for each half."""
    comparison.plot(results['classifiers'], out / 'classifiers.png')
    shipped.plot(results['shipped'], out / 'shipped.png')
