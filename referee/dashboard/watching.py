"""What any viewer can ask of a game: the one being played, or a recorded one at any step."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import JSONResponse

from calibration.errors import BadInputError
from calibration.files import as_jpeg
from calibration.typed import Millimetres
from referee.dashboard.access import Asking, host_only
from referee.dashboard.view import Json, rings_of, view
from referee.game.guidance import ground_to_move_to, odds
from referee.game.measures import measure, ranges
from referee.game.state import State
from referee.live.match import Match
from referee.live.night import LIVE, Night
from referee.record.exports import battle_report, event_lines
from referee.record.replay import Replay
from referee.rules.units import Side


@dataclass(frozen=True)
class Moment:
    """With no replay, it is now. With no state either, no game has begun."""

    live: State | None = None
    replay: Replay | None = None
    step: int = 0

    @cached_property
    def state(self) -> State | None:
        return self.replay.state_after(self.step) if self.replay else self.live


def jpeg_response(content: bytes) -> Response:
    return Response(content, 200 if content else 204, media_type="image/jpeg")


def _devices(match: Match) -> Json:
    eyes, dice, film = match.eyes, match.dice, match.film
    return {
        "camera": {
            "ok": not eyes.problem,
            "text": eyes.problem or ("Hands at work" if eyes.hands else "Table in view"),
        },
        "dice": {"ok": not (dice and dice.problem), "text": dice.status if dice else "Dice on screen, or typed"},
        "film": film and {"paused": film.paused, "over": film.over},
        "problem": match.game.problem,
    }


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def watching_routes(night: Night, only: Replay | None = None, extras: Callable[[], Json] = dict) -> APIRouter:
    """`only` is shown when no game is named or being played."""
    router, shown = APIRouter(), dict[Side | None, tuple[State, Json]]()

    def moment(viewer: Asking, game: str = "", step: Annotated[int | None, Query(ge=1)] = None) -> Moment:
        if game not in ("", LIVE):
            host_only(viewer)
        if not (replay := night.replay(game) if game else None if night.match else only):
            return Moment(match.game.state if (match := night.match) else None)
        if game == LIVE:
            replay.catch_up()
        step = min(step or len(replay.times), len(replay.times))
        return Moment(replay=replay, step=step)

    def begun(now: Moment = Depends(moment)) -> State:
        if not now.state:
            raise BadInputError("No game has begun.")
        return now.state

    def recorded(now: Moment = Depends(moment)) -> Replay:
        return now.replay or night.replay(LIVE)

    @router.get("/state")
    def state(viewer: Asking, now: Moment = Depends(moment), have: str = "") -> Response:
        """Leaves out the game itself if the page has that version of it."""
        about: Json = {"viewer": asdict(viewer)}
        if now.state and now.replay:
            place = {
                "step": now.step,
                "steps": len(now.replay.times),
                "seconds": now.replay.times[now.step - 1] - now.replay.times[0],
            }
            return JSONResponse(view(now.state, viewer.side) | about | {"replay": place})
        if not (now.state and (match := night.match)):
            return JSONResponse(about | {"preparing": True, "models": [], "rulings": []})
        if not (last := shown.get(viewer.side)) or last[0] is not now.state:
            shown[viewer.side] = last = (now.state, view(now.state, viewer.side) | {"version": secrets.token_hex(6)})
        game = {"version": have} if have == last[1]["version"] else last[1]
        return JSONResponse(game | about | _devices(match) | extras())

    @router.get("/picture")
    def picture(now: Moment = Depends(moment)) -> Response:
        if not now.replay:
            return jpeg_response(match.eyes.picture() if (match := night.match) else b"")
        stored = now.replay.picture_after(now.step)
        return jpeg_response(b"" if stored is None else as_jpeg(stored))

    @router.get("/ground/{model}")
    def ground(model: int, state: State = Depends(begun)) -> list[list[list[float]]]:
        return rings_of(ground_to_move_to(state, model))

    @router.get("/odds")
    def landing_odds(state: State = Depends(begun)) -> str | None:
        """Apart from the state, since they can take a second."""
        return odds(state)

    @router.get("/measure")
    def distance(
        x0: Millimetres, y0: Millimetres, x1: Millimetres, y1: Millimetres, state: State = Depends(begun)
    ) -> Json:
        return asdict(measure(state, (x0, y0), (x1, y1)))

    @router.get("/ranges/{unit}")
    def range_rings(unit: int, state: State = Depends(begun)) -> Json:
        found = ranges(state, unit)
        return {
            "rings": [{"name": name, "rings": rings_of(ring)} for name, ring in found.rings],
            "engagement": rings_of(found.engagement),
            "coherency": found.coherency and vars(found.coherency),
        }

    @router.get("/timeline")
    def timeline(replay: Replay = Depends(recorded)) -> Response:
        return JSONResponse([vars(mark) for mark in replay.marks])

    @router.get("/report")
    def report(replay: Replay = Depends(recorded)) -> Response:
        replay.catch_up()
        return Response(battle_report(replay), headers=_attachment("battle-report.html"), media_type="text/html")

    @router.get("/events")
    def events(replay: Replay = Depends(recorded)) -> Response:
        if (match := night.match) and replay.file is match.game.file:
            raise BadInputError("The events hold hidden Orders, so put the game away first.")
        return Response(
            "".join(event_lines(replay.file)), headers=_attachment("events.jsonl"), media_type="application/jsonl"
        )

    return router
