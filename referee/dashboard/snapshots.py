"""How the game being played stands just now, worked out once for all who may see the same."""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import cast

from hardware.workers import dead_thread_warning
from referee.dashboard import messages
from referee.dashboard.access import HOST, Viewer
from referee.dashboard.view import served_view
from referee.dashboard.view.turn import clock_view
from referee.game.state import State
from referee.rules.core.units import Side
from referee.session.game_night import GameNight
from referee.session.play.joining import CameraStatus
from referee.session.play.match import Match

Extras = Callable[[], Mapping[str, object]]  # gives more of `messages.Beside`, as the demo does


def _camera(status: CameraStatus) -> messages.Camera:
    text = status.problem or f"{status.name} sees the table"
    named = text if status.name in text else f"{status.name}: {text}"
    return {"name": status.name, "ok": not status.problem, "text": named}


def _sight(statuses: Sequence[CameraStatus], hands: bool) -> messages.Device:
    """Says how all the cameras together are seeing. One is enough for the game to go on."""
    if not all(status.problem for status in statuses):
        return {"ok": True, "text": "Hands over the table" if hands else "Table in view"}
    only_problem = statuses[0].problem if len(statuses) == 1 else None
    return {"ok": False, "text": only_problem or "No camera can see the table"}


def _devices(match: Match) -> messages.Beside:
    watcher, dice, films, statuses = match.watcher, match.dice, match.films, match.cameras.statuses
    with_no_device = "Dice read as they are thrown" if watcher.reads_dice else "Dice on screen, or typed"
    return {
        "camera": _sight(statuses, watcher.hands),
        "cameras": [_camera(status) for status in statuses],
        "dice": {"ok": not (dice and dice.problem), "text": dice.status if dice else with_no_device},
        "reads_dice": bool(watcher.reads_dice),
        "dice_note": watcher.dice_note,
        "film": {"paused": films[0].paused, "over": all(film.over for film in films)} if films else None,
        "problem": match.game.problem or dead_thread_warning() or watcher.warning,
    }


def _for_guests(beside: messages.Beside) -> messages.Beside:
    """What is wrong with a device may name its address or a file, and only the host can put it right."""
    told, camera, dice = beside.copy(), beside["camera"], beside["dice"]
    told["camera"] = camera if camera["ok"] else {"ok": False, "text": "The camera cannot see the table"}
    told["cameras"] = [
        each if each["ok"] else each | {"text": f"{each['name']} cannot see the table"} for each in beside["cameras"]
    ]
    told["dice"] = dice if dice["ok"] else {"ok": False, "text": "The electronic dice are not working"}
    told["dice_note"] = None
    told["problem"] = beside["problem"] and "Something needs attention on the referee's own screen."
    return told


def seat_of(viewer: Viewer) -> messages.Viewer:
    return {"role": viewer.role, "side": viewer.side}


class News:
    """The game as each viewer is told of it. Any thread may ask."""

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
        """That side's view of the game, with its version."""
        with self._lock:
            if side not in self._views or self._views[side][0] is not state:
                self._views[side] = (state, served_view(state, side), secrets.token_hex(6))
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
        return match.watcher.picture() if (match := self._night.match) else b""
