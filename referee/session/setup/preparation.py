"""Getting a table ready: its camera, calibration, empty mat and terrain. Each is remembered as it is done."""

from __future__ import annotations

import contextlib
import math
from dataclasses import replace
from typing import Literal

import numpy as np

from calibration.files import as_jpeg, read_photo
from calibration.from_corners import calibrate_from_corners, in_order
from calibration.mat import without_the_room
from calibration.plausibility import doubt_about_height
from calibration.rig import Rig
from calibration.table import Calibration
from calibration.turning import Tagged
from hardware.cameras import Feed, Film
from hardware.cameras.addresses import is_address, without_secrets
from hardware.cameras.devices import found_again, names_a_device
from hardware.cameras.images import Size
from hardware.cameras.modes import Mode, modes_of
from hardware.cameras.usb import UsbCamera
from hardware.disk import replace_file
from referee.session.play.game import LiveGame
from referee.session.play.terrain import still_standing
from referee.session.remembered.memory import Choices, changing_memory, data_folder, remember
from referee.session.remembered.terrain import KeptTerrain
from referee.session.setup import previous_table
from referee.session.setup.camera_advice import camera_advice
from referee.session.setup.chosen_camera import ChosenCamera
from referee.session.setup.sheet_capture import SheetCapture
from referee.session.setup.table import TableSetup
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base, Point
from vision.advice import Advice, advise
from vision.overhead import MARGIN
from vision.register.registration import CannotSeeError, found_on_its_mat, hung_for
from vision.scanner import Scanner
from vision.terrain.hidden import HiddenGround
from vision.terrain.notes import PieceNote

# A calibration is far worse when its usual error is so many times the old one's, and enough more to be noticed.
_FAR_WORSE, _NOTICEABLE_MM = 2, 0.5


class DoubtError(BadInputError):
    """What is stored looks better than what would replace it. Players may say that they are `sure`."""


