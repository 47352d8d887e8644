"""Home-made dice that print bare numbers."""

from __future__ import annotations

import re
from collections.abc import Callable

from hardware.dice.protocol import MAX_LINE, Request, Throw

# Digits are never picked out of prose, or a banner such as "ADXL345 at 0x53" would be a roll.
_FACES = re.compile(rb"\s*[1-6]([\s,]+[1-6])*[\s,]*")


class PlainConversation:
    """Collects faces while some are wanted. A throw has no scatter dice: their direction is asked for on screen."""

    baud = 9600
    met = True

    def __init__(self, keep: Callable[[Throw], None]) -> None:
        self.wanted: Request | None = None
        self._keep, self._rest = keep, b""
        self._collecting: Request | None = None
        self._faces: list[int] = []

    def restart(self, now: float) -> None:
        self._rest = b""

    @property
    def status(self) -> str:
        left = self._collecting.d6 - len(self._faces) if self._collecting else 0
        return f"Roll {left} more D6" if left > 0 else "Plain dice ready"

    def exchange(self, data: bytes, now: float) -> bytes:
        if self.wanted != self._collecting:
            self._collecting, self._faces = self.wanted, []
        *lines, rest = re.split(rb"[\r\n]", self._rest + data)
        self._rest = rest[: MAX_LINE + 1]
        for line in lines:
            wanted = self._collecting
            if wanted and len(self._faces) < wanted.d6 and len(line) <= MAX_LINE and _FACES.fullmatch(line):
                faces = (self._faces + [int(face) for face in re.findall(rb"\d", line)])[: wanted.d6]
                if len(faces) == wanted.d6:
                    self._keep(Throw(wanted.id, tuple(faces), ()))
                self._faces = faces
        return b""
