"""Lets only the phones that scanned the camera code in, and holds each to a size and a rate."""

from __future__ import annotations

import time
from collections import defaultdict, deque

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from hardware.cameras.phone_feed import MOST_GLIMPSE_BYTES, MOST_STILL_BYTES
from hardware.cameras.phones import Phones
from hardware.cameras.walk import MOST_PICTURE_BYTES
from referee.dashboard.access import is_from_own_page
from referee.dashboard.server import refusal, too_large
from referee.dashboard.stale_link import notice_page
from tabletop.errors import BadInputError

PAGE = "/camera.html"
SPELL_S = 5
MOST_PICTURES = 15  # in a spell. A phone sends two a second at its busiest
MOST_GLIMPSES = 60  # it takes six a second, and catches up after a large still
MOST_REQUESTS = 100  # of other kinds in a spell, which allows for a few reloads
_MOST_OF = {"pictures": MOST_PICTURES, "small pictures": MOST_GLIMPSES, "requests": MOST_REQUESTS}
# What each path counts as, and the most bytes that may be sent to it.
_UPLOADS = {
    "/api/still": ("pictures", MOST_STILL_BYTES),
    "/api/walk/picture": ("pictures", MOST_PICTURE_BYTES),
    "/api/glimpse": ("small pictures", MOST_GLIMPSE_BYTES),
}
_ANY_OTHER = ("requests", 1000)
_COOKIE = "referee-phone"
_COOKIE_S = 400 * 86_400  # the longest that browsers allow. It names the phone, and only the code lets it in
_SCAN = "Scan the camera code on the referee's screen."


class Guard:
    """Checks each request from a phone. It runs on the web server's loop, so it needs no lock."""

    def __init__(self, phones: Phones) -> None:
        self._phones = phones
        self._asked_at: defaultdict[tuple[str, str], deque[float]] = defaultdict(deque)

    def __call__(self, request: Request) -> Response | None:
        """The answer for a request that goes no further. It is given before any picture is read."""
        if not is_from_own_page(request, request.scope["server"][:1]):
            return refusal(403, "Only the camera page may ask this.")
        path, key = request.url.path, request.cookies.get(_COOKIE, "")
        if path == "/" and self._phones.is_code(request.query_params.get("camera", "")):
            return self._too_often("joining", "requests") or self._joined(key, request)
        if not (phone := self._phones.known_by(key)):
            if path.startswith("/api"):
                return refusal(401, _SCAN)
            return notice_page("Scan the camera code again", f"This link is not for tonight's table. {_SCAN}")
        request.state.phone = phone
        if path == "/":
            return RedirectResponse(PAGE, 303)
        kind, most_bytes = _UPLOADS.get(path, _ANY_OTHER)
        return too_large(request, most_bytes) or self._too_often(phone.id, kind)

    def _joined(self, key: str, request: Request) -> Response:
        try:
            key = self._phones.admit(key, request.client.host if request.client else "")
        except BadInputError as error:
            return notice_page("There is no room for this phone", str(error), 409)
        joined = RedirectResponse(PAGE, 303)  # the code moves out of the address bar
        joined.set_cookie(_COOKIE, key, _COOKIE_S, secure=True, httponly=True)
        return joined

    def _too_often(self, asker: str, kind: str) -> Response | None:
        now, times = time.monotonic(), self._asked_at[asker, kind]
        while times and times[0] < now - SPELL_S:
            times.popleft()
        if len(times) >= (most := _MOST_OF[kind]):
            return refusal(429, f"That is too fast: at most {most} {kind} may come in {SPELL_S} seconds.")
        times.append(now)
        return None
