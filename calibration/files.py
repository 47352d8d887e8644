"""Reads the photos that users hand over, and says what is wrong with one."""

from __future__ import annotations

import io
import struct
import warnings
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from calibration.plain_files import read_bytes, write_bytes
from calibration.turning import Tagged, turned
from tabletop.errors import BadInputError
from tabletop.shapes import Array

MAX_PHOTO_MB = 100
MAX_PHOTOS = 200
MAX_MEGAPIXELS = 120  # the command holds OpenCV to the same, since a small file can claim a vast picture
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
_HEIC_SUFFIXES = (".heic", ".heif")  # which iPhones save. They are read, and never written
_TURNS_BY_TAG = {8: 1, 3: 2, 6: 3}  # EXIF's orientations, as quarter turns counter-clockwise


def _too_large(path: Path) -> BadInputError:
    return BadInputError(f"{path} is over the limit of {MAX_MEGAPIXELS} megapixels. Take it at the size you play at.")


def _tagged(shown: Array, exif: bytes) -> Tagged:
    """OpenCV and libheif have turned it as its tag says, so that is undone."""
    tags = Image.Exif()
    # Tags that cannot be read are passed over, and Pillow's remarks on them are of no use to a player.
    with suppress(SyntaxError, struct.error), warnings.catch_warnings(action="ignore"):
        tags.load(exif)
    turns = _TURNS_BY_TAG.get(tags.get(ExifTags.Base.Orientation, 1), 0)
    return Tagged(turned(shown, -turns), turns)


def _from_heic(content: bytes, path: Path) -> Tagged | None:
    try:
        heic = pillow_heif.open_heif(io.BytesIO(content))
        if heic.size[0] * heic.size[1] <= MAX_MEGAPIXELS * 10**6:
            shown = cv2.cvtColor(np.asarray(heic.to_pillow().convert("RGB")), cv2.COLOR_RGB2BGR)
            return _tagged(shown, heic.info["exif"] or b"")
    except (ValueError, EOFError, RuntimeError, SyntaxError):  # libheif's errors, as pillow-heif passes them on
        return None
    raise _too_large(path)


def _from_opencv(content: bytes, path: Path) -> Tagged | None:
    try:
        shown, kinds, blocks = cv2.imdecodeWithMetadata(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error as error:  # it raises only over a picture's size
        raise _too_large(path) from error
    exif = (block.tobytes() for kind, block in zip(kinds, blocks, strict=True) if kind == cv2.IMAGE_METADATA_EXIF)
    return None if shown is None else _tagged(shown, next(exif, b""))


def read_tagged(path: Path) -> Tagged:
    content = read_bytes(path, MAX_PHOTO_MB)
    photo = _from_opencv(content, path) if content else None
    if photo is None and pillow_heif.is_supported(content):
        photo = _from_heic(content, path)
    if photo is None:
        raise BadInputError(f"{path} is not a picture that can be read. Save it as JPEG or PNG.")
    return photo


def read_photo(path: Path) -> Array:
    """As a picture viewer shows it. For a photo of a calibrated table, see `Calibration.fitted`."""
    return read_tagged(path).shown


def photos_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise BadInputError(f"{folder} is not a folder. Give the folder that holds the photos.")
    suffixes = (*PHOTO_SUFFIXES, *_HEIC_SUFFIXES)
    photos = sorted(p for p in folder.iterdir() if p.suffix.lower() in suffixes and not p.name.startswith("."))
    if not 0 < len(photos) <= MAX_PHOTOS:
        raise BadInputError(f"{folder} holds {len(photos)} photos. It needs from 1 to {MAX_PHOTOS}: JPEG, PNG or HEIC.")
    return photos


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
