"""Dice on a serial port."""

from __future__ import annotations

import errno
import threading
import time
from collections.abc import Callable

import serial

from calibration.errors import BadInputError
from hardware.dice.conversation import Conversation, NotDiceError
from hardware.dice.plain import PlainConversation
from hardware.dice.ports import Port
from hardware.dice.protocol import Request, Throw

_MENDS = {
    errno.ENOENT: "there is no such port. Plug the dice in, and check the name with `referee dice`.",
    errno.EACCES: "permission is denied. On Linux, join the dialout group and log in again.",
    **dict.fromkeys((errno.EBUSY, errno.EAGAIN), "the port is busy. Close the program that is using it."),
}
_RETRY_S = (0.5, 1, 2, 4)


class UnkeptError(Exception):
    """Raised by `keep` when it could not store a throw, which the device will then send again."""


class DiceLink:
    """Once started, it opens the port again whenever it is lost."""

    def __init__(self, port: Port, keep: Callable[[Throw], None]) -> None:
        self.problem: str | None = None
        self._wanted, self._port, self._stop = port, serial.Serial(), threading.Event()
        self._conversation = PlainConversation(keep) if port.plain else Conversation(keep)
        self._thread = threading.Thread(target=self._run, name="dice", daemon=True)

    @property
    def status(self) -> str:
        return self.problem or self._conversation.status

    def want(self, request: Request | None) -> None:
        self._conversation.wanted = request

    def open(self) -> None:
        if not (name := self._wanted.current_name()):
            raise BadInputError(f"The dice that were on {self._wanted.name} are not plugged in.")
        try:
            self._port = serial.serial_for_url(
                name, self._conversation.baud, timeout=0.02, write_timeout=1, exclusive=True
            )
        except (OSError, ValueError) as error:
            mend = _MENDS.get(getattr(error, "errno", 0), "it cannot be opened. Check the name, and that it is free.")
            raise BadInputError(f"No dice on {name}: {mend}") from error
        self._conversation.restart(time.monotonic())

    def step(self) -> None:
        """Listens and answers once."""
        if not self._port.is_open:
            self.open()
        try:
            self._port.write(self._conversation.exchange(self._port.read(256), time.monotonic()))
        except NotDiceError as error:
            raise BadInputError(f"No dice on {self._wanted.name}: {error}") from error
        except OSError as error:
            raise BadInputError(f"The dice on {self._wanted.name} were unplugged. Plug them in again.") from error

    def start(self) -> None:
        self._conversation.restart(time.monotonic())
        self._thread.start()

    def _run(self) -> None:
        failures = 0
        while not self._stop.is_set():
            try:
                self.step()
                if self._conversation.met:
                    self.problem, failures = None, 0
            except UnkeptError:
                continue  # closing would reset the box, which is still holding the roll
            except BadInputError as error:
                self.problem = str(error)
                self._port.close()
                self._stop.wait(_RETRY_S[min(failures, len(_RETRY_S) - 1)])
                failures += 1

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
        self._port.close()
