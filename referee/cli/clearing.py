"""Takes people out of the photos that a command is given, before any of them is stored or drawn."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from calibration.table import Calibration
from hardware.cameras import Film
from referee.cli.options import warn
from referee.session.remembered.table import KnownCamera, known_cameras
from referee.session.setup.given_photos import Cleared, Shot, cleared
from referee.session.setup.recent_pictures import APART_S
from referee.session.setup.table import TableSetup
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.threads import side_by_side

_FRAMES = 3
_MOST_LOST = 0.5  # of the mat. With more taken out, too little is left to measure by


def early_frames(film: Film, calibration: Calibration | None = None) -> list[Array]:
    """A second apart. It uses the film up."""
    if calibration:
        film.turn_for(calibration)
    found: list[Array] = []
    with closing(film.frames()) as frames:
        for t, frame in frames:
            if t >= len(found) * APART_S:
                found.append(frame())
            if len(found) == _FRAMES:
                break
    return found


def frames_from(camera: TableCamera | None, calibration: Calibration) -> list[Array]:
    """None from a camera that fails, which is reported when the game needs it."""
    with suppress(BadInputError):
        if camera:
            if not isinstance((feed := camera.feed(calibration)).source, Film):
                return [feed.picture()]
            with closing(Film(Path(camera.chosen.source))) as film:
                return early_frames(film, calibration)
    return []


def _checked(result: Cleared, what: str) -> Shot:
    if result.lost > _MOST_LOST:
        raise BadInputError(
            f"{what} would be stored, and no other picture shows that nobody is leaning over the table in it. "
            "Look at it, and if nobody is, add --nobody-there."
        )
    if result.lost:
        warn(
            f"{what} has something over the mat's edge that may be a person. {result.lost:.0%} of it is left out. "
            "If that is only terrain, add --nobody-there."
        )
    return result.shot


def _cleared(known: KnownCamera, frames: Sequence[Array], whose: str) -> KnownCamera:
    calibration = known.calibration
    empty, terrain = (None if each is None else Shot.of(each, calibration) for each in (known.empty, known.terrain))
    frames = [frame for frame in frames if frame.shape[1::-1] == calibration.camera.lens.size_px]
    later = Shot.of(frames[0], calibration).calibration if frames else calibration
    witnesses, bare = [Shot(frame, later) for frame in frames], None
    if empty:
        bare = _checked(cleared(empty, witnesses, [terrain] if terrain else []), f"{whose} --empty photo")
        known = replace(known, empty=bare.picture)
    if terrain:
        kept = _checked(cleared(terrain, witnesses, [empty] if empty else [], bare), f"{whose} --terrain photo")
        known = replace(known, terrain=kept.picture)
    return known


def _only_the_table(known: KnownCamera) -> KnownCamera:
    empty, terrain = (
        None if each is None else Shot.of(each, known.calibration).without_the_room()
        for each in (known.empty, known.terrain)
    )
    return replace(known, empty=empty, terrain=terrain)


def without_people(
    known: Sequence[KnownCamera], frames: Sequence[Sequence[Array]], nobody_there: bool = False
) -> list[KnownCamera]:
    """`frames` are what each camera has seen since, if anything. The room is blacked out even if nobody is there."""

    def one(camera: int) -> KnownCamera:
        if nobody_there:
            return _only_the_table(known[camera])
        return _cleared(known[camera], frames[camera], f"Camera {camera + 1}'s" if known[1:] else "The")

    return side_by_side(one, range(len(known)))


def setup_without_people(setup: TableSetup, frames: Sequence[Sequence[Array]], nobody_there: bool) -> TableSetup:
    known = without_people(known_cameras(setup.rig, setup.empty, setup.terrain), frames, nobody_there)
    empty = tuple(each.empty for each in known if each.empty is not None)
    return replace(setup, empty=empty, terrain=tuple(each.terrain for each in known) if setup.terrain else ())
