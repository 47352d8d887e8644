"""What the set-up page is told of the table that is being prepared."""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from functools import partial
from typing import NotRequired

import numpy as np
import shapely
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from calibration.files import as_jpeg, narrowed
from calibration.table import Calibration, table_corners
from hardware.cameras.devices import get_permission, names_a_device, plugged_in
from hardware.cameras.usb import preview
from hardware.dice import ports
from hardware.dice.ports import Port
from referee.rules.core.house import HouseRules
from referee.rules.systems.catalogue import SYSTEMS, USUAL, rule_name
from referee.session.game_night import GameNight
from referee.session.remembered.memory import Choices, chosen_port, data_folder
from referee.session.remembered.terrain import is_correction
from referee.session.setup import previous_table
from referee.session.setup.preparation import Preparation
from referee.session.setup.sheet_capture import SheetCapture
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point
from vision.advice import Advice

THUMBNAIL_PX = 400
Pixels = Sequence[Sequence[float]]


class Accuracy(TypedDict):
    size: Point
    usual: float
    worst: float
    corners: Pixels


class Waved(TypedDict):
    advice: str
    cards: Pixels
    sheets: list[Pixels]
    result: Accuracy | None


class CameraStatus(TypedDict, total=False):
    size: tuple[int, int]
    advice: list[Advice]
    problem: str


class CameraOffer(TypedDict):
    source: str | None
    name: str
    jpeg: NotRequired[str]
    problem: NotRequired[str]


class TerrainFound(TypedDict):
    pieces: int | None
    known: int
    hidden: Sequence[Pixels]  # the ground where the camera cannot see a model
    hidden_share: float


class Chosen(TypedDict):
    rules: str
    leeway: str
    bases: list[str]


class SerialPort(TypedDict):
    name: str
    about: str


class Progress(TypedDict):
    playing: bool
    source: str | None
    usb: bool
    camera: CameraStatus | None
    calibration: Accuracy | None
    waving: Waved | None
    empty: bool
    previous: bool
    terrain: TerrainFound | None
    corrections: int
    as_before: bool
    choices: Chosen
    knows_the_game: bool  # or else the rule set among the choices is only a default
    house_rules: bool
    off: list[str]  # the names of the rules that they switch off
    systems: dict[str, str]
    dice: Port | None
    ports: list[SerialPort]


def small_jpeg(picture: Array, width: int) -> bytes:
    return as_jpeg(narrowed(picture, width), 80)


def _accuracy(calibration: Calibration) -> Accuracy:
    return {
        "size": calibration.size_mm,
        "usual": float(np.median(calibration.error_mm)),
        "worst": float(np.max(calibration.error_mm)),
        "corners": calibration.camera.to_pixels(table_corners(calibration.size_mm)).tolist(),
    }


def _waved(waving: SheetCapture) -> Waved:
    views = (shot.sheet.corners_px for shot in waving.sheets if shot.sheet)
    return {
        "advice": waving.advice,
        "cards": [at.tolist() for at in waving.cards.cards.values()] if waving.cards else [],
        "sheets": [shapely.get_coordinates(shapely.MultiPoint(view).convex_hull).tolist() for view in views],
        "result": _accuracy(waving.report.calibration) if waving.report else None,
    }


def _camera(table: Preparation) -> CameraStatus:
    try:
        height, width = table.frame().shape[:2]
        return {"size": (width, height), "advice": table.advice()}
    except BadInputError as error:
        return {"problem": str(error)}


def _terrain(table: Preparation) -> TerrainFound:
    return {
        "pieces": table.pieces,
        "known": len(table.notes),
        "hidden": [patch.tolist() for patch in table.hidden.patches_px],
        "hidden_share": table.hidden.share,
    }


def _has_chosen_before(choices: Choices) -> bool:
    return choices.rules != USUAL or bool(choices.games) or any(data_folder().glob("game-*.game"))


def progress(night: GameNight, with_camera: bool) -> Progress:
    with night.held() as table:
        choices = Choices.recalled()
        house = night.house or choices.house
        return {
            "playing": bool(night.match),
            "source": table.source,
            "usb": bool(table.source and names_a_device(table.source)),
            "camera": _camera(table) if with_camera and table.source and not night.match else None,
            "calibration": _accuracy(table.calibration) if table.calibration else None,
            "waving": _waved(table.waving) if table.waving else None,
            "empty": table.empty is not None,
            "previous": previous_table.exists(),
            "terrain": _terrain(table) if table.has_looked_for_terrain else None,
            "corrections": sum(map(is_correction, choices.layout)),
            "as_before": table.is_as_before,
            "choices": {
                "rules": night.rules or choices.rules,
                "leeway": choices.leeway,
                "bases": [str(base) for base in night.bases or choices.bases],
            },
            "knows_the_game": bool(night.rules) or _has_chosen_before(choices),
            "house_rules": house != HouseRules(),
            "off": [rule_name(rule) for rule in house.core.off],
            "systems": {key: system.name for key, system in SYSTEMS.items()},
            "dice": chosen_port(None, False),
            "ports": [{"name": name, "about": about} for name, about, _ in ports.listed()],
        }


def _offered(source: str | None, name: str, picture: Callable[[], Array]) -> CameraOffer:
    """A camera that gives no picture is listed all the same, with the reason."""
    try:
        jpeg = small_jpeg(picture(), THUMBNAIL_PX)
    except BadInputError as error:
        return {"source": source, "name": name, "problem": str(error)}
    return {"source": source, "name": name, "jpeg": base64.b64encode(jpeg).decode()}


def cameras(table: Preparation) -> list[CameraOffer]:
    chosen, offers = table.camera, []
    for device in plugged_in():
        get_permission(device)  # without it no camera works, so the page says so once
        in_use = chosen and chosen.is_on(device)
        offers.append(_offered(str(device.index), device.name, table.frame if in_use else partial(preview, device)))
    if chosen and not names_a_device(chosen.source):
        offers.append(_offered(chosen.source, "This camera", table.frame))
    return offers
