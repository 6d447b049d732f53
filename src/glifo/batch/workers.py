"""Workers on this machine's cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import Any

from glifo.batch.running import Batch, Workers
from glifo.batch.work import receive_model

TASKS_AHEAD = 3  # for each worker
MOST_PROCESSES_ON_WINDOWS = 61  # it can wait for no more

FORKS = sys.platform == "linux"
"""A forked process starts at once, with the model loaded. Elsewhere it must import and load everything again."""

PAGES_WORTH_PROCESSES = 4 if FORKS else 60  # for fewer pages, threads finish first, since they start at once


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def threads(count: int) -> Iterator[Workers]:
    """Safe in any program. OpenCV and BLAS run side by side in them, but Python's own steps take turns."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(count) as executor:
        yield Workers(executor, TASKS_AHEAD * count)


@contextmanager
def processes(count: int, batch: Batch) -> Iterator[Workers]:
    """For a program that has started no threads, as the command line has not."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if FORKS else "spawn")
    count = min(count, MOST_PROCESSES_ON_WINDOWS) if sys.platform == "win32" else count
    model = b"" if FORKS else batch.model_content
    pool = _Renewing(lambda: ProcessPoolExecutor(count, context, _start_process, (batch.job.model_key, model)))
    try:
        yield Workers(pool, TASKS_AHEAD * count)
    except BaseException:
        for child in multiprocessing.active_children():  # a task may be many pages long, and nobody wants it now
            child.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class _Renewing(Executor):
    """Starts a new pool when one breaks, as it does when the system kills a worker that has run out of memory."""

    def __init__(self, start: Callable[[], Executor]) -> None:
        self._start, self._pool = start, start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            return self._pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            self._pool.shutdown()
            self._pool = self._start()
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _start_process(model_key: str, model: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent answers for it
    threading.Thread(target=_follow_parent, daemon=True).start()
    if model:
        receive_model(model_key, model)


def _follow_parent() -> None:
    """A worker whose parent was killed would wait for tasks for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
