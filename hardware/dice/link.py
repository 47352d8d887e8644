"""Dice on a serial port."""

from __future__ import annotations

import errno
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import serial

from hardware.dice.conversation import Conversation, NotDiceError
from hardware.dice.plain import PlainConversation
from hardware.dice.ports import Port
from hardware.dice.protocol import Request, Throw
from hardware.workers import Worker
from tabletop.errors import BadInputError

_NO_PORT = "there is no such port. Plug the dice in, and check the name with `referee dice`."
_BUSY = "the port is busy. Close the program that is using it, such as the Arduino IDE."
_MENDS = {
    errno.ENOENT: _NO_PORT,
    errno.EACCES: "permission is denied. On Linux, join the dialout group and log in again.",
    errno.EBUSY: _BUSY,
    errno.EAGAIN: _BUSY,
}
_WINDOWS_MENDS = {
    2: _NO_PORT,  # ERROR_FILE_NOT_FOUND
    3: _NO_PORT,  # ERROR_PATH_NOT_FOUND
    5: _BUSY,  # ERROR_ACCESS_DENIED, since only one program can have a port open
    31: "its driver has failed. Plug it in again; if that does not help, install another driver.",  # ERROR_GEN_FAILURE
    121: "it timed out, as a Bluetooth port does. Check the name with `referee dice`.",  # ERROR_SEM_TIMEOUT
}
# On Windows, pyserial gives no errno. Its message ends with the repr of an OSError, whose last argument is the code.
_WINDOWS_CODE = re.compile(r", None, (\d+)\)$")
_RETRY_S = (0.5, 1, 2, 4)


def _mend(error: Exception) -> str:
    if code := _WINDOWS_CODE.search(str(error)):
        mend = _WINDOWS_MENDS.get(int(code[1]))
    else:
        mend = _MENDS.get(getattr(error, "errno", 0))
    return mend or "it cannot be opened. Check the name, and that it is free."


class UnkeptError(Exception):
    """Raised by `keep` when it could not store a throw, which the device will then send again."""


class DiceLink:
    """Once started, it opens the port again whenever it is lost."""

    def __init__(self, port: Port, keep: Callable[[Throw], None]) -> None:
        self._wanted, self._port = port, serial.Serial()
        self._conversation = PlainConversation(keep) if port.plain else Conversation(keep)
        self._why_lost: str | None = None
        self._tries = 0  # since the dice last answered
        self._worker = Worker("link to the dice", self._keep_in_touch)

    @property
    def problem(self) -> str | None:
        return self._worker.failure or self._why_lost

    @property
    def status(self) -> str:
        return self.problem or self._conversation.status

    @property
    def met(self) -> bool:
        """Whether the device has answered. Plain dice cannot, so they are taken on trust."""
        return self._conversation.met

    def want(self, request: Request | None) -> None:
        self._conversation.wanted = request

    def open(self) -> None:
        if not (name := self._wanted.current_name()):
            raise BadInputError(f"The dice that were on {self._wanted.name} are not plugged in.")
        try:
            self._port = serial.serial_for_url(
                name, self._conversation.baud, timeout=0.02, write_timeout=1, exclusive=True
            )
        except Exception as error:  # pyserial lets the system's own errors through, and termios.error is no OSError
            raise BadInputError(f"No dice on {name}: {_mend(error)}") from error
        self._conversation.restart(time.monotonic())

    @contextmanager
    def _using_the_port(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # of any kind, as in opening it
            raise BadInputError(f"The dice on {self._wanted.name} were unplugged. Plug them in again.") from error

    def step(self) -> None:
        """Listens and answers once."""
        if not self._port.is_open:
            self.open()
        with self._using_the_port():
            heard = self._port.read(256)
        try:
            answer = self._conversation.exchange(heard, time.monotonic())
        except NotDiceError as error:
            raise BadInputError(f"No dice on {self._wanted.name}: {error}") from error
        with self._using_the_port():
            self._port.write(answer)

    def start(self) -> None:
        self._conversation.restart(time.monotonic())
        self._worker.start()

    def _keep_in_touch(self) -> float:
        """Gives the seconds to wait before listening again."""
        try:
            self.step()
        except UnkeptError:
            return 0  # closing would reset the box, which is still holding the roll
        except BadInputError as error:
            self._why_lost, self._tries = str(error), self._tries + 1
            self._close_the_port()
            return _RETRY_S[min(self._tries, len(_RETRY_S)) - 1]
        if self.met:
            self._why_lost, self._tries = None, 0
        return 0

    def _close_the_port(self) -> None:
        lost, self._port = self._port, serial.Serial()
        with suppress(BadInputError), self._using_the_port():  # one that has been unplugged may not even close
            lost.close()

    def close(self) -> None:
        self._worker.close()
        self._close_the_port()
