"""The one way in which commands spread work over cores."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib
from tqdm import tqdm

Item = TypeVar('Item')
Result = TypeVar('Result')


def ordered_map(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int = 0, unit: str = ''
) -> Iterator[Result]:
    """Yield `function(item)` in the items' order, from `jobs` processes; 0 means one a core.

    With a `unit`, a terminal shows a progress bar.
    """
    workers = min(jobs or joblib.cpu_count(), len(items))
    if workers <= 1:
        results: Iterator[Result] = map(function, items)
    else:
        parallel = joblib.Parallel(workers, return_as='generator')
        results = parallel(joblib.delayed(function)(item) for item in items)
    hidden = None if unit and len(items) > 1 else True
    yield from tqdm(results, total=len(items), unit=unit, disable=hidden, leave=False)
