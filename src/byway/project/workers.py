"""Spreads a long computation over several cores, where that is safe and worth it."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Result = TypeVar("Result")

_FEWEST_JOBS = 8
_MOST_WORKERS = 3
_JOBS_AHEAD = 24  # enough to keep them busy while the caller commits; it bounds memory
_work: Callable[[Any], Any]


def in_order(
    work: Callable[[Job], Result], jobs: Iterable[Job], *, fewest: int = _FEWEST_JOBS
) -> Iterator[Result]:
    """As `map`. `work` may run in a copy of this process, so it changes nothing and uses no store.

    Jobs and results are pickled. What `work` itself refers to is not. With under `fewest` jobs,
    no worker is started.
    """
    rest = iter(jobs)
    first = list(islice(rest, fewest))
    if len(first) < fewest or (pool := _pool(work)) is None:
        yield from map(work, chain(first, rest))
        return
    from concurrent.futures import BrokenExecutor

    rest = chain(first, rest)
    given: deque[Job] = deque()
    running: deque[Future[Result]] = deque()
    try:
        while True:
            for job in islice(rest, _JOBS_AHEAD - len(running)):
                given.append(job)
                running.append(pool.submit(_do, job))
            if not running:
                return
            yield running.popleft().result()
            given.popleft()
    except BrokenExecutor:  # a worker was killed, as for want of memory
        yield from map(work, chain(given, rest))
    finally:
        pool.shutdown(cancel_futures=True)


def _pool(work: Callable[[Any], Any]) -> "Executor | None":
    import threading  # a single filing never gets here

    # Forking is safe only on Linux, and only without other threads; spawning costs what it saves.
    if sys.platform != "linux" or threading.active_count() > 1:
        return None
    if (count := min(_MOST_WORKERS, len(os.sched_getaffinity(0)))) < 2:
        return None
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if multiprocessing.current_process().daemon:  # it may have no children
        return None
    others = set(multiprocessing.active_children())
    try:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _begin, (work,))
        pool.submit(int)  # the first job starts them all
    except (OSError, RuntimeError):  # a sandbox without semaphores, or a limit on processes
        for started in set(multiprocessing.active_children()) - others:
            started.kill()
        return None
    return pool


def _begin(work: Callable[[Any], Any]) -> None:
    import signal
    import threading

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker would otherwise wait for ever, and hold the locks that it inherited."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: Any) -> Any:
    return _work(job)
