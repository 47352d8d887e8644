"""The web server. It listens on loopback, and answers only its own page."""

from __future__ import annotations

import contextlib
import errno
import socket
from collections.abc import Awaitable, Callable

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from calibration.errors import BadInputError

MAX_BODY_BYTES = 64_000
_OWN_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",  # or another site could show the picture
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


async def _guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    host, length = request.headers.get("host", ""), request.headers.get("content-length", "")
    if host.partition(":")[0] not in _OWN_NAMES or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return _refusal(403, "Only the dashboard's own page may ask this.")
    if request.method == "POST" and not (length.isdecimal() and int(length[:12]) <= MAX_BODY_BYTES):
        return _refusal(413, f"A command must state its length, of at most {MAX_BODY_BYTES} bytes.")
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response


def dashboard(*routes: APIRouter) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(_guard)

    @app.exception_handler(BadInputError)
    def refused(_request: Request, error: BadInputError) -> Response:
        return _refusal(409, str(error))

    @app.exception_handler(RequestValidationError)
    def malformed(_request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        field = next(part for part in reversed(fault["loc"]) if isinstance(part, str))
        return _refusal(422, f"{field.replace('_', ' ').capitalize()}: {fault['msg'].removeprefix('Value error, ')}")

    for router in routes:
        app.include_router(router, prefix="/api")
    app.mount("/", StaticFiles(packages=[("referee.dashboard", "page")], html=True))
    return app


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_OWN_NAMES[0], port))
    except OSError as error:
        why = "is busy" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise BadInputError(f"Port {port} {why}. Close what is using it, or choose another with --port.") from error


def address(listener: socket.socket) -> str:
    return "http://{}:{}/".format(*listener.getsockname())


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Until interrupted."""
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
