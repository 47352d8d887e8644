"""One phone whose browser is a camera."""

from __future__ import annotations

from hardware.cameras.images import Size
from hardware.cameras.phone_feed import PhoneFeed
from tabletop.shapes import Array

ID_PREFIX = "phone:"


class Phone:
    """Any thread may set what it is to show. The phone learns of it with its next heartbeat."""

    def __init__(self, id: str) -> None:
        self.id = id
        self.feed = PhoneFeed("a phone")  # until it joins, and is given a number
        self.advice = ""  # on how to aim it, or what to do next
        self.outline_px: Array | None = None  # of the table in its picture. It takes nothing outside for a change
        self.size_px: Size | None = None  # that it was calibrated at, after which it sends no other

    @property
    def name(self) -> str:
        return self.feed.source.name

    @property
    def is_sending(self) -> bool:
        return self.feed.problem is None
