"""Reads the files that users hand over, and says what is wrong with one."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import pillow_heif
from pydantic import TypeAdapter, ValidationError

from tabletop.errors import BadInputError
from tabletop.shapes import Array
from tabletop.typed import plain_cause

T = TypeVar("T")

MAX_TEXT_MB = 2
MAX_PHOTO_MB = 100
MAX_PHOTOS = 200
MAX_MEGAPIXELS = 120  # the command holds OpenCV to the same, since a small file can claim a vast picture
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
_HEIC_SUFFIXES = (".heic", ".heif")  # which iPhones save. They are read, and never written


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit_mb * 2**20 + 1)
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from error
    if len(content) > limit_mb * 2**20:
        raise BadInputError(f"{path} is over the limit of {limit_mb} MB. Check that it is the right file.")
    return content


def read_text(path: Path) -> str:
    try:
        return read_bytes(path, MAX_TEXT_MB).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(f"#{part + 1}" if isinstance(part, int) else part for part in fault["loc"])
    return f"{place}{': ' * bool(place)}{plain_cause(fault)}."


def read_json(path: Path, kind: type[T], what: str) -> T:
    try:
        return TypeAdapter(kind).validate_json(read_text(path))
    except ValidationError as error:
        raise BadInputError(f"{path} is not {what}. {first_fault(error)}") from error


def _too_large(path: Path) -> BadInputError:
    return BadInputError(f"{path} is over the limit of {MAX_MEGAPIXELS} megapixels. Take it at the size you play at.")


def _from_heic(content: bytes, path: Path) -> Array | None:
    try:
        heic = pillow_heif.open_heif(io.BytesIO(content))
        if heic.size[0] * heic.size[1] <= MAX_MEGAPIXELS * 10**6:
            return cv2.cvtColor(np.asarray(heic.to_pillow().convert("RGB")), cv2.COLOR_RGB2BGR)
    except (ValueError, EOFError, RuntimeError, SyntaxError):  # libheif's errors, as pillow-heif passes them on
        return None
    raise _too_large(path)


def read_photo(path: Path) -> Array:
    content = read_bytes(path, MAX_PHOTO_MB)
    try:
        photo = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR) if content else None
    except cv2.error as error:  # it raises only over a picture's size
        raise _too_large(path) from error
    if photo is None and pillow_heif.is_supported(content):
        photo = _from_heic(content, path)
    if photo is None:
        raise BadInputError(f"{path} is not a picture that can be read. Save it as JPEG or PNG.")
    return photo


def photos_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise BadInputError(f"{folder} is not a folder. Give the folder that holds the photos.")
    suffixes = (*PHOTO_SUFFIXES, *_HEIC_SUFFIXES)
    photos = sorted(p for p in folder.iterdir() if p.suffix.lower() in suffixes and not p.name.startswith("."))
    if not 0 < len(photos) <= MAX_PHOTOS:
        raise BadInputError(f"{folder} holds {len(photos)} photos. It needs from 1 to {MAX_PHOTOS}: JPEG, PNG or HEIC.")
    return photos


def write_bytes(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BadInputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def replace_file(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a full disk or a crash leaves the old one."""
    write_bytes(draft := path.with_suffix(".new"), content)
    try:
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut can leave the new name on an empty file
        draft.replace(path)
    except OSError as error:
        raise BadInputError(f"Cannot write {path}: {error.strerror}.") from error


def write_photo(path: Path, photo: Array) -> None:
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        raise BadInputError(f"Cannot tell what kind of picture {path} should be. End its name in .png or .jpg.")
    write_bytes(path, cv2.imencode(path.suffix.lower(), photo)[1].tobytes())


def as_jpeg(picture: Array, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def from_stored(content: bytes) -> Array:
    picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR) if content else None
    if picture is None:
        raise BadInputError("A picture in the game file is damaged.")
    return picture


def narrowed(picture: Array, most_px: int) -> Array:
    scale = min(1, most_px / picture.shape[1])
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
