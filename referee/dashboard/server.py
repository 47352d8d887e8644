"""The web server. It answers only its own page."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import logging
import mimetypes
import socket
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from referee.armies.selections import MAX_ROSTER_MB
from referee.dashboard.access import Access, join_routes
from referee.dashboard.stale_link import stale_link_page
from tabletop.errors import BadInputError
from tabletop.typed import plain_fault

MAX_BODY_BYTES = 64_000
_MAX_GAME_BYTES = 2 * 2**30  # several times a long game with its pictures
_LARGER_BODIES = {
    "/api/armies/import": MAX_ROSTER_MB * 2**20,
    "/api/armies/catalogue": MAX_ROSTER_MB * 2**20,
    "/api/armies": 500_000,
    "/api/muster": 500_000,
    "/api/games/open": _MAX_GAME_BYTES,
}
_COOKIE_S = 86_400
# Python takes these from the Windows registry, where other programs leave wrong ones that a browser then refuses.
_PAGE_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",  # or another site could show the picture
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


def too_large(request: Request, most: int) -> Response | None:
    length = request.headers.get("content-length", "")
    if request.method == "POST" and (
        "transfer-encoding" in request.headers or not (length.isdecimal() and int(length[:12]) <= most)
    ):
        return refusal(413, f"That is too large: it must state its length, of at most {most:,} bytes.")
    return None


def _turned_away(access: Access, request: Request) -> Response | None:
    request.state.viewer = viewer = access.viewer(request)
    if not access.is_own_page(request):
        return refusal(403, "Only the dashboard's own page may ask this.")
    if not viewer and not request.url.path.startswith("/api"):
        return stale_link_page()
    if not viewer:
        return refusal(401, "Scan the code on the referee's screen to join, or open the link that it printed.")
    if access.tokens and request.url.path == "/" and "token" in request.query_params:
        # The token moves out of the address bar.
        joined = RedirectResponse("/?overlay" if "overlay" in request.query_params else "/", 303)
        joined.set_cookie(access.cookie, access.tokens[viewer], _COOKIE_S, httponly=True)
        return joined
    return too_large(request, _LARGER_BODIES.get(request.url.path, MAX_BODY_BYTES))


def dashboard(access: Access, *routes: APIRouter) -> FastAPI:
    return guarded_app(partial(_turned_away, access), *routes, join_routes(access))


def guarded_app(turned_away: Callable[[Request], Response | None], *routes: APIRouter) -> FastAPI:
    """The page's files and these routes, for the requests that `turned_away` has no answer to."""
    app = FastAPI(openapi_url=None)
    app.state.stopping = threading.Event()
    app.state.break_off = lambda: None  # ends the waits of requests that are being answered

    @app.middleware("http")
    async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = turned_away(request) or await call_next(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.exception_handler(HTTPException)
    def forbidden(_request: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail)

    @app.exception_handler(BadInputError)
    def refused(_request: Request, error: BadInputError) -> Response:
        return refusal(409, str(error))

    @app.exception_handler(RequestValidationError)
    def malformed(_request: Request, error: RequestValidationError) -> Response:
        return refusal(422, plain_fault(error.errors()[0]))

    for router in routes:
        app.include_router(router, prefix="/api")
    for suffix, media_type in _PAGE_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/", StaticFiles(packages=[("referee.dashboard", "page")], html=True))
    return app


def listen(port: int, lan: bool = False) -> socket.socket:
    try:
        return socket.create_server(("0.0.0.0" if lan else "127.0.0.1", port))
    except OSError as error:
        why = "is busy" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise BadInputError(f"Port {port} {why}. Close what is using it, or choose another with --port.") from error


def _is_no_cancelling(record: logging.LogRecord) -> bool:
    is_cancelled = record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError)
    return not (is_cancelled or "graceful shutdown" in record.getMessage())


class Server(uvicorn.Server):
    """With a `certificate`, which holds its key too, it speaks HTTPS."""

    def __init__(self, app: FastAPI, certificate: Path | None = None) -> None:
        config = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=2, proxy_headers=False, ssl_certfile=certificate
        )
        super().__init__(config)
        self._stopping: threading.Event = app.state.stopping
        self._break_off: Callable[[], None] = app.state.break_off

    def serve_on(self, listener: socket.socket) -> None:
        # The loop that Windows would use closes the listener if a phone drops its connection before it is accepted.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self.serve([listener]))

    def stop(self) -> None:
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn waits for every response to end, and a stream of news would not end by itself."""
        self._stopping.set()
        self._break_off()
        # It logs each request that it has to cancel as a failure, with a traceback.
        logging.getLogger("uvicorn.error").addFilter(_is_no_cancelling)
        await super().shutdown(sockets)


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Serves the dashboard until it is interrupted."""
    with contextlib.suppress(KeyboardInterrupt):
        Server(app).serve_on(listener)
