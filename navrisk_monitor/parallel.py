"""The one way in which commands spread work: over cores with joblib, or machines with Dask."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import joblib
from joblib.externals.loky import get_reusable_executor
from joblib.externals.loky.process_executor import TerminatedWorkerError
from tqdm import tqdm

from navrisk_monitor.errors import NavriskError

Item = TypeVar('Item')
Result = TypeVar('Result')

KILLED = 'Its worker process was killed each time, perhaps for lack of memory. Try it alone.'
_CONNECT_TIMEOUT = 10  # s
_IDLE = 300  # s for which a worker waits for more
_THREAD_VARIABLES = ('OMP_NUM_THREADS', 'OPENBLAS_NUM_THREADS', 'MKL_NUM_THREADS')
_AHEAD = 256  # items given out before their results are taken


def in_chunks(seeds: range, size: int) -> list[range]:
    """Runs of seeds, each long enough to be worth a trip to a worker."""
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]


def whole_chunks(first: int, count: int, size: int) -> list[range]:
    """Runs of exactly `size` seeds from `first`: one at least, and enough to hold `count`."""
    return [range(start, start + size) for start in range(first, first + max(count, 1), size)]


def _fail(item: object) -> Any:
    raise NavriskError('A worker process was killed, perhaps for lack of memory. Lower --jobs.')


class Workers(NamedTuple):
    """`jobs` local processes, where 0 means one a core; or those of a Dask `scheduler`."""

    jobs: int = 0
    scheduler: str = ''

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        title: str = '',
        lost: Callable[[Item], Result] = _fail,
    ) -> Iterator[Result]:
        """Yield `function(item)` in the items' order; `lost(item)` if it keeps killing workers.

        With a `title`, a terminal shows a progress bar.
        """
        count = min(self.jobs or joblib.cpu_count(), len(items))
        if self.scheduler:
            results = _on_scheduler(self.scheduler, function, items, lost)
        elif count > 1:
            results = _on_cores(count, function, items, lost)
        else:
            results = map(function, items)
        hidden = None if title and len(items) > 1 else True
        yield from tqdm(results, title, len(items), leave=False, disable=hidden)


def _on_cores(
    count: int,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    lost: Callable[[Item], Result],
) -> Iterator[Result]:
    # joblib.Parallel streams its results only from 1.3 on, and Ubuntu 22.04 has 0.17.
    threads = dict.fromkeys(_THREAD_VARIABLES, str(max(joblib.cpu_count() // count, 1)))
    done, alone = 0, False
    while done < len(items):
        executor = get_reusable_executor(count, timeout=_IDLE, env=threads)
        futures = (executor.submit(function, x) for x in items[done : done + 1 if alone else None])
        pending: deque[Future[Result]] = deque()
        try:
            pending.extend(islice(futures, _AHEAD))
            while pending:
                result = pending.popleft().result()
                done += 1
                yield result
                pending.extend(islice(futures, 1))
            alone = False
        except TerminatedWorkerError:
            # Any item under way may be to blame, so the next one runs by itself.
            if alone:
                yield lost(items[done])
                done += 1
            alone = not alone
        except BaseException:
            executor.shutdown(kill_workers=True)
            raise


def _on_scheduler(
    address: str,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    lost: Callable[[Item], Result],
) -> Iterator[Result]:
    import asyncio  # whose TimeoutError is not the built-in one before Python 3.11

    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
        client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT)
    except (OSError, ValueError, asyncio.TimeoutError) as error:
        raise NavriskError(
            f'No Dask scheduler with a worker answers at {address} ({error}). '
            'Start `dask scheduler` and `dask worker`, or leave out --scheduler.'
        ) from None
    with client:
        # Bound beforehand, as Dask would look into an argument for tasks of its own.
        futures = ((x, client.submit(partial(function, x), pure=False)) for x in items)
        pending = deque(islice(futures, _AHEAD))
        while pending:
            item, future = pending.popleft()
            if isinstance(future.exception(), KilledWorker):
                # Dask blames all that a dead worker had queued, so this one runs again by itself.
                for _, other in pending:
                    other.exception()  # waits for it
                future = client.submit(partial(function, item), pure=False)
            yield lost(item) if isinstance(future.exception(), KilledWorker) else future.result()
            pending.extend(islice(futures, 1))
