"""What any viewer can ask of a game: the one being played, or a recorded one at any step."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from calibration.files import as_jpeg
from referee.dashboard import messages
from referee.dashboard.access import Asking, host_only, players_only
from referee.dashboard.disputes import dispute
from referee.dashboard.likely_actions import likely_actions
from referee.dashboard.prospects import prospects
from referee.dashboard.pushing import Broadcast
from referee.dashboard.snapshots import Extras, News, seat_of
from referee.dashboard.view import served_view, throws
from referee.dashboard.view.rulings import reason
from referee.dashboard.view.table import rings_of
from referee.dashboard.view.turn import clock_view
from referee.game.queries import sight
from referee.game.queries.guidance import ground_to_move_to, odds
from referee.game.queries.measures import measure, ranges
from referee.game.state import State
from referee.record.event_lines import event_lines
from referee.record.excerpts import excerpt
from referee.record.replay import Replay
from referee.record.report import battle_report
from referee.record.timeline import Mark
from referee.rules.core.units import SIDES
from referee.session.game_night import LIVE, GameNight
from tabletop.errors import BadInputError
from tabletop.typed import Millimetres

# A report is one file, with its styles and pictures inside it, and no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@dataclass(frozen=True)
class Moment:
    """A game at one moment. With no replay it is the present, and with no state either, no game has begun."""

    live: State | None = None
    replay: Replay | None = None
    step: int = 0

    @cached_property
    def state(self) -> State | None:
        return self.replay.state_after(self.step) if self.replay else self.live


def jpeg_response(content: bytes) -> Response:
    return Response(content, 200 if content else 204, media_type="image/jpeg")


def _attachment(replay: Replay, ending: str) -> dict[str, str]:
    """A download is named for its game, so that it does not replace another."""
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(replay.file.path.stem + ending, safe='')}"}


def watching_routes(night: GameNight, only: Replay | None = None, extras: Extras = dict) -> APIRouter:
    """`only` is shown when no game is named or being played."""
    router, news = APIRouter(), News(night, extras)
    broadcast = Broadcast(news)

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
        if not (now.state and now.replay):
            return JSONResponse(news.told_to(viewer, have))
        times = now.replay.times
        place: messages.Position = {
            "step": now.step,
            "steps": len(times),
            "seconds": times[now.step - 1] - times[0],
            "cameras": now.replay.file.cameras,
        }
        beside = {"viewer": seat_of(viewer), "replay": place, "clock": clock_view(now.state, times[now.step - 1])}
        return JSONResponse({**served_view(now.state, viewer.side), **beside})

    @router.get("/news", response_class=EventSourceResponse)
    async def pushed(viewer: Asking, request: Request) -> AsyncIterator[ServerSentEvent]:
        """The state of the game being played, whenever it changes, and word of each new picture."""
        async with aclosing(broadcast.events(viewer, request.app.state.stopping)) as events:
            async for event in events:
                yield event

    @router.get("/picture")
    def picture(now: Moment = Depends(moment), camera: Annotated[int | None, Query(ge=0, le=99)] = None) -> Response:
        if not now.replay:
            return jpeg_response(broadcast.picture or news.picture())
        stored = now.replay.picture_after(now.step, now.replay.file.camera_at(now.step) if camera is None else camera)
        return jpeg_response(b"" if stored is None else as_jpeg(stored))

    @router.get("/throw/{number}")
    def throw_photo(number: int, now: Moment = Depends(moment), state: State = Depends(begun)) -> Response:
        if now.replay:
            return jpeg_response(throws.photo(now.replay.file, state, number, now.step))
        return jpeg_response(throws.photo(match.game.file, state, number, None) if (match := night.match) else b"")

    @router.get("/ground/{model}")
    def ground(model: int, state: State = Depends(begun)) -> messages.Rings:
        return rings_of(ground_to_move_to(state, model))

    @router.get("/odds")
    def landing_odds(state: State = Depends(begun)) -> str | None:
        """The odds are sent apart from the state, since they can take a second."""
        return odds(state)

    @router.get("/measure")
    def distance(
        x0: Millimetres, y0: Millimetres, x1: Millimetres, y1: Millimetres, state: State = Depends(begun)
    ) -> messages.Distance:
        found = measure(state, (x0, y0), (x1, y1))
        return {"length": found.length, "error": found.error, "line": found.line, "to": found.to}

    @router.get("/ranges/{unit}")
    def range_rings(unit: int, state: State = Depends(begun)) -> messages.Ranges:
        found = ranges(state, unit)
        return {
            "rings": [{"name": name, "rings": rings_of(ring)} for name, ring in found.rings],
            "engagement": rings_of(found.engagement),
            "coherency": reason(found.coherency) if found.coherency else None,
        }

    @router.get("/prospects/{unit}")
    def charges_and_threats(unit: int, state: State = Depends(begun)) -> messages.Prospects:
        return prospects(state, unit)

    @router.get("/sight")
    def who_sees(unit: int, target: int, state: State = Depends(begun)) -> sight.Sighting:
        return sight.between(state, unit, target)

    @router.get("/shade")
    def shade(
        side: Annotated[int, Query(ge=0, le=1)], what: str, unit: int | None = None, state: State = Depends(begun)
    ) -> messages.Rings:
        return rings_of(sight.shade(state, SIDES[side], what, unit))

    @router.get("/likely/{unit}")
    def likely(unit: int, state: State = Depends(begun)) -> list[str]:
        return likely_actions(state, unit)

    @router.get("/timeline")
    def timeline(replay: Replay = Depends(recorded)) -> list[Mark]:
        return replay.marks

    @router.get("/move/{call}")
    def move(call: int, replay: Replay = Depends(recorded)) -> Response:
        return JSONResponse(dispute(replay, call))

    @router.get("/report")
    def report(replay: Replay = Depends(recorded), show: bool = False) -> Response:
        replay.catch_up()
        headers = {"Content-Security-Policy": _REPORT_POLICY} if show else _attachment(replay, "-report.html")
        return Response(battle_report(replay), headers=headers, media_type="text/html")

    @router.get("/faults")
    def faults(replay: Replay = Depends(recorded)) -> list[Mark]:
        """Every fault of the game, including those that were later corrected."""
        return replay.faults

    @router.get("/wrong/{call}", dependencies=[Depends(players_only)])
    def wrong_ruling(call: int, replay: Replay = Depends(recorded)) -> Response:

        replay.catch_up()
        headers = _attachment(replay, f"-{call}-wrong.game")
        return Response(excerpt(replay, call), headers=headers, media_type="application/vnd.sqlite3")

    def put_away(replay: Replay = Depends(recorded)) -> Replay:
        if (match := night.match) and replay.file is match.game.file:
            raise BadInputError("The record holds hidden Orders, so close the game first.")
        return replay

    @router.get("/events")
    def events(replay: Replay = Depends(put_away)) -> Response:
        lines = "".join(event_lines(replay))
        return Response(lines, headers=_attachment(replay, "-events.jsonl"), media_type="application/jsonl")

    @router.get("/file", dependencies=[Depends(host_only)])
    def game_file(replay: Replay = Depends(put_away)) -> Response:
        return FileResponse(
            replay.file.path, headers=_attachment(replay, ".game"), media_type="application/vnd.sqlite3"
        )

    return router
