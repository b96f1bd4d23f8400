"""Figures that are drawn without a screen, and saved whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from navrisk_monitor.files import replacing


@contextmanager
def figure(path: Path, count: int) -> Iterator[list[Any]]:
    """Yield `count` axes in rows of three, and save them at `path`."""
    columns = min(count, 3)
    rows = -(-count // columns)
    page = Figure(figsize=(max(5 * columns, 7), 4.2 * rows), layout='constrained')
    axes = [page.add_subplot(rows, columns, index + 1) for index in range(count)]
    for panel in axes:
        panel.grid(alpha=0.3)
        panel.set_axisbelow(True)
    yield axes
    with replacing(path) as scratch:
        page.savefig(scratch, dpi=100)
