"""What the set-up page is told of the table that is being prepared."""

from __future__ import annotations

import base64
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NotRequired

import numpy as np
import shapely
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from calibration.files import as_jpeg, narrowed
from calibration.from_mat import HeightNeededError
from calibration.mat import blurred
from calibration.table import Calibration
from hardware.cameras.devices import get_permission, names_a_device, plugged_in
from hardware.cameras.usb import preview
from hardware.dice import ports
from hardware.dice.ports import Port
from referee.rules.core.house import HouseRules
from referee.rules.systems.catalogue import SYSTEMS, USUAL, rule_name
from referee.session.game_night import GameNight
from referee.session.remembered.memory import Choices, chosen_port, data_folder
from referee.session.remembered.pieces import has_pieces
from referee.session.remembered.table import has_previous
from referee.session.remembered.terrain import is_correction
from referee.session.setup.bystanders import InTheWayError
from referee.session.setup.calibrating import DoubtError, Sheet
from referee.session.setup.preparation import Preparation
from referee.session.setup.table_camera import TableCamera
from referee.session.setup.task import Task
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point
from vision.advice import Advice
from vision.terrain.survey.surveying import Survey

THUMBNAIL_PX = 400
Pixels = Sequence[Sequence[float]]


class Accuracy(TypedDict):
    size: Point
    usual: float
    worst: float


class SheetViews(TypedDict):
    camera: int
    advice: str
    cards: Pixels
    sheets: list[Pixels]
    result: Accuracy | None


class CameraView(TypedDict):
    key: int
    name: str
    kind: Literal["phone", "usb", "other"]
    size: tuple[int, int] | None  # once it has given a picture
    picture: float  # changes whenever its picture does
    problem: str | None
    refusal: str | None  # why the mat was not found in it
    is_being_placed: bool
    outline: Pixels | None  # of the mat
    calibration: Accuracy | None
    is_on_its_mat: bool
    hidden: Sequence[Pixels]  # the ground where no camera can see a model
    advice: list[Advice]


class Work(TypedDict):
    """The last long step."""

    doing: str
    share: float
    is_running: bool
    problem: str | None
    is_a_doubt: bool
    is_in_the_way: bool  # the problem is that someone is


class CameraOffer(TypedDict):
    source: str
    name: str
    jpeg: NotRequired[str]
    problem: NotRequired[str]


class Surveyed(TypedDict):
    picture: int  # changes whenever the plan does
    kinds: dict[str, int]
    recognised: int
    doubts: list[str]


class Walking(TypedDict):
    is_offered: bool
    phone: str | None  # that is being walked round now
    awaited: str | None  # the phone that has been, until it stands again
    is_kept_waiting: bool  # by someone who leans over the table
    made: int
    knows_pieces: bool  # from the walks of earlier games


class TerrainFound(TypedDict):
    pieces: int | None
    known: int
    hidden_share: float
    survey: Surveyed | None


class Chosen(TypedDict):
    rules: str
    leeway: str
    bases: list[str]


class SerialPort(TypedDict):
    name: str
    about: str


class Progress(TypedDict):
    playing: bool
    cameras: list[CameraView]
    mat: Point | None  # its size, as it was last calibrated
    needs_height: bool
    warnings: Sequence[str]
    work: Work | None
    sheet: SheetViews | None
    empty: bool
    previous: bool
    terrain: TerrainFound | None
    walk: Walking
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
    }


def _sheet_views(sheet: Sheet) -> SheetViews:
    capture = sheet.capture
    views = (shot.sheet.corners_px for shot in capture.sheets if shot.sheet)
    return {
        "camera": sheet.camera.key,
        "advice": capture.advice,
        "cards": [at.tolist() for at in capture.cards.cards.values()] if capture.cards else [],
        "sheets": [shapely.get_coordinates(shapely.MultiPoint(view).convex_hull).tolist() for view in views],
        "result": _accuracy(report.calibration) if (report := capture.report) else None,
    }


