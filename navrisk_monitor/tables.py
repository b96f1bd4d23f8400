"""Results as text."""

from collections.abc import Sequence


def and_interval(estimate: Sequence[float | None], form: str) -> tuple[str, str]:
    """A value and its interval, as two cells."""
    value, low, high = ('n/a' if x is None else format(x, form) for x in estimate)
    return value, f'{low} to {high}'


def with_interval(estimate: Sequence[float | None], form: str) -> str:
    """A value, with its interval in brackets."""
    return bracketed(*and_interval(estimate, form))


def bracketed(value: str, interval: str) -> str:
    """Those two cells as one."""
    return f'{value} ({interval})' if interval else value


def markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A table that reads well in a terminal too."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ['-' * width for width in widths])
    lines = (' | '.join(x.ljust(n) for x, n in zip(row, widths, strict=True)) for row in cells)
    return '\n'.join(f'| {line} |' for line in lines)
