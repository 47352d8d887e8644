"""Setting a table up, and the list of past games. These show the whole room, so they are for the host alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, NotRequired

import numpy as np
from fastapi import APIRouter, Body, Depends, Response
from pydantic import Field
from typing_extensions import TypedDict

from calibration.files import as_jpeg
from calibration.table import parse_camera_height, parse_table_size
from calibration.targets import targets_pdf
from referee.dashboard.access import host_only
from referee.dashboard.progress import THUMBNAIL_PX, CameraOffer, Progress, cameras, progress, small_jpeg
from referee.dashboard.watching import jpeg_response
from referee.game.message import Message
from referee.record.exports import local_date
from referee.record.game_file import Summary
from referee.rules.systems.catalogue import SYSTEMS
from referee.session.game_night import GameNight
from referee.session.remembered.memory import chosen_port
from referee.session.setup.opening import Opening, open_game
from referee.session.setup.preparation import DoubtError
from tabletop.errors import BadInputError
from tabletop.shapes import Point
from tabletop.typed import parse_length_near

_PREVIEW_PX = 1280
Pixel = Annotated[float, Field(ge=-20_000, le=20_000)]
Side = Annotated[int, Field(ge=1, le=20_000)]
Taken = Literal["waved", "nothing", "empty", "terrain", "crowded", "previous"]


class Measures(Message):
    size: str
    height: str = ""

    @property
    def parsed(self) -> tuple[Point, float | None]:
        return parse_table_size(self.size), parse_camera_height(self.height) if self.height.strip() else None


class Corners(Measures):
    corners: Annotated[list[tuple[Pixel, Pixel]], Field(min_length=4, max_length=4)]


class Check(Message):
    ends: tuple[tuple[Pixel, Pixel], tuple[Pixel, Pixel]]
    length: str


class Doubted(TypedDict, total=False):
    doubt: str


class ModeOffer(TypedDict):
    size_px: tuple[int, int]
    text: str


class AsRead(TypedDict):
    size: Point
    height: float | None


class Checked(TypedDict):
    measured: float
    error: float
    known: float
    as_read: str | None  # with the unit that was assumed, unless that was millimetres
    agrees: bool


class PastGame(TypedDict):
    key: str
    problem: NotRequired[str]
    date: NotRequired[str]
    game: NotRequired[str]
    round: NotRequired[int]
    is_over: NotRequired[bool]
    armies: NotRequired[tuple[str, str]]
    score: NotRequired[tuple[int, int]]


def _past_game(key: str, summary: Summary | str) -> PastGame:
    if isinstance(summary, str):
        return {"key": key, "problem": summary}
    date, game = local_date(summary.began), SYSTEMS[summary.rules].name
    return {
        "key": key,
        "date": date,
        "game": game,
        "round": summary.round,
        "is_over": summary.is_over,
        "armies": summary.armies,
        "score": summary.score,
    }


def _unless_doubted(step: Callable[[], None]) -> Doubted:
    """The page asks the players, and sends it again if they are sure."""
    try:
        step()
    except DoubtError as doubt:
        return {"doubt": str(doubt)}
    return {}


def preparing_routes(night: GameNight) -> APIRouter:
    router = APIRouter(prefix="/setup", dependencies=[Depends(host_only)])

    @router.get("")
    def tell(camera: bool = False) -> Progress:
        return progress(night, camera)

    @router.get("/cameras")
    def offer_cameras() -> list[CameraOffer]:
        with night.between_games() as table:
            return cameras(table)

    @router.post("/camera", status_code=204)
    def choose_camera(source: Annotated[str, Body(embed=True, min_length=1, max_length=500)]) -> None:
        with night.between_games() as table:
            table.choose_camera(source)

    @router.post("/modes")
    def modes() -> list[ModeOffer]:
        with night.between_games() as table:
            return [{"size_px": mode.size_px, "text": str(replace(mode, format=""))} for mode in table.modes()]

    @router.post("/mode", status_code=204)
    def choose_mode(size_px: Annotated[tuple[Side, Side], Body(embed=True)]) -> None:
        with night.between_games() as table:
            table.choose_size(size_px)

    @router.get("/picture")
    def picture(whole: bool = False) -> Response:
        with night.between_games() as table:
            frame = table.frame()
        return jpeg_response(as_jpeg(frame, 92) if whole else small_jpeg(frame, _PREVIEW_PX))

    @router.get("/targets.pdf")
    def targets() -> Response:
        return Response(targets_pdf(), media_type="application/pdf")

    @router.post("/wave", status_code=204)
    def wave(measures: Measures) -> None:
        with night.between_games() as table:
            table.wave(*measures.parsed)

    @router.post("/corners")
    def corners(tapped: Corners, sure: bool = False) -> Doubted:
        with night.between_games() as table:
            return _unless_doubted(lambda: table.tap_corners(np.array(tapped.corners), *tapped.parsed, sure))

    @router.post("/measures")
    def measures(given: Measures) -> AsRead:
        size, height = given.parsed
        return {"size": size, "height": height}

    @router.get("/empty")
    def empty() -> Response:
        with night.between_games() as table:
            if table.empty is None:
                raise BadInputError("No picture of the empty mat is stored.")
            return jpeg_response(small_jpeg(table.empty, THUMBNAIL_PX))

    @router.post("/check")
    def check(given: Check) -> Checked:
        with night.between_games() as table:
            measured, error = table.measure(np.array(given.ends))
        known, unit = parse_length_near(given.length, measured)
        as_read = f"{given.length.strip()} {unit}" if unit not in (None, "mm") else None
        agrees = abs(measured - known) <= error
        return {"measured": measured, "error": error, "known": known, "as_read": as_read, "agrees": agrees}

    @router.post("/take/{what}")
    def take(what: Taken, sure: bool = False) -> Doubted:
        with night.between_games() as table:
            steps: dict[str, Callable[[], None]] = {
                "waved": partial(table.keep_waved, sure),
                "nothing": table.stop_waving,
                "empty": partial(table.take_empty, sure),
                "terrain": table.take_terrain,
                "crowded": table.skip_terrain,
                "previous": table.go_back,
            }
            return _unless_doubted(steps[what])

    @router.post("/start", status_code=204)
    def start(chosen: Opening) -> None:
        open_game(night, chosen)

    @router.post("/resume", status_code=204)
    def resume(game: Annotated[str, Body(embed=True)]) -> None:
        night.resume(game, chosen_port(None, False))

    @router.post("/put-away", status_code=204)
    def put_away() -> None:
        night.put_away()

    @router.get("/games")
    def games() -> list[PastGame]:
        return [_past_game(key, summary) for key, _, summary in night.games()]

    return router
