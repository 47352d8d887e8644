"""Connects to a network camera in the background. One that is switched off takes half a minute to show it."""

from __future__ import annotations

import logging
import math
import time
from concurrent.futures import Future, wait

from hardware.cameras.addresses import without_secrets
from hardware.cameras.errors import CameraError
from hardware.cameras.feed import Feed
from hardware.cameras.sources import open_source
from hardware.workers import in_background

_USUAL_S = 3  # a camera that is streaming has answered by then
_FRESH_S = 5  # after that, an answer that nobody took says nothing of the camera as it is now
_WAKE_S = 0.25  # on Windows, Ctrl+C does not break a wait

log = logging.getLogger(__name__)


def _close(connected: Future[Feed]) -> None:
    if not connected.exception():
        connected.result().close()


class Connection:
    def __init__(self, address: str) -> None:
        self._address, self._ended_at = address, math.inf
        self._is_abandoned = False
        self._feed = in_background("connection to a camera", self._connect)

    def _connect(self) -> Feed:
        try:
            return Feed(open_source(self._address))
        finally:
            self._ended_at = time.monotonic()

    @property
    def is_stale(self) -> bool:
        return time.monotonic() > self._ended_at + _FRESH_S

    @property
    def is_pending(self) -> bool:
        return not self._feed.done()

    def _wait(self, seconds: float) -> None:
        give_up = time.monotonic() + seconds
        while self.is_pending and not self._is_abandoned and time.monotonic() < give_up:
            wait([self._feed], _WAKE_S)

    def feed(self) -> Feed:
        """Waits for the first picture, or raises why there is none."""
        name = without_secrets(self._address)
        self._wait(_USUAL_S)
        if self.is_pending and not self._is_abandoned:
            log.warning("Waiting for a picture from %s", name)
            self._wait(math.inf)
        if self._is_abandoned:
            raise CameraError(name, "The referee has stopped waiting for it.")
        return self._feed.result()

    def abandon(self) -> None:
        """Any thread may, and whoever is waiting for the feed then stops."""
        self._is_abandoned = True
        self._feed.add_done_callback(_close)
