"""Share the parts of one page among the cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import cv2

Part = TypeVar("Part")
Result = TypeVar("Result")


def map_on_threads(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """On as many threads as OpenCV may use. They end with the call, so the program may still fork."""
    if (count := min(cv2.getNumThreads(), len(parts))) < 2:
        return list(map(work, parts))
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a crop needs none

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(work, parts))
