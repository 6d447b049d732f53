"""How one page uses the cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def map_on_threads(work: Callable[[Item], Answer], parts: Sequence[Item]) -> list[Answer]:
    """On as many threads as OpenCV may use. They end with the call, so the program may still fork."""
    if (count := min(cv2.getNumThreads(), len(parts))) < 2:
        return list(map(work, parts))
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a crop needs none

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(work, parts))
