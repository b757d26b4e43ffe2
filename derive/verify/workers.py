"""Warm worker processes, each of which can be killed in the middle of a job.

Only a kill stops a long call into z3 or FLINT. The processes are loky's, which never run the
user's script again. Each has a pipe of its own, so that one can die while the others carry on.
"""

import faulthandler
import gc
import os
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from derive.errors import InputError, InternalError

MAX_WORKERS = 8
MAX_MEMORY = 2 * 2**30
MAX_TIME_LIMIT = 86_400

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # sets iterate in one order, so every run takes the same path
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_PRELOADED = ("derive.prover", "derive.numeric.searching")

Job = TypeVar("Job")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Stopped:
    """In place of the value of a job that reached a limit, or that raised `error`."""

    reason: str
    error: Exception | None = None


class _Worker:
    def __init__(self) -> None:
        from loky.backend import get_context

        context = get_context("loky")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=[theirs], env=_ENVIRONMENT, daemon=True)
        _start(self.process)
        theirs.close()
        self.ready = False  # its imports are done
        self.job: int | None = None
        self.deadline = float("inf")

    def begin(self, number: int, function: Callable[..., Any], job: Any, time_limit: float) -> None:
        self.job = number
        self.pipe.send((function, job, time_limit))
        self.deadline = time.monotonic() + time_limit

    def kill(self) -> None:
        self.process.terminate()
        self.process.join()
        self.pipe.close()


def _start(process: Any) -> None:
    from multiprocessing import current_process

    parent, was_safe = current_process(), os.environ.get("PYTHONSAFEPATH")
    # A member of the user's own pool is refused children, for fear of orphans. Ours end when
    # their pipe closes.
    was_daemon, parent.daemon = parent.daemon, False
    # Without this, loky's helper processes would run a `random.py` in the folder being checked.
    os.environ["PYTHONSAFEPATH"] = was_safe or "1"
    try:
        process.start()
    finally:
        parent.daemon = was_daemon
        if not was_safe:
            os.environ.pop("PYTHONSAFEPATH", None)


_idle: deque[_Worker] = deque()  # a run owns the workers that it takes, so threads need no lock
_in_worker = False
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def warm_up() -> None:
    """Let a worker do its imports while the caller reads the input."""
    if not _idle:
        _idle.append(_Worker())


def run_all(
    function: Callable[[Job], Value], jobs: Iterable[Job], time_limit: float
) -> Iterator[Value | Stopped]:
    """Yield `function(job)` for each job, in order. Both must be picklable."""
    if not 0 < time_limit <= MAX_TIME_LIMIT:
        raise InputError(f"the time limit must be above 0 and at most {MAX_TIME_LIMIT:,} seconds")
    if _in_worker:  # the enclosing job's limit holds
        return (_attempt(function, job) for job in jobs)
    return _spread(function, enumerate(jobs), time_limit)


def _spread(
    function: Callable[[Job], Value], jobs: Iterator[tuple[int, Job]], time_limit: float
) -> Iterator[Value | Stopped]:
    waiting = deque(islice(jobs, MAX_WORKERS))
    cores = _cores() if len(waiting) > 1 else 1
    crew: list[_Worker] = []
    finished: dict[int, Value | Stopped] = {}
    turn = 0
    try:
        while waiting or finished or any(worker.job is not None for worker in crew):
            while len(crew) < cores and sum(worker.job is None for worker in crew) < len(waiting):
                crew.append(_hire())
            for worker in crew:
                if waiting and worker.ready and worker.job is None:
                    number, job = waiting.popleft()
                    worker.begin(number, function, job, time_limit)
                    waiting.extend(islice(jobs, 1))
            if turn not in finished:
                finished |= _listen(crew, time_limit)
            else:
                yield finished.pop(turn)
                turn += 1
    finally:  # also on Ctrl-C, and when the caller stops early
        for worker in reversed(crew):
            if worker.job is None:
                _idle.append(worker)
            else:
                worker.kill()


def _cores() -> int:
    from loky import cpu_count

    return min(MAX_WORKERS, cpu_count())


def _hire() -> _Worker:
    with suppress(IndexError):
        while not (worker := _idle.pop()).process.is_alive():
            worker.kill()
        return worker
    return _Worker()


def _listen(crew: list[_Worker], time_limit: float) -> dict[int, Any]:
    """Wait for a message or a deadline. Workers that overran or died leave the crew."""
    from multiprocessing.connection import wait

    patience = min(MAX_TIME_LIMIT, *(worker.deadline - time.monotonic() for worker in crew))
    heard = wait([worker.pipe for worker in crew], max(0, patience))
    outcomes = {}
    for worker in list(crew):
        late = time.monotonic() >= worker.deadline
        if worker.pipe not in heard and not late:
            continue
        try:
            if worker.pipe not in heard:
                raise TimeoutError
            outcome = worker.pipe.recv()
        except (EOFError, OSError):
            crew.remove(worker)
            worker.kill()
            if not worker.ready:
                raise ChildProcessError("a worker process could not start") from None
            overran = f"stopped at the time limit of {time_limit:g} s"
            outcome = Stopped(overran if late else "the check ran out of memory or crashed")
        if worker.job is not None:
            outcomes[worker.job] = outcome
        worker.ready, worker.job, worker.deadline = True, None, float("inf")
    return outcomes


def _serve(pipe: Any) -> None:
    """A worker's whole life."""
    global _in_worker
    _in_worker = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)  # a library's complaint must not end up in the parent's JSON
    _limit_memory()
    gc.disable()
    for module in _PRELOADED:
        import_module(module)
    gc.freeze()
    gc.enable()
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            function, job, time_limit = pipe.recv()
            # This timer needs no interpreter lock, and ends a worker whose parent was killed.
            faulthandler.dump_traceback_later(time_limit + 1, file=nowhere, exit=True)
            outcome = _attempt(function, job)
            faulthandler.cancel_dump_traceback_later()
            pipe.send(outcome)


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is set already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


def _attempt(function: Callable[[Job], Value], job: Job) -> Value | Stopped:
    try:
        return function(job)
    except MemoryError:
        return Stopped(f"stopped at the memory limit of {MAX_MEMORY // 2**30} GiB")
    except RecursionError:
        return Stopped("the expression is nested too deeply")
    except InputError as error:
        return Stopped(error.message, error)
    except Exception as error:
        reason = f"internal error, please report it: {type(error).__name__}: {error}"
        portable = error if isinstance(error, InternalError) else RuntimeError(reason)
        portable.add_note(traceback.format_exc())
        return Stopped(reason, portable)
