"""How the game being played stands just now, worked out once for all who may see the same."""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from typing import cast

from hardware.workers import dead_thread_warning
from referee.dashboard import messages
from referee.dashboard.access import HOST, Viewer
from referee.dashboard.view import view
from referee.dashboard.view.turn import clock_view
from referee.game.state import State
from referee.rules.core.units import Side
from referee.session.game_night import GameNight
from referee.session.play.match import Match

Extras = Callable[[], Mapping[str, object]]  # gives more of `messages.Beside`, as the demo does


def _devices(match: Match) -> messages.Beside:
    eyes, dice, film = match.eyes, match.dice, match.film
    with_no_device = "Dice read as they are thrown" if eyes.reads_dice else "Dice on screen, or typed"
    return {
        "camera": {
            "ok": not eyes.problem,
            "text": eyes.problem or ("Hands over the table" if eyes.hands else "Table in view"),
        },
        "dice": {"ok": not (dice and dice.problem), "text": dice.status if dice else with_no_device},
        "reads_dice": bool(eyes.reads_dice),
        "dice_note": eyes.dice_note,
        "film": {"paused": film.paused, "over": film.over} if film else None,
        "problem": match.game.problem or dead_thread_warning() or eyes.warning,
    }


def _for_guests(beside: messages.Beside) -> messages.Beside:
    """What is wrong with a device may name its address or a file, and only the host can put it right."""
    told, camera, dice = beside.copy(), beside["camera"], beside["dice"]
    told["camera"] = camera if camera["ok"] else {"ok": False, "text": "The camera cannot see the table"}
    told["dice"] = dice if dice["ok"] else {"ok": False, "text": "The electronic dice are not working"}
    told["dice_note"] = None
    told["problem"] = beside["problem"] and "Something needs attention on the referee's own screen."
    return told


def seat_of(viewer: Viewer) -> messages.Viewer:
    return {"role": viewer.role, "side": viewer.side}


class News:
    """Any thread may ask."""

    def __init__(self, night: GameNight, extras: Extras = dict) -> None:
        self._night, self._extras = night, extras
        self._views: dict[Side | None, tuple[State, messages.View, str]] = {}
        self._lock = threading.Lock()

    def glance(self) -> tuple[State | None, messages.Beside]:
        """The state, and what is said beside it. This costs next to nothing."""
        if not (match := self._night.match):
            return None, {}
        state, beside = match.game.state, _devices(match) | cast(messages.Beside, self._extras())
        beside["clock"] = clock_view(state, time.time())
        return state, beside

    def _view(self, state: State, side: Side | None) -> tuple[messages.View, str]:
        """With its version."""
        with self._lock:
            if side not in self._views or self._views[side][0] is not state:
                self._views[side] = (state, view(state, side), secrets.token_hex(6))
            return self._views[side][1:]

    def told_to(self, viewer: Viewer, have: str = "") -> messages.State | messages.Unchanged | messages.Preparing:
        """Leaves out the game itself if the page has that version of it."""
        state, beside = self.glance()
        if not state:
            return messages.Preparing(
                preparing=True, is_the_demo="demo" in self._extras(), viewer=seat_of(viewer), models=[], rulings=[]
            )
        game, version = self._view(state, viewer.side)
        beside = beside if viewer == HOST else _for_guests(beside)
        brief: messages.Unchanged = {**beside, "viewer": seat_of(viewer), "version": version}
        return brief if version == have else cast(messages.State, {**game, **brief})

    def picture(self) -> bytes:
        return match.eyes.picture() if (match := self._night.match) else b""
