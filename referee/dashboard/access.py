"""Who is asking, and what they may do."""

from __future__ import annotations

import contextlib
import hmac
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, cast

import segno
from fastapi import APIRouter, Depends, HTTPException, Request

from referee.dashboard import messages
from referee.rules.core.units import Side
from referee.session.remembered.links import Links
from tabletop.errors import BadInputError

_OWN_NAMES = ("127.0.0.1", "localhost")
_TOKEN_LETTERS = 24  # of hexadecimal: far too many to guess, and few enough for a QR code that scans easily
_ROUTE_OUT = ("192.0.2.1", 9)  # reserved for examples, and nothing is sent to it


@dataclass(frozen=True)
class Viewer:
    role: Literal["host", "player", "spectator"]
    side: Side | None = None


HOST = Viewer("host")
SEATS = {"blue": Viewer("player", 0), "red": Viewer("player", 1), "spectator": Viewer("spectator")}


def lan_address() -> str | None:
    with contextlib.suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(_ROUTE_OUT)
        return str(probe.getsockname()[0])
    return None


def qr_code(link: str) -> str:
    """Gives the code as an address that a page can show as a picture."""
    return segno.make(link).svg_data_uri(scale=6, light="#fff")


def is_from_own_page(request: Request, reached: Sequence[str]) -> bool:
    """Any name could be pointed at this machine, so only its own and the address that was really reached will do."""
    host = request.headers.get("host", "")
    own_origin = f"{request.scope['scheme']}://{host}"
    # A picture on another site is fetched with no Origin, and could switch a camera on.
    embedded = request.url.path.startswith("/api") and request.headers.get("sec-fetch-site", "").endswith("-site")
    is_known = host.partition(":")[0] in (*_OWN_NAMES, *reached)
    return is_known and request.headers.get("origin", own_origin) == own_origin and not embedded


def _token(secret: str, seat: str) -> str:
    return hmac.new(secret.encode(), seat.encode(), "sha256").hexdigest()[:_TOKEN_LETTERS]


class Access:
    """Without `lan` there are no tokens, since only this machine can connect."""

    def __init__(self, port: int, lan: bool = False, links: Links | None = None) -> None:
        self.port, self.cookie = port, f"referee-{port}"
        self._lan, self._links = lan, links or Links()

    @property
    def tokens(self) -> dict[Viewer, str]:
        """The tokens are worked out each time, since the guests' links change with the game that is resumed."""
        if not self._lan:
            return {}
        seats = {viewer: _token(self._links.guests, seat) for seat, viewer in SEATS.items()}
        return {HOST: _token(self._links.host, "host"), **seats}

    def address_for_phones(self) -> str:
        if not (address := lan_address()):
            raise BadInputError("This machine is on no network. Join the same Wi-Fi as the phones.")
        return address

    def link(self, viewer: Viewer = HOST) -> str:
        name = _OWN_NAMES[0] if viewer == HOST else self.address_for_phones()
        return f"http://{name}:{self.port}/" + (f"?token={self.tokens[viewer]}" if self.tokens else "")

    def is_own_page(self, request: Request) -> bool:
        return is_from_own_page(request, request.scope["server"][:1] if self.tokens else ())

    def viewer(self, request: Request) -> Viewer | None:
        if not self.tokens:
            return HOST
        given = (request.query_params.get("token") or request.cookies.get(self.cookie, "")).encode()
        viewer = next((each for each, token in self.tokens.items() if hmac.compare_digest(token.encode(), given)), None)
        at_home = request.client is not None and request.client.host == _OWN_NAMES[0]
        return viewer if viewer != HOST or at_home else None


def _viewer(request: Request) -> Viewer:
    return cast(Viewer, request.state.viewer)


Asking = Annotated[Viewer, Depends(_viewer)]


def host_only(viewer: Asking) -> None:
    if viewer != HOST:
        raise HTTPException(403, "Only the machine that runs the referee may do that.")


def players_only(viewer: Asking) -> None:
    if viewer.role == "spectator":
        raise HTTPException(403, "Spectators can only watch.")


def join_routes(access: Access) -> APIRouter:
    router = APIRouter(dependencies=[Depends(host_only)])

    @router.get("/join")
    def join() -> list[messages.Seat]:
        links = {seat: access.link(viewer) for seat, viewer in SEATS.items() if access.tokens}
        return [{"seat": seat, "link": link, "code": qr_code(link)} for seat, link in links.items()]

    return router
