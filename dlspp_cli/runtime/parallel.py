"""Work on every core, with results that do not depend on how many there are."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

#: From about this size up, the work on one matrix outweighs the turns that threads take at the interpreter.
THREADED_COLUMNS = 100

_THREAD_NAME = "dlspp-worker"


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """One pool a process, because a forked child inherits no threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(cores(), _THREAD_NAME)


def _in_worker() -> bool:
    """One that waited for the others might wait for ever."""
    return threading.current_thread().name.startswith(_THREAD_NAME)


def spread(work: Callable[[Item], Result], items: Iterable[Item], worthwhile: bool = True) -> list[Result]:
    """`work` on each item, in order. Threads pay only where the time goes into long NumPy calls."""
    items = list(items)
    if not worthwhile or len(items) < 2 or _in_worker() or cores() == 1:
        return [work(item) for item in items]
    return list(_pool(os.getpid()).map(work, items))


@contextmanager
def beside(work: Callable[[Item], object], items: Iterable[Item]) -> Iterator[None]:
    """`work` on one item after the other while the block runs, which may spread its own over the other cores."""
    left = threading.Event()

    def in_turn() -> None:
        for item in items:
            if not left.is_set():
                work(item)

    finish = in_turn if _in_worker() or cores() == 1 else _pool(os.getpid()).submit(in_turn).result
    try:
        yield
        finish()
    finally:
        left.set()  # or an error or Ctrl-C would have to wait for all the items


def single_blas_thread() -> AbstractContextManager[Any]:
    """For the Python interface: the matrices are small, so BLAS threads would only fight our own."""
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[Any] = threadpool_limits(1, user_api="blas")
    return limits


def ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`work` on each item, in order, done by other threads a few items before the caller needs it."""
    if _in_worker():
        yield from map(work, items)
        return
    pool, coming = _pool(os.getpid()), []
    for item in items:
        coming.append(pool.submit(work, item))
        if len(coming) > min(cores(), 8):
            yield coming.pop(0).result()
    yield from (future.result() for future in coming)
