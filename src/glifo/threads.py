"""How one page uses the cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import cv2
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_controller, _limit, _lock, _holders = cache(ThreadpoolController), ExitStack(), threading.Lock(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS gains nothing from threads on matrices of a page's size, and on a busy machine they wait for each other.

    The limit is the whole process's, so it ends only when the last thread that asked for it is done.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def map_on_threads(work: Callable[[Item], Answer], parts: Sequence[Item]) -> list[Answer]:
    """On as many threads as OpenCV may use. They end with the call, so the program may still fork."""
    if (count := min(cv2.getNumThreads(), len(parts))) < 2:
        return list(map(work, parts))
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a crop needs none

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(work, parts))
