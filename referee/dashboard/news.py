"""How the game being played stands just now, worked out once for all who may see the same."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable
from dataclasses import asdict

from referee.dashboard.access import Viewer
from referee.dashboard.view import Json, view
from referee.game.state import State
from referee.live.match import Match
from referee.live.night import Night
from referee.rules.units import Side


def _devices(match: Match) -> Json:
    eyes, dice, film = match.eyes, match.dice, match.film
    return {
        "camera": {
            "ok": not eyes.problem,
            "text": eyes.problem or ("Hands at work" if eyes.hands else "Table in view"),
        },
        "dice": {"ok": not (dice and dice.problem), "text": dice.status if dice else "Dice on screen, or typed"},
        "film": film and {"paused": film.paused, "over": film.over},
        "problem": match.game.problem or eyes.warning,
    }


class News:
    """Any thread may ask."""

    def __init__(self, night: Night, extras: Callable[[], Json] = dict) -> None:
        self._night, self._extras = night, extras
        self._views: dict[Side | None, tuple[State, Json]] = {}
        self._lock = threading.Lock()

    def glance(self) -> tuple[State | None, Json]:
        """The state, and what is said beside it. This costs next to nothing."""
        if not (match := self._night.match):
            return None, {"preparing": True, "models": [], "rulings": []}
        return match.game.state, _devices(match) | self._extras()

    def _view(self, state: State, side: Side | None) -> Json:
        with self._lock:
            if side not in self._views or self._views[side][0] is not state:
                self._views[side] = (state, {**view(state, side), "version": secrets.token_hex(6)})
            return self._views[side][1]

    def told_to(self, viewer: Viewer, have: str = "") -> Json:
        """Leaves out the game itself if the page has that version of it."""
        state, beside = self.glance()
        game = self._view(state, viewer.side) if state else {}
        if game.get("version") == have:
            game = {"version": have}
        return game | {"viewer": asdict(viewer)} | beside

    def picture(self) -> bytes:
        return match.eyes.picture() if (match := self._night.match) else b""
