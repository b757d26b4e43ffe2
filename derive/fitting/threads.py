"""Sums over blocks of rows, spread over the cores.

A block is read from memory once and used twice, so one thread to a block beats BLAS's own
threads, which are held to one meanwhile.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, reduce
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_MOST_THREADS = 8  # memory bandwidth and the interpreter's lock leave nothing for more
_team: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("team", default=None)
_blas_is_held = Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def all_cores() -> Iterator[None]:
    """Lend `add_up` as many threads as BLAS was allowed, unless another fit already has them."""
    if not _blas_is_held.acquire(blocking=False):
        yield
        return
    try:
        allowed = min((library["num_threads"] for library in _blas().info()), default=1)
        count = min(allowed, _MOST_THREADS)
        with _blas().limit(limits=1), ThreadPoolExecutor(count) as pool:
            token = _team.set((pool, count))
            try:
                yield
            finally:
                _team.reset(token)
    finally:
        _blas_is_held.release()


def thread_count() -> int:
    team = _team.get()
    return team[1] if team else 1


def add_up(term: Callable[[slice], Any], parts: Sequence[slice]) -> Any:
    """The sum of `term` over `parts`, in an order that does not depend on timing."""
    if len(parts) == 1:
        return term(parts[0])
    pool, count = _team.get() or (None, 1)
    count = min(count, len(parts))

    def share(k: int) -> Any:
        return reduce(operator.add, map(term, parts[k::count]))

    # The context carries NumPy's error state into the other threads.
    others = [pool.submit(copy_context().run, share, k) for k in range(1, count) if pool]
    return sum((future.result() for future in others), start=share(0))
