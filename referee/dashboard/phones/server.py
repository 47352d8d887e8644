"""Listens for phones, while the camera code is on the screen or any phone has joined."""

from __future__ import annotations

import math
import socket
import threading
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime

from fastapi import APIRouter, Depends, FastAPI

from hardware.workers import Worker
from referee.dashboard.access import Access, host_only, qr_code
from referee.dashboard.messages.phone import CameraCode
from referee.dashboard.phones.certificate import certificate_for
from referee.dashboard.phones.guard import Guard
from referee.dashboard.phones.routes import phone_routes
from referee.dashboard.server import Server, guarded_app
from referee.session.game_night import GameNight
from referee.session.remembered.memory import data_folder
from tabletop.errors import BadInputError

_RETRY_S = 2
_TO_SCAN_S = 120  # after the code was last shown. A phone that has scanned it may still be at its browser's warning


def phone_app(night: GameNight) -> FastAPI:
    """The phones' server has none of the game's routes, so the camera code can give no power over the game."""
    return guarded_app(Guard(night.phones), phone_routes(night))


def _listen(address: str, port: int) -> socket.socket:
    """Takes any port if that one is busy, though phones then find a restarted referee only by scanning again."""
    try:
        return socket.create_server((address, port))
    except (OSError, OverflowError):
        try:
            return socket.create_server((address, 0))
        except OSError as error:
            raise BadInputError(f"Phones cannot be listened for at {address}: {error.strerror}.") from error


class PhoneServer:
    """For any thread."""

    def __init__(self, night: GameNight, access: Access) -> None:
        self._night, self._access = night, access
        self._ports: dict[str, int] = {}  # for each address that it listens at
        self._invited_at = -math.inf
        self._keeper: Worker | None = None
        self._running, self._lock = ExitStack(), threading.Lock()

    def open(self) -> str:
        """Gives the camera code's link. If this computer has another address now, phones at the old one carry on."""
        self._invited_at = time.monotonic()
        with self._lock:
            if not self._keeper:
                self._keeper = Worker("link to phones", self._listen_while_wanted)
                self._keeper.start()
            address = self._listening_address()
            return f"https://{address}:{self._ports[address]}/?camera={self._night.phones.code}"

    def open_when_possible(self) -> None:
        """A computer that has just been restarted may not have joined the Wi-Fi yet."""
        with suppress(BadInputError):  # the page says why, where it would show the code
            self.open()

    def _listen_while_wanted(self) -> float:
        has_phones = bool(self._night.phones.joined)
        with self._lock, suppress(BadInputError):
            if not has_phones and time.monotonic() > self._invited_at + _TO_SCAN_S:
                self._stop()
            elif not self._ports:
                self._listening_address()
        return _RETRY_S

    def _listening_address(self) -> str:
        address = self._access.address_for_phones()
        if address not in self._ports:
            self._ports[address] = self._start(address)
        return address

    def _start(self, address: str) -> int:
        server = Server(phone_app(self._night), certificate_for(address, data_folder(), datetime.now(UTC)))
        listener = self._running.enter_context(_listen(address, self._access.port + 1))
        thread = threading.Thread(target=server.serve_on, args=(listener,), name="phones", daemon=True)
        thread.start()
        self._running.callback(thread.join)
        self._running.callback(server.stop)
        return int(listener.getsockname()[1])

    def _stop(self) -> None:
        self._running.close()
        self._ports = {}

    def close(self) -> None:
        if self._keeper:
            self._keeper.close()
        with self._lock:
            self._stop()
            self._keeper = None


def camera_code_routes(night: GameNight, access: Access) -> APIRouter:
    router, server = APIRouter(dependencies=[Depends(host_only)]), PhoneServer(night, access)
    night.phones.served_by(server)

    @router.post("/cameras/code")
    def camera_code() -> CameraCode:
        link = server.open()
        night.phones.invite()
        return {"link": link, "code": qr_code(link)}

    return router
