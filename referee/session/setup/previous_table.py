"""Keeps the calibration and empty mat that were last replaced, so that a mistake can be taken back."""

from __future__ import annotations

from pathlib import Path

from calibration.files import MAX_PHOTO_MB, read_bytes, read_json
from hardware.disk import replace_file
from referee.session.remembered.memory import Choices, changing_memory, data_folder, remember
from tabletop.errors import BadInputError

_FILES = ("table.json", "empty.jpg")
_OF_THE_CAMERA = ("calibrated", "calibrated_device", "focus")


def _folder() -> Path:
    return data_folder() / "previous"


def _contents(folder: Path) -> dict[str, bytes]:
    return {name: read_bytes(folder / name, MAX_PHOTO_MB) for name in _FILES if (folder / name).exists()}


def _fill(folder: Path, contents: dict[str, bytes]) -> None:
    for name in _FILES:
        if name in contents:
            replace_file(folder / name, contents[name])
        else:
            (folder / name).unlink(missing_ok=True)


def _keep(contents: dict[str, bytes]) -> None:
    _fill(_folder(), contents)
    replace_file(_folder() / "camera.json", Choices.recalled().model_dump_json(include={*_OF_THE_CAMERA}).encode())


def exists() -> bool:
    return (_folder() / "table.json").exists()


def keep_as_previous() -> None:
    """Of what is stored now. A table that is half set up never takes the place of a whole one."""
    with changing_memory():
        now = _contents(data_folder())
        if now and len(now) >= len(_contents(_folder())):
            _keep(now)


def go_back() -> None:
    """The two change places, so going back twice changes nothing."""
    with changing_memory():
        if not exists():
            raise BadInputError("No earlier calibration is kept.")
        previous, camera = _contents(_folder()), read_json(_folder() / "camera.json", Choices, "a kept camera")
        _keep(_contents(data_folder()))
        _fill(data_folder(), previous)
        remember(**{name: getattr(camera, name) for name in _OF_THE_CAMERA})
