"""Workers on a Dask cluster."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from glifo.batch.running import Batch, Workers
from glifo.batch.work import receive_model
from glifo.batch.workers import TASKS_AHEAD
from glifo.errors import GlifoError, MissingExtraError, wants_tracebacks

SCHEDULER_SECONDS = 20  # to wait for a scheduler's answer, and for its first worker
CLOSING_SECONDS = 2


@contextmanager
def cluster(address: str, batch: Batch) -> Iterator[Workers]:
    """A scheduler's workers, for the command line. Each is sent the model once; one that joins later asks for it."""
    with _connected(address) as client:

        def check() -> None:
            """A scheduler that died has closed the connection. One whose machine is cut off just stays silent."""
            with suppress(OSError):
                if client.status == "running":
                    client.sync(client.scheduler.identity, callback_timeout=SCHEDULER_SECONDS)
                    return
            raise GlifoError(f"{address}: the scheduler is gone; start it, and run the same command again to go on")

        try:
            client.wait_for_workers(1, timeout=SCHEDULER_SECONDS)
        except OSError as cause:  # a timeout is one too
            check()
            raise GlifoError(f"{address}: the scheduler has no workers; start some with `dask worker`") from cause
        try:
            with suppress(OSError):  # a worker has just left
                client.run(receive_model, batch.job.model_key, batch.model_content)
        except Exception as cause:
            check()
            raise GlifoError(
                f"{address}: a worker cannot load the model ({cause}); install this glifo on it"
            ) from cause
        check()
        capacity = max(sum(client.nthreads().values()), 2)
        yield Workers(client.get_executor(pure=False), 2 * TASKS_AHEAD * capacity, remote=True, check=check)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as cause:
        raise MissingExtraError.of("--scheduler", "cluster") from cause
    if not wants_tracebacks():
        logging.disable()  # Dask logs a traceback for each task that a lost scheduler leaves behind
    try:
        client: Any = Client(address, timeout=SCHEDULER_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as cause:
        raise GlifoError(f"{address}: no Dask scheduler answers ({cause}); check the address") from cause
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=CLOSING_SECONDS)
