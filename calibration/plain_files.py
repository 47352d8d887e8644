"""Reads and writes files that are not pictures, and says what is wrong with one. It loads no OpenCV."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from tabletop.errors import BadInputError
from tabletop.typed import plain_cause

T = TypeVar("T")

MAX_TEXT_MB = 2


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit_mb * 2**20 + 1)
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from error
    if len(content) > limit_mb * 2**20:
        raise BadInputError(f"{path} is over the limit of {limit_mb} MB. Check that it is the right file.")
    return content


def read_text(path: Path, limit_mb: int = MAX_TEXT_MB) -> str:
    try:
        return read_bytes(path, limit_mb).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(f"#{part + 1}" if isinstance(part, int) else part for part in fault["loc"])
    cause = plain_cause(fault)
    return f"{place}: {cause}." if place else f"{cause[:1].upper()}{cause[1:]}."


def read_json(path: Path, kind: type[T], what: str, limit_mb: int = MAX_TEXT_MB) -> T:
    try:
        return TypeAdapter(kind).validate_json(read_text(path, limit_mb))
    except ValidationError as error:
        raise BadInputError(f"{path} is not {what}. {first_fault(error)}") from error


def write_bytes(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BadInputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
