"""The lens alone: measured from photos of any board, or read from a file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import yaml
from pydantic import BaseModel, Field, ValidationError

from calibration.camera import Lens
from calibration.plain_files import first_fault, read_json, read_text
from tabletop.errors import BadInputError
from tabletop.shapes import Array

BoardFinder = Callable[[Array], tuple[Array, Array] | None]  # a grey photo to points on the board and in the photo
_MIN_VIEWS, _MIN_CORNERS = 4, 12
_MAX_FOCAL_DOUBT = 0.02
_MIN_TILT_DEGREES = 10
_SETTLED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.001)  # steps, or a shift in pixels


@dataclass(frozen=True)
class MeasuredLens:
    lens: Lens
    rms_px: float
    views: int


def _chessboard(columns: int, rows: int) -> BoardFinder:
    printed = np.pad(np.dstack(np.meshgrid(range(columns), range(rows))).reshape(-1, 2), ((0, 0), (0, 1)))

    def find(grey: Array) -> tuple[Array, Array] | None:
        found, corners = cv2.findChessboardCorners(grey, (columns, rows))
        if not found:
            return None
        reach = max(2, int(np.linalg.norm(np.diff(corners.reshape(-1, 2), axis=0), axis=1).min() / 3))
        return printed, cv2.cornerSubPix(grey, corners, (reach, reach), (-1, -1), _SETTLED)

    return find


def _charuco(columns: int, rows: int, marker: float, dictionary: int) -> BoardFinder:
    boards = [cv2.aruco.CharucoBoard((columns, rows), 1, marker, cv2.aruco.getPredefinedDictionary(dictionary))]
    boards.append(cv2.aruco.CharucoBoard((columns, rows), 1, marker, boards[0].getDictionary()))
    boards[1].setLegacyPattern(True)

    def find(grey: Array) -> tuple[Array, Array] | None:
        for board in boards:
            corners, ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(grey)
            if ids is not None and len(ids) >= _MIN_CORNERS and not board.checkCharucoCornersCollinear(ids):
                return np.array(board.getChessboardCorners())[ids.ravel().astype(int)], corners
        return None

    return find


def parse_board(text: str) -> BoardFinder:
    words = "".join(text.upper().split())
    side = r"([3-9]|[1-9]\d)"
    if chess := re.fullmatch(rf"CHESS:{side}X{side}", words):
        return _chessboard(int(chess[1]), int(chess[2]))
    charuco = re.fullmatch(rf"CHARUCO:{side}X{side}:(0?\.[1-9]\d*):(?:DICT_)?(\w+)", words)
    if charuco and (dictionary := getattr(cv2.aruco, f"DICT_{charuco[4]}", None)) is not None:
        return _charuco(int(charuco[1]), int(charuco[2]), float(charuco[3]), dictionary)
    raise BadInputError(
        f"{text!r} is not a board. Write chess:9x6 (inner corners) "
        "or charuco:8x8:0.75:4X4_1000 (squares, marker over square, dictionary)."
    )


def measure_lens(photos: Iterable[Array], find_board: BoardFinder) -> MeasuredLens:
    sizes, views = set(), []
    for photo in photos:
        sizes.add((photo.shape[1], photo.shape[0]))
        if view := find_board(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY)):
            views.append([points.astype(np.float32) for points in view])
    if len(sizes) > 1:
        raise BadInputError("The photos differ in size. Take all with the same camera settings.")
    if len(views) < _MIN_VIEWS:
        raise BadInputError(f"The board was found in {len(views)} photos, and {_MIN_VIEWS} are needed. Check --board.")
    size_px, (printed, seen) = sizes.pop(), zip(*views, strict=True)
    rms, matrix, distortion, turns, _, doubts, _, _ = cv2.calibrateCameraExtended(
        printed, seen, size_px, np.eye(3), np.zeros(5), flags=cv2.CALIB_FIX_ASPECT_RATIO
    )
    facing = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    tilted = np.abs(facing @ facing.T).min() < np.cos(np.radians(_MIN_TILT_DEGREES))
    if not (tilted and doubts.ravel()[1] < _MAX_FOCAL_DOUBT * matrix[1, 1]):
        raise BadInputError("These views do not fix the focal length. Add some with the board tilted by 30 degrees.")
    return MeasuredLens(_lens(size_px, matrix.ravel().tolist(), distortion.ravel().tolist()), rms, len(views))


def _lens(size_px: tuple[int, int], matrix: list[float], distortion: list[float]) -> Lens:
    fx, _, cx, _, fy, cy, *_ = matrix
    return Lens(size_px=size_px, focal_px=(fx, fy), centre_px=(cx, cy), distortion=tuple(distortion))


class _Numbers(BaseModel):
    data: list[float]


class _Matrix(BaseModel):
    data: list[float] = Field(min_length=9, max_length=9)


class _YamlLens(BaseModel):
    image_width: int
    image_height: int
    camera_matrix: _Matrix
    distortion_coefficients: _Numbers
    distortion_model: str = Field("plumb_bob", pattern="^(plumb_bob|rational_polynomial)$")


def read_lens(path: Path) -> Lens:
    if path.suffix.lower() not in (".yml", ".yaml"):
        return read_json(path, Lens, "a lens file from `referee lens`")
    try:
        # OpenCV's first line is not valid YAML. The base loader builds only strings, whatever the tags say.
        given = _YamlLens.model_validate(yaml.load(read_text(path).replace("%YAML:", "#", 1), yaml.BaseLoader))
        size_px = (given.image_width, given.image_height)
        return _lens(size_px, given.camera_matrix.data, given.distortion_coefficients.data)
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInputError(f"{path} is not valid YAML. Export the lens again.") from error
    except ValidationError as error:
        raise BadInputError(f"{path} is not an OpenCV or ROS lens file. {first_fault(error)}") from error
