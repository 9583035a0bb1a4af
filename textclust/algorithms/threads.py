"""Run independent parts of one clustering in threads. The kernels release the GIL."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import numba
from tqdm import tqdm

T = TypeVar("T")
# In additions. Less work than this finishes before threads or a progress bar could help.
_MIN_WORK = 5e7
_PROGRESS_DELAY_SECONDS = 3
_is_serial: ContextVar[bool] = ContextVar("is_serial", default=False)


@contextlib.contextmanager
def run_serially() -> Iterator[None]:
    """Use one thread and no progress bar, because the caller has its own workers."""
    token = _is_serial.set(True)
    try:
        yield
    finally:
        _is_serial.reset(token)


def get_thread_count(work: float) -> int:
    """Return how many threads `work` additions may use: at most OMP_NUM_THREADS and NUMBA_NUM_THREADS."""
    if work < _MIN_WORK or _is_serial.get():
        return 1
    limit, core_count = os.environ.get("OMP_NUM_THREADS", ""), numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return max(1, min(int(limit), core_count)) if limit.isdecimal() else core_count


def map_in_threads(function: Callable[[Any], T], items: Sequence[Any], work: float) -> Iterator[T]:
    """Yield `function(item)` for each item in order, with a progress bar on a terminal if that takes long."""
    if work < _MIN_WORK or _is_serial.get() or len(items) == 1:
        yield from map(function, items)
        return

    def call_serially(item: Any) -> T:
        with run_serially():
            return function(item)

    thread_count = min(get_thread_count(work), len(items))
    # The threads are daemons, so that SIGINT does not wait for them.
    with ThreadPool(thread_count) if thread_count > 1 else contextlib.nullcontext() as pool:
        results = pool.imap(call_serially, items) if pool else map(call_serially, items)
        yield from track_progress(results, "parts", len(items))


def track_progress(items: Iterable[T], unit: str, total: int | None = None) -> Iterable[T]:
    """Show a progress bar on a terminal, once iterating over `items` has taken a few seconds."""
    if _is_serial.get():
        return items
    return tqdm(
        items, "clustering", total, False, unit=f" {unit}", disable=None, delay=_PROGRESS_DELAY_SECONDS
    )
