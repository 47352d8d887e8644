"""The phones that have scanned the camera code. They are written down, so that they come back after a restart."""

from __future__ import annotations

import hashlib
import hmac
import logging
import re
import secrets
import threading
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, Field, ValidationError

from hardware.cameras.phone import ID_PREFIX, Phone
from hardware.cameras.walk import Walk, Walks
from hardware.disk import replace_file
from tabletop.errors import BadInputError

MOST_PHONES = 6  # a full rig, and two more for a walk or a spare
_CODE_LASTS_S = 24 * 3600  # after its last use, so that another evening's guests need the new one
_SECRET_BYTES = 12  # far too many to guess, and few enough for a QR code that scans easily
_ID_LETTERS = 12

log = logging.getLogger(__name__)


class Listener(Protocol):
    """The web server that phones send to."""

    def open_when_possible(self) -> None: ...

    def close(self) -> None: ...


def _new_secret() -> str:
    return secrets.token_hex(_SECRET_BYTES)


def _matches(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


class _Admitted(BaseModel):
    key: str  # which its browser keeps, from one evening to the next
    number: int
    address: str

    @property
    def id(self) -> str:
        """This is stored in games, so it must not give the key away."""
        return ID_PREFIX + hashlib.sha256(self.key.encode()).hexdigest()[:_ID_LETTERS]


class _Guests(BaseModel):
    code: str = Field(default_factory=_new_secret, min_length=2 * _SECRET_BYTES)
    used_at: float = 0
    admitted: list[_Admitted] = []


def _recalled(file: Path | None) -> _Guests:
    try:
        guests = _Guests.model_validate_json(file.read_bytes()) if file else _Guests()
    except (OSError, ValidationError):  # the phones need only scan the code again
        return _Guests()
    return guests if time.time() < guests.used_at + _CODE_LASTS_S else _Guests()


class Phones:
    """For any thread. Nothing listens for phones, and nothing is written, until they are invited."""

    def __init__(self, file: Path | None = None) -> None:
        self.listeners: list[Callable[[Phone], None]] = []  # told of each phone that scans the code
        self.walks = Walks()
        self._file, self._guests = file, _recalled(file)
        self._phones: dict[str, Phone] = {}
        self._server: Listener | None = None
        self._is_inviting = False
        self._lock = threading.RLock()
        for admitted in self._guests.admitted:
            self._named(admitted)

    @property
    def code(self) -> str:
        return self._guests.code

    @property
    def joined(self) -> list[Phone]:
        with self._lock:
            return [self.get(each.id) for each in sorted(self._guests.admitted, key=lambda each: each.number)]

    def get(self, id: str) -> Phone:
        """One that has not joined is waited for."""
        with self._lock:
            if id not in self._phones:
                self._phones[id] = Phone(id)
            return self._phones[id]

    def _named(self, admitted: _Admitted) -> Phone:
        phone = self.get(admitted.id)
        phone.feed.source.name = f"Phone {admitted.number}"
        return phone

    def served_by(self, server: Listener) -> None:
        self._server = server
        if self._is_inviting:
            self.invite()

    def invite(self) -> None:
        """Listens for phones, as soon as there is a server and a network. If none joins, the server stops again."""
        with self._lock:
            if not self._is_inviting:
                self._is_inviting = True
                self._save()
        if self._server:
            self._server.open_when_possible()

    def is_code(self, given: str) -> bool:
        return _matches(given, self.code)

    def admit(self, key: str, address: str) -> str:
        """Lets in a browser that has scanned the code, with any key that it had. Gives the key for it to keep."""
        with self._lock:
            admitted = self._with_key(key) or self._away_from(address, key) or self._newcomer(key, address)
            admitted.address = address
            phone = self._named(admitted)
            phone.feed.hear("blocked")  # so that its place is not free while its page loads
            self._save()
        for listener in self.listeners:
            listener(phone)
        return admitted.key

    def _with_key(self, key: str) -> _Admitted | None:
        return next((each for each in self._guests.admitted if _matches(key, each.key)), None)

    def _away_from(self, address: str, key: str) -> _Admitted | None:
        """A private tab, or a code scanner's own browser, has lost its key. It is known by its address on the Wi-Fi."""
        away = [
            each for each in self._guests.admitted if each.address == address and not self.get(each.id).feed.is_open
        ]
        return away[0] if len(away) == 1 and not key else None

    def _newcomer(self, key: str, address: str) -> _Admitted:
        admitted = self._guests.admitted
        if len(admitted) >= MOST_PHONES:
            longest_away = max(self.joined, key=lambda phone: (not phone.feed.is_open, phone.feed.silent_s))
            if longest_away.feed.is_open:
                raise BadInputError(f"{MOST_PHONES} phones have joined already. Close the camera page on one of them.")
            self.dismiss(longest_away.id)
        taken = {each.number for each in admitted}
        is_ours = re.fullmatch(f"[0-9a-f]{{{2 * _SECRET_BYTES}}}", key)
        number = next(number for number in count(1) if number not in taken)
        admitted.append(_Admitted(key=key if is_ours else _new_secret(), number=number, address=address))
        return admitted[-1]

    def known_by(self, key: str) -> Phone | None:
        with self._lock:
            return self.get(admitted.id) if (admitted := self._with_key(key)) else None

    def dismiss(self, id: str) -> None:
        """It can send nothing more unless it scans the code again."""
        with self._lock:
            self._guests.admitted[:] = [each for each in self._guests.admitted if each.id != id]
            self.walks.give_up(self.get(id))
            self._save()

    @property
    def walk(self) -> Walk | None:
        """The one that is being made now."""
        return self.walks.current

    def ask_for_walk(self, take: Callable[[Walk], None]) -> None:
        """`take` is called once, on one of the web server's threads."""
        self.walks.ask(take)

    def stop_asking_for_walk(self) -> None:
        self.walks.stop_asking()

    def _save(self) -> None:
        if self._file and self._is_inviting:
            self._guests.used_at = time.time()
            try:
                replace_file(self._file, self._guests.model_dump_json().encode(), private=True)
            except BadInputError as error:
                log.warning("%s After a restart, the phones will have to scan the code again.", error)

    def close(self) -> None:
        if self._server:
            self._server.close()
        with self._lock:
            self._save()
