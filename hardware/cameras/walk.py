"""The pictures from a walk round the table. They show the room and the players, so they are never written down."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable

import numpy as np

from hardware.cameras.phone import Phone
from hardware.cameras.phone_feed import Still
from tabletop.errors import BadInputError
from tabletop.shapes import Array

MOST_PICTURES = 120  # a minute and a half, at the pace that a phone takes them
FEWEST_PICTURES = 8  # fewer cannot have seen each side of the table
MOST_PICTURE_BYTES = 2 * 2**20
_MOST_PICTURE_PIXELS = 1920 * 1440
_MOST_DECODED = 40  # more would add memory, and no new view


class Walk:
    def __init__(self, phone: Phone) -> None:
        self.phone = phone
        self.stills: list[Still] = []

    @property
    def count(self) -> int:
        return len(self.stills)

    def pictures(self) -> list[Array]:
        """In order, spread over the whole walk, and of one size: a phone that was turned gave a few of another."""
        sizes = Counter(still.size_px for still in self.stills)
        alike = [still for still in self.stills if still.size_px == sizes.most_common(1)[0][0]]
        chosen = np.linspace(0, len(alike) - 1, min(len(alike), _MOST_DECODED)).round().astype(int)
        return [alike[index].picture for index in chosen]


class Walks:
    """A walk is asked of all the phones, and made by whichever begins it first. For any thread."""

    def __init__(self) -> None:
        self.current: Walk | None = None
        self._take: Callable[[Walk], None] | None = None
        self._lock = threading.Lock()

    @property
    def is_wanted(self) -> bool:
        return self._take is not None

    def ask(self, take: Callable[[Walk], None]) -> None:
        with self._lock:
            self._take = take

    def stop_asking(self) -> None:
        with self._lock:
            self._take = self.current = None

    def is_open_to(self, phone: Phone) -> bool:
        """A walker whose phone has gone dark holds nobody up."""
        walk = self.current
        return self.is_wanted and not (walk and walk.phone is not phone and walk.phone.feed.is_open)

    def begin(self, phone: Phone) -> None:
        with self._lock:
            if not self.is_open_to(phone):
                raise BadInputError("Another phone is being walked round." if self.current else "No walk is needed.")
            self.current = Walk(phone)

    def _of(self, phone: Phone) -> Walk:
        if not (self.current and self.current.phone is phone):
            raise BadInputError("This phone's walk is over.")
        return self.current

    def add(self, phone: Phone, jpeg: bytes) -> None:
        still = Still(jpeg, _MOST_PICTURE_PIXELS)
        still.thumbnail()  # a damaged one is refused now, and the rest are decoded only when they are needed
        with self._lock:
            if (walk := self._of(phone)).count >= MOST_PICTURES:
                raise BadInputError(f"A walk takes at most {MOST_PICTURES} pictures.")
            walk.stills.append(still)

    def finish(self, phone: Phone) -> None:
        with self._lock:
            walk, take = self._of(phone), self._take
            if walk.count < FEWEST_PICTURES:
                raise BadInputError("That is too few pictures. Keep walking, all the way round the table.")
            self._take = self.current = None
        if take:
            take(walk)

    def give_up(self, phone: Phone) -> None:
        with self._lock:
            if self.current and self.current.phone is phone:
                self.current = None
