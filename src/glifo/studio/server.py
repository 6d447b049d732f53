"""Run the studio on this machine's loopback address until it is interrupted."""

import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from glifo.errors import MissingExtraError, UsageError

try:
    import uvicorn

    from glifo.studio.app import make_app
    from glifo.studio.teaching import Teacher
    from glifo.studio.workspace import Workspace
except ModuleNotFoundError as cause:
    raise MissingExtraError.of("glifo studio", "studio") from cause

HOST = "127.0.0.1"


def serve(folder: Path, port: int, on_ready: Callable[[str], object]) -> None:
    """`on_ready` is given the page's address. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as cause:
        raise UsageError(
            f"port {port} is taken or not allowed; is a studio running? Else pass another --port"
        ) from cause
    # asyncio leaves Nagle's algorithm on for a socket made this way, which would hold each answer back by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, closing(Workspace(folder)) as workspace, closing(Teacher(workspace)) as teacher:
        config = uvicorn.Config(make_app(workspace, teacher), log_level="warning", lifespan="off", ws="none")
        on_ready(f"http://{HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
