"""Setting a table up, and the list of past games. These are for the host alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, NotRequired

import numpy as np
from fastapi import APIRouter, Body, Depends, Response
from pydantic import Field
from typing_extensions import TypedDict

from calibration.files import as_jpeg
from calibration.mat import without_the_room
from calibration.table import parse_camera_height, parse_table_size
from calibration.targets import targets_pdf
from referee.dashboard.access import host_only
from referee.dashboard.progress import THUMBNAIL_PX, CameraOffer, Progress, cameras, progress, small_jpeg
from referee.dashboard.watching import jpeg_response
from referee.game.message import Message
from referee.record.report import local_date
from referee.record.summary import Summary
from referee.rules.systems.catalogue import SYSTEMS
from referee.session.game_night import GameNight
from referee.session.remembered.memory import chosen_port
from referee.session.setup.bystanders import InTheWayError
from referee.session.setup.calibrating import DoubtError
from referee.session.setup.opening import Opening, open_game
from referee.session.setup.preparation import Preparation
from referee.session.setup.previews import WIDTH_PX
from referee.session.setup.table import KEPT_MM
from tabletop.errors import BadInputError
from tabletop.shapes import Point
from tabletop.typed import parse_length_near

Pixel = Annotated[float, Field(ge=-20_000, le=20_000)]
Side = Annotated[int, Field(ge=1, le=20_000)]
Taken = Literal["sheet", "nothing", "empty", "terrain", "crowded", "previous"]


class Choice(Message):
    source: Annotated[str, Field(min_length=1, max_length=500)]
    beside_the_others: bool = False


class OfCamera(Message):
    camera: int | None = None  # its key; or else the first


class PictureSize(OfCamera):
    size_px: tuple[Side, Side]


class Measures(OfCamera):
    size: str
    height: str = ""

    @property
    def parsed(self) -> tuple[Point, float | None]:
        return parse_table_size(self.size), parse_camera_height(self.height) if self.height.strip() else None


class MatSize(Measures):
    is_bare: bool = True


class Corners(Measures):
    corners: Annotated[list[tuple[Pixel, Pixel]], Field(min_length=4, max_length=4)]


class Check(OfCamera):
    ends: tuple[tuple[Pixel, Pixel], tuple[Pixel, Pixel]]
    length: str


class Doubted(TypedDict, total=False):
    doubt: str
    is_in_the_way: bool  # someone is, so the step may simply be tried again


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
    except InTheWayError as doubt:
        return {"doubt": str(doubt), "is_in_the_way": True}
    return {}


def preparing_routes(night: GameNight) -> APIRouter:
    router = APIRouter(prefix="/setup", dependencies=[Depends(host_only)])

    @contextmanager
    def changing() -> Iterator[Preparation]:
        """Lets one step be taken at a time, and clears what the last long step had to say."""
        night.preparation.tasks.check_idle()
        with night.between_games() as table:
            table.tasks.check_idle()
            table.tasks.stop()
            table.cameras.notice_arrivals()
            yield table

    @router.get("")
    def tell(camera: bool = False) -> Progress:
        """The cameras are opened only for a page that shows them."""
        if camera:
            night.previewer.keep_looking()
        return progress(night)

    @router.get("/cameras")
    def offer_cameras() -> list[CameraOffer]:
        with night.between_games() as table:
            return cameras(table)

    @router.post("/camera", status_code=204)
    def choose_camera(chosen: Choice) -> None:
        with changing() as table:
            table.cameras.choose(chosen.source, chosen.beside_the_others)

    @router.post("/remove", status_code=204)
    def remove_camera(given: OfCamera) -> None:
        with changing() as table:
            table.calibrating.stop_sheet()
            table.cameras.remove(table.cameras.with_key(given.camera))

    @router.post("/modes")
    def modes(given: OfCamera) -> list[ModeOffer]:
        with changing() as table:
            found = table.cameras.with_key(given.camera).modes()
        return [{"size_px": mode.size_px, "text": str(replace(mode, format=""))} for mode in found]

    @router.post("/mode", status_code=204)
    def choose_mode(given: PictureSize) -> None:
        with changing() as table:
            table.cameras.choose_size(table.cameras.with_key(given.camera), given.size_px)

    @router.get("/picture")
    def picture(camera: int | None = None, whole: bool = False) -> Response:
        """A picture of the table alone. It is `whole` at the camera's own size."""
        preview = night.previewer.of(night.preparation.cameras.with_key(camera))
        return jpeg_response(as_jpeg(preview.table, 92) if whole and preview.table is not None else preview.jpeg)

    @router.get("/room")
    def room(camera: int | None = None, whole: bool = False) -> Response:
        """The picture with nothing blacked out, for tapping the corners or showing the sheet."""
        with night.between_games() as table:
            frame = table.cameras.with_key(camera).frame()
        return jpeg_response(as_jpeg(frame, 92) if whole else small_jpeg(frame, WIDTH_PX))

    @router.get("/targets.pdf")
    def targets() -> Response:
        return Response(targets_pdf(), media_type="application/pdf")

    @router.post("/mat", status_code=204)
    def find_mat(given: MatSize, sure: bool = False) -> None:
        with changing() as table:
            table.find_mat(*given.parsed, given.is_bare, sure)

    @router.post("/sheet", status_code=204)
    def show_sheet(given: Measures) -> None:
        with changing() as table:
            table.calibrating.show_sheet(table.cameras.with_key(given.camera), *given.parsed)

    @router.post("/corners")
    def corners(tapped: Corners, sure: bool = False) -> Doubted:
        with changing() as table:
            camera, corners_px = table.cameras.with_key(tapped.camera), np.array(tapped.corners)
            return _unless_doubted(lambda: table.calibrating.tap_corners(camera, corners_px, *tapped.parsed, sure))

    @router.post("/measures")
    def measures(given: Measures) -> AsRead:
        size, height = given.parsed
        return {"size": size, "height": height}

    @router.get("/empty")
    def empty() -> Response:
        for camera in night.preparation.cameras:
            if (calibration := camera.calibration) and (photo := camera.empty) is not None:
                mat = without_the_room(photo, calibration.camera, calibration.size_mm, KEPT_MM)
                return jpeg_response(small_jpeg(mat, THUMBNAIL_PX))
        raise BadInputError("No picture of the empty mat is stored.")

    @router.get("/plan")
    def plan() -> Response:
        survey = night.preparation.terrain.survey
        return jpeg_response(as_jpeg(survey.picture, 90) if survey else b"")

    @router.post("/walk", status_code=204)
    def walk_again() -> None:
        with changing() as table:
            table.surveying.offer_walk(again=True)

    @router.post("/stop", status_code=204)
    def stop() -> None:
        night.preparation.tasks.stop()

    @router.post("/check")
    def check(given: Check) -> Checked:
        with changing() as table:
            measured, error = table.calibrating.measure(table.cameras.with_key(given.camera), np.array(given.ends))
        known, unit = parse_length_near(given.length, measured)
        as_read = f"{given.length.strip()} {unit}" if unit not in (None, "mm") else None
        agrees = abs(measured - known) <= error
        return {"measured": measured, "error": error, "known": known, "as_read": as_read, "agrees": agrees}

    @router.post("/take/{what}")
    def take(what: Taken, sure: bool = False) -> Doubted:
        with changing() as table:
            steps: dict[str, Callable[[], None]] = {
                "sheet": partial(table.calibrating.keep_sheet, sure),
                "nothing": table.calibrating.stop_sheet,
                "empty": partial(table.take_empty, sure),
                "terrain": partial(table.surveying.skip_walk, sure),
                "crowded": table.terrain.look_among_models,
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