class Preparation:
    """For one thread at a time. What is handed in takes the place of what is remembered."""

    def __init__(
        self,
        camera: str | None = None,
        calibration: Calibration | None = None,
        empty: Array | None = None,
        size_px: Size | None = None,
    ) -> None:
        choices = Choices.recalled()
        self.camera = ChosenCamera.named(camera) if camera else ChosenCamera.last(choices)
        if size_px:
            if calibration or not (self.camera and names_a_device(self.camera.source)):
                raise BadInputError("A size can be asked only of a USB camera, and a calibration brings its own.")
            self.camera = replace(self.camera, size_px=size_px)
        self.calibration, self.empty = calibration, empty
        self.terrain: Array | None = None
        self.notes: tuple[PieceNote, ...] = ()
        self.pieces: int | None = None  # until the terrain has been looked for
        self.hidden = HiddenGround()
        self.restoring = False  # the pieces that were drawn, mended and deleted in the last game
        self.waving: SheetCapture | None = None
        self._feed: Feed | None = None
        self._origin: Literal["handed in", "fresh", "remembered"] = "handed in"  # of the calibration
        self._focus: float | None = None  # where the lens stood for it
        self._calibrated_at: str | None = None  # the address that it was made at, if the camera now has another
        self._recall()

    @property
    def source(self) -> str | None:
        return self.camera.source if self.camera else None

    def _recall(self) -> None:
        choices = Choices.recalled()
        if self.calibration or not (self.camera and self.camera.was_calibrated(choices)):
            return
        with contextlib.suppress(BadInputError):  # what is missing is asked for again
            calibration = Calibration.read(data_folder() / "table.json")
            if self.camera.size_px in (None, calibration.camera.lens.size_px):
                self.calibration, self._origin, self._focus = calibration, "remembered", choices.focus
                moved = is_address(self.camera.source) and self.source != choices.calibrated
                self._calibrated_at = choices.calibrated if moved else None
                self.empty = read_photo(data_folder() / "empty.jpg") if self.empty is None else self.empty

    def _forget_calibration(self) -> None:
        """For now only: it stays in the data folder until another is made."""
        self.calibration = self.empty = self._focus = self._calibrated_at = None
        self._forget_terrain()

    def _forget_terrain(self) -> None:
        """Today's look at it. What players have said of each piece is kept."""
        self.terrain, self.notes, self.pieces, self.hidden = None, (), None, HiddenGround()

    def _chosen(self) -> ChosenCamera:
        if not self.camera:
            raise BadInputError("Choose a camera first.")
        if self.camera != (identified := self.camera.identified()):
            self.camera = identified
            self._recall()
        return identified

    def feed(self, for_game: Calibration | None = None) -> Feed:
        """Opened when it is first needed. A game may bring its own calibration, and the picture then fits that."""
        if self._feed and for_game:
            may_need_turning = isinstance(self._feed.source, Film) and for_game != self.calibration
            if may_need_turning or self._feed.newest.image.size_px != for_game.camera.lens.size_px:
                self.close()
        if not self._feed:
            camera = self._chosen()
            calibrated_px = self.calibration.camera.lens.size_px if self.calibration else None
            calibration = for_game or self.calibration
            source = camera.open(calibration.camera.lens.size_px if calibration else None)
            if isinstance(source, Film) and calibration:
                source.turn_for(calibration)
            self._feed = Feed(source)
            if self._calibrated_at and self._feed.newest.image.size_px != calibrated_px:
                self._forget_calibration()  # it is another phone after all
        return self._feed

    def frame(self) -> Array:
        (feed := self.feed()).start()
        if feed.problem:
            raise BadInputError(feed.problem)
        return feed.picture()

    def choose_camera(self, source: str) -> None:
        """A calibrated camera keeps its size, and any other takes its best."""
        self._change_to(ChosenCamera.named(source))

    def choose_size(self, size_px: Size) -> None:
        self._change_to(replace(self._chosen(), size_px=size_px))

    def _change_to(self, chosen: ChosenCamera) -> None:
        """If it gives no picture, everything stays as it was."""
        size_px = chosen.size_px
        self.close()
        before = dict(vars(self))
        calibrated_px = self.calibration.camera.lens.size_px if self.calibration else None
        same = self.camera and chosen.is_same_as(self.camera) and size_px in (None, calibrated_px)
        if not same and self._origin != "handed in":  # what was handed in is for any camera
            self._forget_calibration()
        self.camera = chosen
        self._recall()
        try:
            height, width = self.frame().shape[:2]
            if size_px and size_px != (width, height):
                raise BadInputError("That camera gives {}x{} pixels, and not {}x{}.".format(width, height, *size_px))
        except BadInputError:
            self.close()
            vars(self).update(before)
            raise
        camera = self._chosen()
        if camera.device:
            self.camera = camera = replace(camera, size_px=(width, height))
        remember(camera=camera.source, device=camera.device, size_px=camera.size_px)

    def modes(self) -> list[Mode]:
        """Those of a USB camera, which is closed while they are tried."""
        device = self._chosen().device
        if not device:
            raise BadInputError("Only a USB camera's size can be chosen here. Set a phone's in its own app.")
        self.close()
        return list(modes_of(found_again(device)))

    def lock_camera(self, afresh: bool = False) -> float | None:
        """Done once it hangs over the table, and not while it is being aimed. Gives where the lens stands."""
        feed = self.feed()
        if not isinstance(camera := feed.source, UsbCamera):
            return None
        if camera.locks and not afresh:
            return camera.locks.focus
        with feed.halted():
            return camera.lock(None if afresh else self._focus).focus

    def advice(self) -> list[Advice]:
        tips = [*advise(self.frame(), self.calibration), *camera_advice(self.feed(), names_format=False)]
        if self._calibrated_at:
            kept = f"It is kept from {without_secrets(self._calibrated_at)}. If this is another phone, calibrate again."
            tips.append(Advice("Calibration", False, kept))
        return tips

    def wave(self, size_mm: Point, height_mm: float | None) -> None:
        self.stop_waving()
        self.frame()
        self.lock_camera(afresh=True)
        self.waving = SheetCapture(self.feed(), size_mm, height_mm)

    def stop_waving(self) -> None:
        if waving := self.waving:
            self.waving = None
            waving.close()

    def keep_waved(self, sure: bool = False) -> None:
        if not (report := self.waving and self.waving.report):
            raise BadInputError("There are not enough views yet.")
        self._keep(report.calibration, report.doubt, sure)

    def tap_corners(self, corners_px: Array, size_mm: Point, height_mm: float | None, sure: bool = False) -> None:
        self.lock_camera(afresh=True)
        calibration = calibrate_from_corners(self.frame(), in_order(corners_px), size_mm, height_mm)
        self._keep(calibration, doubt_about_height(height_mm, calibration.camera), sure)

    def _keep(self, calibration: Calibration, doubt: str, sure: bool) -> None:
        if doubt and not sure:
            raise DoubtError(doubt)
        if self.calibration and not sure:
            old, new = (float(np.median(each.error_mm)) for each in (self.calibration, calibration))
            if new > max(_FAR_WORSE * old, old + _NOTICEABLE_MM):
                raise DoubtError(
                    f"This calibration is good to {new:.1f} mm, and the one that you have to {old:.1f} mm."
                )
        self.stop_waving()
        self._focus = self.lock_camera()
        with changing_memory():
            previous_table.keep_as_previous()
            (data_folder() / "empty.jpg").unlink(missing_ok=True)
            replace_file(data_folder() / "table.json", calibration.model_dump_json().encode())
            self._remember_as_calibrated(calibration)
        self.calibration, self.empty, self._origin = calibration, None, "fresh"
        self._forget_terrain()

    def go_back(self) -> None:
        """To the calibration and empty mat that were last replaced."""
        previous_table.go_back()
        self.close()  # so that the lens goes back to where it stood then
        self._forget_calibration()
        self._recall()

    def _remember_as_calibrated(self, calibration: Calibration) -> None:
        camera, self._calibrated_at = self._chosen(), None
        remember(
            camera=camera.source,
            device=camera.device,
            size_px=calibration.camera.lens.size_px if camera.device else None,
            calibrated=camera.source,
            calibrated_device=camera.device,
            focus=self._focus,
        )

    def _recognised(self, calibration: Calibration) -> None:
        """It has seen its mat, so this is the calibrated camera, whatever its number or address is now."""
        if self._origin == "remembered":
            with contextlib.suppress(BadInputError), changing_memory():  # on a full disk, the game comes first
                if Calibration.read(data_folder() / "table.json") == calibration:  # or another referee has made one
                    self._remember_as_calibrated(calibration)

    def _calibrated(self) -> Calibration:
        frame = self.frame()  # which may show that the calibration is another camera's
        if not self.calibration:
            raise BadInputError("Calibrate first.")
        self.calibration.check_size(frame, "The camera's picture")
        self.lock_camera()
        return self.calibration

    def measure(self, ends_px: Array) -> tuple[float, float]:
        """A length on the mat, and its error, which includes tapping a pixel wide at each end."""
        calibration = self._calibrated()
        camera = hung_for(self.frame(), calibration)[0].camera
        start, end = (tuple(each) for each in camera.to_table(ends_px).tolist())
        return math.dist(start, end), sum(calibration.error_at(at) + camera.mm_per_px(at) for at in (start, end))

    def take_empty(self, sure: bool = False) -> None:
        calibration, frame = self._calibrated(), self.frame()
        if self._origin != "handed in":
            try:
                overhead, _ = (found_on_its_mat if self._origin == "remembered" else hung_for)(frame, calibration)
            except CannotSeeError as error:
                raise BadInputError("This is another mat, or the camera has moved too far. Calibrate again.") from error
            mat = without_the_room(frame, overhead.camera, calibration.size_mm, MARGIN + 24)
            if self.empty is not None and not sure:
                self._doubt_that_it_is_empty(frame)
            with changing_memory():
                if self.empty is not None:
                    previous_table.keep_as_previous()
                replace_file(data_folder() / "empty.jpg", as_jpeg(mat, 97))
        self.empty = frame
        self._forget_terrain()
        self._recognised(calibration)

    def _scanner(self, terrain: Array | None) -> Scanner:
        return replace(self.setup(()), terrain=() if terrain is None else (terrain,), notes=()).scanners()[0]

    def _doubt_that_it_is_empty(self, frame: Array) -> None:
        try:
            things = len(self._scanner(frame).pieces)
        except CannotSeeError as error:
            raise DoubtError("This does not look like the stored picture of the empty mat.") from error
        if things:
            places = "one place" if things == 1 else f"{things} places"
            raise DoubtError(f"The mat does not look empty: it differs from its stored picture in {places}.")

    def _recognise_pieces(self, scanner: Scanner) -> None:
        remembered = [piece.seen for piece in Choices.recalled().layout if piece.seen]
        self.pieces, self.notes = len(scanner.pieces), tuple(still_standing(remembered, scanner))
        self.hidden = HiddenGround.seen_by([scanner], 0)

    def take_terrain(self) -> None:
        self._recognise_pieces(self._scanner(frame := self.frame()))
        self.terrain = frame
        self._recognised(self._calibrated())

    def skip_terrain(self) -> None:
        """Models are on the table, so no picture shows the terrain alone. It is looked for among them."""
        scanner = self._scanner(None)
        with contextlib.suppress(CannotSeeError):  # the game goes on looking, and says what is in the way
            scanner.scan(scanner.look(self.frame()))
        self._recognise_pieces(scanner)
        self.terrain = None

    def follow(self, game: LiveGame, is_new: bool) -> None:
        """Keeps its terrain for the next game."""
        KeptTerrain(game, restoring=is_new and self.restoring)

    @property
    def has_looked_for_terrain(self) -> bool:
        return self.terrain is not None or self.pieces is not None

    @property
    def is_as_before(self) -> bool:
        """Nothing shows that the terrain has been laid out afresh."""
        return bool(self.notes) or not self.pieces

    def setup(self, bases: tuple[Base, ...]) -> TableSetup:
        calibration = self._calibrated()
        if self.empty is None:
            raise BadInputError("Take the picture of the empty mat first.")
        empty = calibration.fitted(Tagged(self.empty), "The empty mat")
        terrain = () if self.terrain is None else (calibration.fitted(Tagged(self.terrain), "The terrain"),)
        return TableSetup(Rig.of(calibration), bases, (empty,), terrain, self.notes)

    def clear_the_table(self) -> None:
        """The next game may have other terrain, or another mat."""
        self._forget_terrain()
        self._origin = "remembered" if self._origin == "fresh" else self._origin

    def close(self) -> None:
        self.stop_waving()
        if feed := self._feed:
            self._feed = None
            feed.close()
