"""The terrain as it is laid out for this game: each camera's picture of it, and the pieces that are found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from calibration.rig import Rig
from calibration.turning import Tagged
from referee.session.play.terrain import still_standing
from referee.session.remembered.memory import Choices
from referee.session.remembered.pieces import keep_pieces, stood_there
from referee.session.setup.bystanders import View, vetted, with_a_second_try, with_nobody_in
from referee.session.setup.cameras import Cameras
from referee.session.setup.facing import face_one_way
from referee.session.setup.table import TableSetup
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base
from vision.overhead import Overhead
from vision.register.motion import difference
from vision.terrain.hidden import HiddenGround
from vision.terrain.notes import PieceNote
from vision.terrain.survey.surveying import Stand, Survey


@dataclass(frozen=True)
class FoundTerrain:
    pieces: int
    notes: tuple[PieceNote, ...]
    as_before: int  # pieces that stand where they did in the last game
    hidden: Mapping[TableCamera, HiddenGround]  # the ground that no camera sees, in each one's picture


def _differ(first: Array, second: Array, overhead: Overhead) -> bool:
    return bool((difference(overhead.glance(first), overhead.glance(second)) & overhead.on_table).any())


def _shows_the_same(camera: TableCamera) -> bool:
    """Whether the table is as it was for this camera's terrain picture."""
    with suppress(BadInputError):
        if camera.terrain is not None:
            frame, overhead = camera.view()
            return not _differ(frame, camera.terrain, overhead)
    return False


def _saw_no_change(camera: TableCamera) -> bool:
    """Between the empty mat and the terrain. Either there is no terrain, or the mat was not empty."""
    if not camera.calibration or camera.empty is None or camera.terrain is None:
        return False
    return not _differ(camera.terrain, camera.empty, Overhead(camera.calibration.camera, camera.calibration.size_mm))


def _is_ready(camera: TableCamera) -> bool:
    """A phone that never saw the terrain, and does not see the mat now, was only lent for the walk."""
    if camera.phone and camera.terrain is None:
        try:
            camera.view()
        except BadInputError:
            return False
    return camera.empty is not None or camera.terrain is not None


def _terrain_in(camera: TableCamera) -> View:
    frame, overhead = camera.view()
    if camera.phone and not camera.feed().newest.settled:
        raise BadInputError(f"{camera.phone.name} is being held, or something is moving over the table. Try again.")
    return frame, overhead.camera, overhead.size_mm


def setup_of(cameras: Sequence[TableCamera], bases: tuple[Base, ...], notes: tuple[PieceNote, ...]) -> TableSetup:
    """Where the mat was never seen bare, the picture of the terrain stands in for that too."""
    calibrations, empty, terrain = [], [], []
    for camera in cameras:
        assert camera.calibration
        named = ((camera.empty, "The empty mat"), (camera.terrain, "The terrain"))
        photos = [camera.calibration.fitted(Tagged(photo), what) for photo, what in named if photo is not None]
        calibrations.append(camera.calibration)
        empty.append(photos[0])
        terrain.append(None if camera.terrain is None else photos[-1])
    return TableSetup(Rig.of(*calibrations), bases, tuple(empty), tuple(terrain), notes)


