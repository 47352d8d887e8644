"""Pushes the news to open pages, as server-sent events. One watcher serves them all, so another page costs little."""

from __future__ import annotations

import asyncio
import json
import logging
import threading
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from fastapi.sse import ServerSentEvent

from referee.dashboard.access import HOST, Viewer
from referee.dashboard.snapshots import News

_GLANCE_S = 0.015  # too short for anyone to notice. Devices do not announce their changes, so they are looked for
_HEARTBEAT_S = 4  # so that a page can tell a quiet game from a lost connection
_HOST_PICTURE_S = 0.12  # enough to follow a hand
_GUEST_PICTURE_S = 0.6  # phones share the Wi-Fi
_NEW_PICTURE = ServerSentEvent(event="picture", raw_data="new")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Bulletin:
    """The news for one kind of viewer. `brief` is for a page that has this version of the game already."""

    version: str
    whole: ServerSentEvent
    brief: ServerSentEvent


@dataclass(eq=False)
class _Page:
    """One listening page. It holds only the newest bulletin, so a slow phone skips ahead and holds nobody up."""

    viewer: Viewer
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    bulletin: _Bulletin | None = None
    picture: bytes | None = None


def _bulletin(news: News, viewer: Viewer) -> _Bulletin:
    whole = news.told_to(viewer)
    version = str(whole.get("version", ""))
    events = (ServerSentEvent(raw_data=json.dumps(told)) for told in (whole, news.told_to(viewer, version)))
    return _Bulletin(version, *events)


class Broadcast:
    """Pushes the news to every page. It lives on the web server's loop, and watches only while a page listens."""

    def __init__(self, news: News) -> None:
        self._news = news
        self._pages: set[_Page] = set()
        self._watcher: asyncio.Task[None] | None = None
        self.picture = b""  # the last that pages were told of, so that it is drawn once however many fetch it

    async def events(self, viewer: Viewer, stopping: threading.Event) -> AsyncGenerator[ServerSentEvent, None]:
        """Streams the news until the page leaves or the server stops."""
        self._pages.add(page := _Page(viewer))
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch(stopping))
            self._watcher.add_done_callback(lambda _: self._wake_all())
        watcher, version, picture = self._watcher, None, None
        try:
            while not watcher.done():
                await page.woken.wait()
                page.woken.clear()
                if bulletin := page.bulletin:
                    page.bulletin = None
                    yield bulletin.brief if bulletin.version == version else bulletin.whole
                    version = bulletin.version
                if page.picture is not picture:
                    picture = page.picture
                    yield _NEW_PICTURE
        finally:
            self._pages.discard(page)

    def _wake_all(self) -> None:
        for page in self._pages:
            page.woken.set()

    async def _watch(self, stopping: threading.Event) -> None:
        """Watches the game for changes. If this fails, the streams end and each page connects again."""
        try:
            async with asyncio.TaskGroup() as tasks:
                pictures = tasks.create_task(self._watch_pictures())  # apart, so that no ruling waits for one
                await self._watch_game(stopping)
                pictures.cancel()
        except Exception:
            log.exception("Could not tell the pages of the game")
        finally:
            self.picture = b""

    async def _watch_game(self, stopping: threading.Event) -> None:
        told: set[_Page] = set()
        state, beside, told_at = None, None, 0.0
        while self._pages:
            state_now, beside_now = self._news.glance()
            if state_now is not state or beside_now != beside or time.monotonic() > told_at + _HEARTBEAT_S:
                state, beside, told_at, told = state_now, beside_now, time.monotonic(), set()
            waiting = self._pages - told
            await self._tell(waiting)
            told |= waiting
            if stopping.is_set():
                return
            await asyncio.sleep(_GLANCE_S)

    async def _tell(self, pages: set[_Page]) -> None:
        for viewer in {page.viewer for page in pages}:
            bulletin = await asyncio.to_thread(_bulletin, self._news, viewer)
            for page in pages:
                if page.viewer == viewer:
                    page.bulletin = bulletin
                    page.woken.set()

    async def _watch_pictures(self) -> None:
        guests_due_at = 0.0
        while True:
            guests_are_due = time.monotonic() >= guests_due_at
            if guests_are_due:
                guests_due_at = time.monotonic() + _GUEST_PICTURE_S
            if due := [page for page in self._pages if guests_are_due or page.viewer == HOST]:
                self.picture = await asyncio.to_thread(self._news.picture)
            for page in due:
                if page.picture is not self.picture:
                    page.picture = self.picture
                    page.woken.set()
            await asyncio.sleep(_HOST_PICTURE_S)
