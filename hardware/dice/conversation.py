"""The host's side of the protocol, with the port and the clock handed in."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable

from hardware.dice.protocol import BAUD, Deframer, Request, Throw, frame, parse_roll

_REPEAT_S = 0.4
_SILENCE_S = 6


class NotDiceError(Exception):
    """What is on the port does not behave like dice. The message says how, and the mend."""


class Conversation:
    """`keep` is called once for each throw, and the throw is acknowledged only when it has returned."""

    baud = BAUD

    def __init__(self, keep: Callable[[Throw], None]) -> None:
        self.wanted: Request | None = None
        self._keep = keep
        self._kept: deque[str] = deque(maxlen=64)
        self.restart(0)

    def restart(self, now: float) -> None:
        """The port has been opened afresh."""
        self._deframer, self._heard_at, self._spoke_at, self._noise = Deframer(), now, -math.inf, False
        self._boot: str | None = None
        self._armed: str | None = None
        self.sensor = False

    @property
    def met(self) -> bool:
        return self._boot is not None

    @property
    def status(self) -> str:
        if not self.met:
            return "Looking for the dice"
        if self.wanted and self.wanted.id == self._armed:
            return "Shake the dice" if self.sensor else "Press the dice's button"
        return "Dice ready" if self.sensor else "Dice ready (button only)"

    def exchange(self, data: bytes, now: float) -> bytes:
        """Takes what has arrived, and gives what to send."""
        self._noise |= bool(data)
        replies = b"".join(self._answer(payload, now) for payload in self._deframer.feed(data))
        if now - self._heard_at > _SILENCE_S:
            if self._noise and self._boot is None:
                raise NotDiceError("it speaks something else. Check the port, and that it runs the dice firmware.")
            raise NotDiceError("it does not answer. Check the cable, and that this is the dice's port.")
        if now - self._spoke_at >= _REPEAT_S and (prompt := self._prompt()):
            self._spoke_at = now
            return replies + prompt
        return replies

    def _prompt(self) -> bytes:
        wanted = self.wanted if self.wanted and self.wanted.id not in self._kept else None
        if self._boot is None:
            return frame("HELLO")
        if self._armed and (not wanted or wanted.id != self._armed):
            unwanted, self._armed = self._armed, None
            return frame("CANCEL", self._boot, unwanted)
        return frame("REQ", self._boot, wanted.id, wanted.d6, wanted.scatter) if wanted and not self._armed else b""

    def _answer(self, payload: str, now: float) -> bytes:
        match payload.split(" "):
            case ["ID", "1", _, _, boot, sensor] if boot.isdecimal():
                if boot != self._boot:  # it has forgotten any request
                    self._boot, self._armed, self._spoke_at = boot, None, -math.inf
                self.sensor = sensor != "00"
            case ["ID", version, *_] if version != "1":
                raise NotDiceError("it speaks another version of the protocol. Flash the matching firmware.")
            case ["ARMED", boot, request] if boot == self._boot:
                self._armed = request
            case ["ERR", _, _]:
                self._heard_at = now
                return frame("HELLO")
            case ["ROLL", *_] if roll := parse_roll(payload):
                throw, acknowledgement = roll
                if throw.request not in self._kept:
                    self._keep(throw)
                    self._kept.append(throw.request)
                    self._armed, self._spoke_at = None, -math.inf
                self._heard_at = now
                return acknowledgement
            case _:
                return b""
        self._heard_at = now
        return b""
