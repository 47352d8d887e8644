"""The demo's two phones. Like a phone's camera page, they send a still once the arm has left the table."""

from __future__ import annotations

from calibration.files import as_jpeg
from hardware.cameras.phone_feed import Still
from hardware.cameras.phones import Phones
from hardware.virtual.table import VirtualTable

_PREVIEW_STEP = 4


class VirtualPhone:
    def __init__(self, table: VirtualTable, camera: int, phones: Phones) -> None:
        self._table, self._camera = table, camera
        phone = phones.known_by(phones.admit("", f"virtual phone {camera}"))
        assert phone
        self.name, self.feed = phone.name, phone.feed
        self._receipt: str | None = None
        self.look()

    def look(self) -> None:
        """The phones look after each step of the arm, and as often while it rests."""
        if self._table.reaching:
            self._receipt = None
            self.feed.hear("moving")
        elif self._receipt and not self.feed.wants_still:
            self.feed.hear("resting", self._receipt)
        else:
            self._receipt = self.feed.take(Still(as_jpeg(self._table.photo(self._camera))), settled=True)

    def viewfinder(self) -> bytes:
        """What its own screen would show."""
        return as_jpeg(self._table.preview(self._camera, _PREVIEW_STEP))