def _camera(night: GameNight, camera: TableCamera) -> CameraView:
    table, preview, calibration = night.preparation, night.previewer.of(camera), camera.calibration
    hidden = found.hidden.get(camera) if (found := table.terrain.found) else None
    sheet = table.calibrating.sheet  # no preview is renewed while it is shown
    return {
        "key": camera.key,
        "name": table.cameras.name_of(camera),
        "kind": "phone" if camera.phone else "usb" if names_a_device(camera.chosen.source) else "other",
        "size": preview.size_px,
        "picture": preview.drawn_at if preview.jpeg else 0,
        "problem": sheet.capture.camera_problem if sheet and sheet.camera is camera else preview.problem,
        "refusal": str(refusal) if (refusal := camera.refusal) else None,
        "is_being_placed": night.previewer.placing is camera or preview.calibration is not calibration,
        "outline": None if preview.outline_px is None else preview.outline_px.tolist(),
        "calibration": _accuracy(calibration) if calibration else None,
        "is_on_its_mat": preview.pose is not None and preview.calibration is calibration,
        "hidden": [patch.tolist() for patch in hidden.patches_px] if hidden else [],
        "advice": night.previewer.advice(camera),
    }


def _work(task: Task) -> Work:
    is_running, failure = task.is_running, task.failure  # in this order, or a failure could pass for success
    return {
        "doing": task.doing,
        "share": task.share,
        "is_running": is_running,
        "problem": str(failure) if failure else None,
        "is_a_doubt": isinstance(failure, DoubtError),
        "is_in_the_way": isinstance(failure, InTheWayError),
    }


def _surveyed(survey: Survey) -> Surveyed:
    kinds = dict(Counter(note.kind for note in survey.notes).most_common())
    return {
        "picture": hash(survey.notes) % 2**31,
        "kinds": kinds,
        "recognised": survey.recognised,
        "doubts": survey.doubts,
    }


def _terrain(table: Preparation) -> TerrainFound:
    found = table.terrain.found
    return {
        "pieces": found.pieces if found else None,
        "known": found.as_before if found else 0,
        "hidden_share": max(hidden.share for hidden in found.hidden.values()) if found else 0,
        "survey": _surveyed(survey) if (survey := table.terrain.survey) else None,
    }


def _walking(table: Preparation) -> Walking:
    walk, awaited = table.phones.walk, table.surveying.awaited
    return {
        "is_offered": table.phones.walks.is_wanted,
        "phone": walk.phone.name if walk and walk.phone.feed.is_open else None,
        "awaited": table.cameras.name_of(awaited) if awaited else None,
        "is_kept_waiting": table.surveying.is_kept_waiting,
        "made": table.surveying.walks,
        "knows_pieces": has_pieces(),
    }


def _has_chosen_before(choices: Choices) -> bool:
    return choices.rules != USUAL or bool(choices.games) or any(data_folder().glob("game-*.game"))


def progress(night: GameNight) -> Progress:
    """Says how far the set-up has got. It takes no lock, so that it can tell of a step that holds one."""
    table, choices = night.preparation, Choices.recalled()
    house, known = night.house or choices.house, table.cameras.known
    work = _work(task) if (task := table.tasks.last) else None  # first, so that all else is at least as new
    return {
        "playing": bool(night.match),
        "cameras": [_camera(night, camera) for camera in table.cameras],
        "mat": known[0].calibration.size_mm if known else None,
        "needs_height": any(isinstance(camera.refusal, HeightNeededError) for camera in table.cameras),
        "warnings": table.calibrating.warnings,
        "work": work,
        "sheet": _sheet_views(sheet) if (sheet := table.calibrating.sheet) else None,
        "empty": any(camera.empty is not None for camera in table.cameras.calibrated),
        "previous": has_previous(),
        "terrain": _terrain(table) if table.terrain.has_been_looked_at else None,
        "walk": _walking(table),
        "corrections": sum(map(is_correction, choices.layout)),
        "as_before": table.terrain.is_as_before,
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


def _offered(source: str, name: str, picture: Callable[[], Array]) -> CameraOffer:
    """A camera that gives no picture is listed all the same, with the reason. It may be facing the players."""
    try:
        jpeg = as_jpeg(blurred(picture(), THUMBNAIL_PX))
    except BadInputError as error:
        return {"source": source, "name": name, "problem": str(error)}
    return {"source": source, "name": name, "jpeg": base64.b64encode(jpeg).decode()}


def cameras(table: Preparation) -> list[CameraOffer]:
    offers = []
    for device in plugged_in():
        get_permission(device)  # without it no camera works, so the page says so once
        in_use = next((camera for camera in table.cameras.wired if camera.chosen.is_on(device)), None)
        offers.append(_offered(str(device.index), device.name, in_use.frame if in_use else partial(preview, device)))
    return offers
