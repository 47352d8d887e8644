"""Setting a table up, and the list of past games. These show the whole room, so they are for the host alone."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
import shapely
from fastapi import APIRouter, Body, Depends, Response
from pydantic import Field

from calibration.errors import BadInputError
from calibration.files import as_jpeg, narrowed
from calibration.shapes import Array, Point, parse_length
from calibration.table import Calibration, parse_camera_height, parse_table_size, table_corners
from calibration.targets import targets_pdf
from hardware.cameras.devices import get_permission, names_a_device, plugged_in
from hardware.cameras.usb import preview
from hardware.dice import ports
from referee.dashboard.access import host_only
from referee.dashboard.view import Json
from referee.dashboard.watching import jpeg_response
from referee.game.commands import Command, JumpTo, Message, SetLeeway, SetRules
from referee.game.state import Leeway
from referee.live import previous_table
from referee.live.kept_terrain import is_correction
from referee.live.memory import Bases, Choices, chosen_port, remember
from referee.live.night import Night
from referee.live.preparation import DoubtError, Preparation
from referee.live.waving import Waving
from referee.record.exports import local_date
from referee.record.game_file import Summary
from referee.rules.house import HouseRules
from referee.rules.systems import SYSTEMS, RuleSet

_PREVIEW_PX = 1280
_THUMBNAIL_PX = 400
Pixel = Annotated[float, Field(ge=-20_000, le=20_000)]
Side = Annotated[int, Field(ge=1, le=20_000)]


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


class Start(Message):
    rules: RuleSet
    leeway: Leeway
    bases: Bases
    dice: str | None = None  # as last time
    plain: bool = False
    house_rules: bool = True
    only_measure: bool = False
    corrections: bool | None = None  # of the terrain, from the last game; or only if it stands as it did


def _small(picture: Array, width: int) -> bytes:
    return as_jpeg(narrowed(picture, width), 80)


def _accuracy(calibration: Calibration) -> Json:
    errors = calibration.error_mm
    corners = calibration.camera.to_pixels(table_corners(calibration.size_mm)).tolist()
    return {
        "size": calibration.size_mm,
        "usual": float(np.median(errors)),
        "worst": float(np.max(errors)),
        "corners": corners,
    }


def _waved(waving: Waving) -> Json:
    views = (shot.sheet.corners_px for shot in waving.sheets if shot.sheet)
    return {
        "advice": waving.advice,
        "cards": [at.tolist() for at in waving.cards.cards.values()] if waving.cards else [],
        "sheets": [shapely.get_coordinates(shapely.MultiPoint(view).convex_hull).tolist() for view in views],
        "result": waving.report and _accuracy(waving.report.calibration),
    }


def _camera(table: Preparation) -> Json:
    try:
        return {"size": table.frame().shape[1::-1], "advice": [asdict(each) for each in table.advice()]}
    except BadInputError as error:
        return {"problem": str(error)}


def _offered(source: str | None, name: str, picture: Callable[[], Array]) -> Json:
    """A camera that gives no picture is listed all the same, with the reason."""
    try:
        return {"source": source, "name": name, "jpeg": base64.b64encode(_small(picture(), _THUMBNAIL_PX)).decode()}
    except BadInputError as error:
        return {"source": source, "name": name, "problem": str(error)}


def _cameras(table: Preparation) -> list[Json]:
    chosen, offers = table.camera, []
    for device in plugged_in():
        get_permission(device)  # without it no camera works, so the page says so once
        in_use = chosen and chosen.is_on(device)
        offers.append(_offered(str(device.index), device.name, table.frame if in_use else partial(preview, device)))
    if chosen and not names_a_device(chosen.source):
        offers.append(_offered(chosen.source, "This camera", table.frame))
    return offers


def _unless_doubted(step: Callable[[], None]) -> Json:
    """The page asks the players, and sends it again if they are sure."""
    try:
        step()
    except DoubtError as doubt:
        return {"doubt": str(doubt)}
    return {}


def preparing_routes(night: Night) -> APIRouter:
    router, table = APIRouter(prefix="/setup", dependencies=[Depends(host_only)]), night.preparation

    @contextmanager
    def idle() -> Iterator[None]:
        with night.lock:
            if night.match:
                raise BadInputError("A game is being played. Put it away first.")
            yield

    @router.get("")
    def progress(camera: bool = False) -> Json:
        with night.lock:
            choices, dice = Choices.recalled(), chosen_port(None, False)
            return {
                "playing": bool(night.match),
                "source": table.source,
                "usb": bool(table.source and names_a_device(table.source)),
                "camera": _camera(table) if camera and table.source and not night.match else None,
                "calibration": table.calibration and _accuracy(table.calibration),
                "waving": table.waving and _waved(table.waving),
                "empty": table.empty is not None,
                "previous": previous_table.exists(),
                "terrain": {"pieces": table.pieces, "known": len(table.notes)}
                if table.has_looked_for_terrain
                else None,
                "corrections": sum(map(is_correction, choices.layout)),
                "as_before": table.is_as_before,
                "choices": choices.model_dump(mode="json", include={"rules", "leeway", "bases"}) | night.given,
                "house_rules": (night.house or choices.house) != HouseRules(),
                "off": (night.house or choices.house).core.off,
                "systems": {key: system.name for key, system in SYSTEMS.items()},
                "dice": dice and asdict(dice),
                "ports": [{"name": name, "about": about} for name, about, _ in ports.listed()],
            }

    @router.get("/cameras")
    def cameras() -> list[Json]:
        with idle():
            return _cameras(table)

    @router.post("/camera", status_code=204)
    def choose_camera(source: Annotated[str, Body(embed=True, min_length=1, max_length=500)]) -> None:
        with idle():
            table.choose_camera(source)

    @router.post("/modes")
    def modes() -> list[Json]:
        with idle():
            return [{"size_px": mode.size_px, "text": str(mode)} for mode in table.modes()]

    @router.post("/mode", status_code=204)
    def choose_mode(size_px: Annotated[tuple[Side, Side], Body(embed=True)]) -> None:
        with idle():
            table.choose_size(size_px)

    @router.get("/picture")
    def picture(whole: bool = False) -> Response:
        with idle():
            frame = table.frame()
        return jpeg_response(as_jpeg(frame, 92) if whole else _small(frame, _PREVIEW_PX))

    @router.get("/targets.pdf")
    def targets() -> Response:
        return Response(targets_pdf(), media_type="application/pdf")

    @router.post("/wave", status_code=204)
    def wave(measures: Measures) -> None:
        with idle():
            table.wave(*measures.parsed)

    @router.post("/corners")
    def corners(tapped: Corners, sure: bool = False) -> Json:
        with idle():
            return _unless_doubted(lambda: table.tap_corners(np.array(tapped.corners), *tapped.parsed, sure))

    @router.post("/measures")
    def measures(given: Measures) -> Json:
        size, height = given.parsed
        return {"size": size, "height": height}

    @router.get("/empty")
    def empty() -> Response:
        with idle():
            if table.empty is None:
                raise BadInputError("No picture of the empty mat is stored.")
            return jpeg_response(_small(table.empty, _THUMBNAIL_PX))

    @router.post("/check")
    def check(given: Check) -> Json:
        with idle():
            (measured, error), known = table.measure(np.array(given.ends)), parse_length(given.length, "in")
        return {"measured": measured, "error": error, "known": known, "agrees": abs(measured - known) <= error}

    @router.post("/take/{what}")
    def take(what: Literal["waved", "nothing", "empty", "terrain", "crowded", "previous"], sure: bool = False) -> Json:
        steps: dict[str, Callable[[], None]] = {
            "waved": partial(table.keep_waved, sure),
            "nothing": table.stop_waving,
            "empty": partial(table.take_empty, sure),
            "terrain": table.take_terrain,
            "crowded": table.skip_terrain,
            "previous": table.go_back,
        }
        with idle():
            return _unless_doubted(steps[what])

    @router.post("/start", status_code=204)
    def start(chosen: Start) -> None:
        with idle():
            house = (night.house or Choices.recalled().house) if chosen.house_rules else HouseRules()
            opening: list[Command] = [SetRules(rules=chosen.rules, house=house), SetLeeway(leeway=chosen.leeway)]
            opening += [JumpTo(round=1, phase="movement")] * chosen.only_measure
            if not table.has_looked_for_terrain:
                table.skip_terrain()
            table.restoring = table.is_as_before if chosen.corrections is None else chosen.corrections
            setup = table.setup(chosen.bases)
            night.begin(
                replace(setup, notes=night.notes or setup.notes), chosen_port(chosen.dice, chosen.plain), opening
            )
            remember(bases=chosen.bases)

    @router.post("/resume", status_code=204)
    def resume(game: Annotated[str, Body(embed=True)]) -> None:
        with idle():
            night.resume(game, chosen_port(None, False))

    @router.post("/put-away", status_code=204)
    def put_away() -> None:
        with night.lock:
            night.put_away()

    @router.get("/games")
    def games() -> list[Json]:
        def told(summary: Summary | str) -> Json:
            if isinstance(summary, str):
                return {"problem": summary}
            return {"date": local_date(summary.began), "game": SYSTEMS[summary.rules].name, "round": summary.round}

        with night.lock:
            return [{"key": key, "path": str(path), **told(summary)} for key, path, summary in night.games()]

    return router
