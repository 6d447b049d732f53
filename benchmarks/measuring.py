"""What every benchmark shares: timing, and tables in the Markdown that the docs publish."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def cpu_seconds() -> float:
    """Processor time of this process and its finished children, which other load on the machine hardly changes."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(work: Callable[[], T], repeats: int = 1, clock: Callable[[], float] = cpu_seconds) -> tuple[float, T]:
    """The seconds of the fastest run, and the last result. Time parallel work with `clock=time.perf_counter`."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return min(seconds), result


def per_call(work: Callable[[], object], calls: int = 1000, repeats: int = 5) -> float:
    """The seconds that one call takes, for work too short to time alone."""

    def many() -> None:
        for _ in range(calls):
            work()

    return timed(many, repeats)[0] / calls


@contextmanager
def busy_machine() -> Iterator[None]:
    """Two processes for each core, which only spin."""
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2 * os.cpu_count())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.{1 if seconds < 100 * size else 0}f} {unit}"


def speedup(ours: float, *peers: float) -> str:
    """How many times as fast as the fastest peer."""
    return f"{min(peers) / ours:.1f}×"


def percent(share: float) -> str:
    return f"{100 * share:.2f} %"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n### {title}\n\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
