"""Keep other web pages out. Any of them can send a request to a port on this machine, or point its own name here."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glifo.files import MEGABYTE

MAX_UPLOAD_BYTES = 256 * MEGABYTE
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")  # any port, so that a tunnel works
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        refusal = _refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        answer = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else app
        await answer(scope, receive, send_with_headers)

    return guard


def _refusal(path: str, headers: Headers) -> tuple[int, str] | None:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return 403, "the studio answers only to 127.0.0.1 and localhost"
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "the studio answers only to its own page"
    # Pictures and links on other pages send no Origin. A link to the front page is harmless.
    if path != "/" and headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return 403, "the studio answers only to its own page"
    if "transfer-encoding" in headers:
        return 411, "an upload must state its length"
    if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        return 413, f"over the limit of {MAX_UPLOAD_BYTES // MEGABYTE} MB for an upload; use the command line"
    return None
