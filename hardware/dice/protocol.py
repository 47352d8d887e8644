"""Frames on the wire: `$payload*CRC` and a line end."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass

BAUD = 115_200
MAX_D6, MAX_SCATTER, MAX_LINE = 60, 4, 128

_FRAME = re.compile(rb"([ -)+-~]+)\*([0-9A-F]{4})\r?")
_SCATTER = r"[AH](?:3[0-5]\d|[0-2]?\d?\d)"
_ROLL = re.compile(rf"ROLL (\d+) (\d+) ([0-9A-F]{{8}}) [SB] ([1-6]+|-) ({_SCATTER}(?:,{_SCATTER})*|-)")


@dataclass(frozen=True)
class Request:
    id: str
    d6: int
    scatter: int


@dataclass(frozen=True)
class Throw:
    """Each scatter die is whether it shows a Hit, and its arrow's angle."""

    request: str
    d6: tuple[int, ...]
    scatter: tuple[tuple[bool, int], ...]


def frame(*fields: object) -> bytes:
    payload = " ".join(map(str, fields)).encode("ascii")
    return b"$%s*%04X\n" % (payload, binascii.crc_hqx(payload, 0xFFFF))


def parse_roll(payload: str) -> tuple[Throw, bytes] | None:
    """The throw, and the frame that acknowledges it."""
    if not (match := _ROLL.fullmatch(payload)):
        return None
    boot, sequence, request, d6, scatter = match.groups()
    arrows = tuple((die[0] == "H", int(die[1:])) for die in scatter.strip("-").split(",") if die)
    return Throw(request, tuple(map(int, d6.strip("-"))), arrows), frame("ACK", boot, sequence)


def split_pool(d6: int, scatter: int) -> Iterator[tuple[int, int]]:
    """Into requests that the device can take."""
    while d6 > 0 or scatter > 0:
        yield min(max(d6, 0), MAX_D6), min(max(scatter, 0), MAX_SCATTER)
        d6, scatter = d6 - MAX_D6, scatter - MAX_SCATTER


class Deframer:
    """Finds whole, sound frames in bytes that arrive in any pieces. Anything else is dropped, never repaired."""

    def __init__(self) -> None:
        self.dropped = 0
        self._rest = b""

    def feed(self, data: bytes) -> list[str]:
        *lines, rest = (self._rest + data).split(b"\n")
        # `$` starts a frame wherever it stands. One byte too many is enough to know that a frame is overlong.
        self._rest = rest[max(rest.rfind(b"$"), 0) :][: MAX_LINE + 1]
        payloads = []
        for line in lines:
            _, started, body = line.rpartition(b"$")
            match = _FRAME.fullmatch(body) if started and len(body) + 2 <= MAX_LINE else None
            if match and binascii.crc_hqx(match[1], 0xFFFF) == int(match[2], 16):
                payloads.append(match[1].decode("ascii"))
            else:
                self.dropped += 1
        return payloads
