"""The table that was last set up: each camera's calibration and empty mat. The one that it replaced is kept too."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from calibration.files import MAX_PHOTO_MB, as_jpeg, read_photo
from calibration.plain_files import read_bytes, read_json
from calibration.rig import MAX_CAMERAS, Rig
from calibration.table import Calibration
from hardware.disk import replace_file
from referee.session.remembered.memory import Choices, changing_memory, data_folder, remember
from referee.session.setup.chosen_camera import CalibratedCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array

_RIG = "table.json"
_EMPTY_MATS = ("empty.jpg", *(f"empty-{number}.jpg" for number in range(2, MAX_CAMERAS + 1)))
_QUALITY = 97  # every later picture is compared with these


@dataclass(frozen=True)
class KnownCamera:
    """One that the command line gives does not say which camera it was `made_by`."""

    calibration: Calibration
    empty: Array | None = None
    terrain: Array | None = None
    made_by: CalibratedCamera | None = None


def known_cameras(
    rig: Rig, empty: Sequence[Array] = (), terrain: Sequence[Array | None] = ()
) -> tuple[KnownCamera, ...]:
    return tuple(KnownCamera(*each) for each in zip_longest(rig.calibrations, empty, terrain))


def _empty_mat(name: str) -> Array | None:
    with suppress(BadInputError):  # what is missing is asked for again
        return read_photo(data_folder() / name)
    return None


def recalled() -> tuple[KnownCamera, ...]:
    try:
        rig = Rig.read(data_folder() / _RIG)
    except BadInputError:
        return ()
    cameras = zip(rig.calibrations, _EMPTY_MATS, Choices.recalled().last_calibrated, strict=False)
    return tuple(KnownCamera(calibration, _empty_mat(name), None, made_by) for calibration, name, made_by in cameras)


def _previous_folder() -> Path:
    return data_folder() / "previous"


def _contents(folder: Path) -> dict[str, bytes]:
    return {name: read_bytes(folder / name, MAX_PHOTO_MB) for name in (_RIG, *_EMPTY_MATS) if (folder / name).exists()}


def _fill(folder: Path, contents: dict[str, bytes]) -> None:
    """The old pictures go first, so that a full disk never leaves them beside another calibration."""
    for name in _EMPTY_MATS:
        (folder / name).unlink(missing_ok=True)
    if _RIG not in contents:
        (folder / _RIG).unlink(missing_ok=True)
    for name, content in contents.items():
        replace_file(folder / name, content)


def _keep_as_previous(contents: dict[str, bytes]) -> None:
    _fill(_previous_folder(), contents)
    cameras = Choices(calibrated_cameras=Choices.recalled().last_calibrated)
    replace_file(_previous_folder() / "camera.json", cameras.model_dump_json(include={"calibrated_cameras"}).encode())


def _is_whole(contents: dict[str, bytes]) -> bool:
    return any(name in contents for name in _EMPTY_MATS)


def store(cameras: Sequence[KnownCamera]) -> None:
    """What it replaces becomes the previous table, but one that is half set up never displaces a whole one."""
    contents = {_RIG: Rig.of(*(camera.calibration for camera in cameras)).as_file()}
    for name, camera in zip(_EMPTY_MATS, cameras, strict=False):
        if camera.empty is not None:
            contents[name] = as_jpeg(camera.empty, _QUALITY)
    with changing_memory():
        now = _contents(data_folder())
        only_adds_to_it = now.items() <= contents.items()
        if not only_adds_to_it and (_is_whole(now) or not _is_whole(_contents(_previous_folder()))):
            _keep_as_previous(now)
        _fill(data_folder(), contents)
        remember(calibrated_cameras=tuple(camera.made_by for camera in cameras))


def rename_cameras(cameras: Sequence[KnownCamera]) -> None:
    """They have seen their mat, so they are the calibrated ones, whatever their numbers or addresses are now."""
    with suppress(BadInputError), changing_memory():  # on a full disk, the game comes first
        stored = Rig.read(data_folder() / _RIG).calibrations
        if stored == tuple(camera.calibration for camera in cameras):  # or another referee has calibrated since
            remember(calibrated_cameras=tuple(camera.made_by for camera in cameras))


def has_previous() -> bool:
    return (_previous_folder() / _RIG).exists()


def go_back() -> None:
    """The two tables change places, so going back twice changes nothing."""
    with changing_memory():
        if not has_previous():
            raise BadInputError("No earlier calibration is kept.")
        previous = _contents(_previous_folder())
        cameras = read_json(_previous_folder() / "camera.json", Choices, "the kept cameras").last_calibrated
        _keep_as_previous(_contents(data_folder()))
        _fill(data_folder(), previous)
        remember(calibrated_cameras=cameras)
