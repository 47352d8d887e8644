"""Virtual dice that speak the real protocol, on a loopback socket that pyserial opens like a port."""

from __future__ import annotations

import contextlib
import math
import random
import socket
import threading
import time

from hardware.dice.protocol import MAX_D6, MAX_SCATTER, Deframer, Request, frame


class Shaker:
    """The device's side of the protocol, with the clock handed in."""

    def __init__(self, chance: random.Random, boot: int = 1) -> None:
        self._chance, self._boot, self._sequence = chance, str(boot), 0
        self._deframer, self._introduced_at, self._sent_at = Deframer(), -math.inf, -math.inf
        self.armed: Request | None = None
        self._rolled, self._result, self._unacknowledged = "", b"", False

    def shake(self) -> None:
        if not self.armed:
            return
        d6 = "".join(str(self._chance.randint(1, 6)) for _ in range(self.armed.d6))
        scatter = ",".join(
            f"{self._chance.choice('AAH')}{self._chance.randrange(360)}" for _ in range(self.armed.scatter)
        )
        self._sequence += 1
        self._result = frame("ROLL", self._boot, self._sequence, self.armed.id, "S", d6 or "-", scatter or "-")
        self._rolled, self.armed, self._unacknowledged, self._sent_at = self.armed.id, None, True, -math.inf

    def exchange(self, data: bytes, now: float) -> bytes:
        replies = b"".join(map(self._answer, self._deframer.feed(data)))
        if now - self._introduced_at >= 2:
            replies, self._introduced_at = replies + frame("ID", 1, "virtual", "0.1.0", self._boot, 68), now
        if self._unacknowledged and now - self._sent_at >= 0.5:
            replies, self._sent_at = replies + self._result, now
        return replies

    def _answer(self, payload: str) -> bytes:
        match payload.split(" "):
            case ["HELLO"]:
                self._introduced_at = -math.inf
            case ["REQ" | "CANCEL", boot, request, *_] if boot != self._boot:
                return frame("ERR", request, "STALE")
            case ["REQ", _, self._rolled, _, _]:
                return self._result
            case ["REQ", _, request, _, _] if self._unacknowledged:
                return frame("ERR", request, "BUSY")
            case ["REQ", _, request, d6, scatter]:
                if not (0 <= int(d6) <= MAX_D6 and 0 <= int(scatter) <= MAX_SCATTER):
                    return frame("ERR", request, "RANGE")
                self.armed = Request(request, int(d6), int(scatter))
                return frame("ARMED", self._boot, request)
            case ["CANCEL", _, request] if self.armed and request == self.armed.id:
                self.armed = None
            case ["ACK", self._boot, sequence] if sequence == str(self._sequence):
                self._unacknowledged = False
        return b""


class VirtualDice:
    def __init__(self, seed: int | None = None) -> None:
        self._shaker, self._shaken, self._stop = Shaker(random.Random(seed)), threading.Event(), threading.Event()
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.settimeout(0.05)
        self.port = f"socket://127.0.0.1:{self._server.getsockname()[1]}"
        self._thread = threading.Thread(target=self._serve, name="virtual dice", daemon=True)
        self._thread.start()

    @property
    def armed(self) -> bool:
        return self._shaker.armed is not None

    def shake(self) -> None:
        self._shaken.set()

    def _serve(self) -> None:
        while not self._stop.is_set():
            with contextlib.suppress(OSError), self._server.accept()[0] as host:
                self._talk(host)

    def _talk(self, host: socket.socket) -> None:
        host.settimeout(0.05)
        while not self._stop.is_set():
            try:
                if not (data := host.recv(256)):
                    return
            except TimeoutError:
                data = b""
            if self._shaken.is_set():
                self._shaken.clear()
                self._shaker.shake()
            host.sendall(self._shaker.exchange(data, time.monotonic()))

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self._server.close()
