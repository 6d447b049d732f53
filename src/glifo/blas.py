"""Keeps NumPy's linear algebra to one thread, where more would cost time."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller, _limit, _lock, _holders = cache(ThreadpoolController), ExitStack(), threading.Lock(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS gains nothing from threads on small matrices, and on a busy machine they wait for each other.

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
