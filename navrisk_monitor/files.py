"""Output files: their names, and writes that appear whole or not at all."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f'.partial-{os.getpid()}-{path.name}')
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text` in one step."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding='utf-8')


def first_free(name: str, is_taken: Callable[[str], bool]) -> str:
    """The first of `name`, `name-2`, `name-3` and so on that is not taken."""
    numbered = (f'{name}-{x}' for x in itertools.count(2))
    return next(x for x in itertools.chain([name], numbered) if not is_taken(x))