class TerrainLayout:
    def __init__(self, cameras: Cameras) -> None:
        self._cameras = cameras
        self.found: FoundTerrain | None = None
        self.survey: Survey | None = None
        self.is_among_models = False  # so that no picture shows the terrain alone

    @property
    def is_pictured(self) -> bool:
        return any(camera.terrain is not None for camera in self._cameras)

    @property
    def has_been_looked_at(self) -> bool:
        return self.is_pictured or self.is_among_models

    @property
    def is_as_before(self) -> bool:
        """Nothing shows that the terrain has been laid out afresh."""
        return not self.found or bool(self.found.as_before) or not self.found.pieces

    @property
    def notes(self) -> tuple[PieceNote, ...]:
        return self.found.notes if self.found else ()

    def ready(self) -> list[TableCamera]:
        """The cameras that a game can begin with. At least one of them is sending."""
        self._cameras.each(TableCamera.checked_frame, self._cameras.calibrated)
        if ready := list(filter(_is_ready, self._cameras.calibrated)):
            return ready
        if any(camera.empty is not None for camera in self._cameras):
            raise BadInputError("No camera sees the mat. Stand a phone with the whole of it in its picture.")
        raise BadInputError("The referee needs a picture with no models in it: of the empty mat, or of the terrain.")

    def take(self, for_a_survey: bool = False, sure: bool = False) -> None:
        """Each camera's picture of the terrain, with no models. A survey that is to follow finds the pieces itself."""
        frames = with_a_second_try(self._cameras, lambda: self._frames(self._cameras.calibrated, sure))
        self._take(frames, for_a_survey)

    def take_whoever_is_there(self) -> bool:
        """For a survey that can wait no longer. Says whether anything over the mat moved, and so had to be blurred."""
        seen = vetted(self._views(self._cameras.calibrated))
        self._take({camera: each.photo for camera, each in seen.items()}, for_a_survey=True)
        return any(each.stirs for each in seen.values())

    def _take(self, frames: Mapping[TableCamera, Array], for_a_survey: bool) -> None:
        is_unchanged = self.survey and any(map(_shows_the_same, frames))
        if for_a_survey and not is_unchanged:
            self.forget()
            for camera, frame in frames.items():
                camera.terrain = frame
        else:
            self._change_to(frames, self.survey if is_unchanged else None)
            self._cameras.confirm([*frames])
        self.is_among_models = False

    def _views(self, cameras: Sequence[TableCamera]) -> dict[TableCamera, View]:
        face_one_way(self._cameras)
        return self._cameras.each(_terrain_in, cameras)

    def _frames(self, cameras: Sequence[TableCamera], sure: bool) -> dict[TableCamera, Array]:
        return with_nobody_in(self._cameras, self._views(cameras), sure)

    def look_among_models(self) -> None:
        face_one_way(self._cameras)
        self._change_to({}, self.survey)
        self.is_among_models = True

    def stands(self) -> list[Stand]:
        is_in_doubt = any(map(_saw_no_change, self._cameras))
        stands = ((each.calibration, None if is_in_doubt else each.empty, each.terrain) for each in self.ready())
        return [
            Stand(fit, empty, terrain)
            for fit, empty, terrain in stands
            if fit and (empty is not None or terrain is not None)
        ]

    def take_survey(self, survey: Survey) -> None:
        if survey.notes and any(map(_saw_no_change, self._cameras)):
            self._forget_the_empty_mat()
        self._find_pieces(survey)
        self._cameras.confirm([camera for camera in self._cameras if camera.terrain is not None])
        keep_pieces(survey.notes)

    def _forget_the_empty_mat(self) -> None:
        """It was not empty. Kept, it would put these pieces on every later table."""
        for camera in self._cameras:
            camera.empty = None
        if any(known.empty is not None and known.made_by for known in self._cameras.known):
            self._cameras.store()

    def _change_to(self, frames: Mapping[TableCamera, Array], survey: Survey | None) -> None:
        """If these pictures will not do, the earlier ones are kept."""
        before = {camera: camera.terrain for camera in self._cameras}
        for camera in self._cameras:
            camera.terrain = frames.get(camera)
        try:
            self._find_pieces(survey)
        except BadInputError:
            for camera, photo in before.items():
                camera.terrain = photo
            raise

    def catch_up(self, camera: TableCamera) -> None:
        """A camera that has come late takes its picture too, if another shows that no model has been put down since."""
        if any(_shows_the_same(each) for each in self._cameras if each is not camera):
            late = vetted(self._views([camera]))[camera]
            late.check(self._cameras.name_of(camera))
            pictured = {each: each.terrain for each in self._cameras if each.terrain is not None}
            self._change_to(pictured | {camera: late.photo}, self.survey)

    def _find_pieces(self, survey: Survey | None) -> None:
        surveyed, cameras = survey.notes if survey else (), self.ready()
        scanners = setup_of(cameras, (), surveyed).scanners()
        main = next((index for index, camera in enumerate(cameras) if camera.terrain is not None), None)
        scanner = scanners[main or 0]
        if main is None:
            with suppress(BadInputError):  # the game goes on looking, and says what is in the way
                scanner.scan(scanner.look(cameras[0].frame()))
        layout = Choices.recalled().layout
        standing = tuple(still_standing([piece.seen for piece in layout if piece.seen], scanner))
        as_before = len(standing) + sum(stood_there(note, layout) is not None for note in surveyed)
        hidden = {camera: HiddenGround.seen_by(scanners, index) for index, camera in enumerate(cameras)}
        self.found, self.survey = FoundTerrain(len(scanner.pieces), (*surveyed, *standing), as_before, hidden), survey

    def forget(self) -> None:
        """Today's look at it. What players have said of each piece is kept."""
        self.found, self.survey, self.is_among_models = None, None, False
        for camera in self._cameras:
            camera.terrain = None
