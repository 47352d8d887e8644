"""Getting a table ready: its camera, calibration, empty mat and terrain. Each is remembered as it is done."""

from __future__ import annotations

import contextlib
import math
from dataclasses import replace
from typing import Literal

from calibration.errors import BadInputError
from calibration.files import as_jpeg, read_photo, replace_file
from calibration.from_corners import calibrate_from_corners, in_order
from calibration.mat import without_the_room
from calibration.shapes import Array, Base, Point
from calibration.table import Calibration
from hardware.cameras import Feed, open_source
from referee.live.memory import USUAL_BASES, Choices, changing_memory, data_folder, remember
from referee.live.setup import TableSetup
from referee.live.terrain import still_standing
from referee.live.waving import Waving
from vision.advice import Advice, advise
from vision.overhead import MARGIN
from vision.registration import CannotSeeError, found_on_its_mat, hung_for
from vision.terrain import PieceNote


class Preparation:
    """For one thread at a time. What is handed in takes the place of what is remembered."""

    def __init__(
        self, camera: str | None = None, calibration: Calibration | None = None, empty: Array | None = None
    ) -> None:
        choices = Choices.recalled()
        self.source = camera or choices.camera
        self.calibration, self.empty = calibration, empty
        self.terrain: Array | None = None
        self.notes: tuple[PieceNote, ...] = ()
        self.pieces = 0
        self.waving: Waving | None = None
        self._feed: Feed | None = None
        self._origin: Literal["handed in", "fresh", "remembered"] = "handed in"  # of the calibration
        self._recall(choices)

    def _recall(self, choices: Choices) -> None:
        with contextlib.suppress(BadInputError):  # what is missing is asked for again
            if not self.calibration and self.source and self.source == choices.calibrated:
                self.calibration, self._origin = Calibration.read(data_folder() / "table.json"), "remembered"
                self.empty = read_photo(data_folder() / "empty.jpg") if self.empty is None else self.empty

    def feed(self, size_px: tuple[int, int] | None = None) -> Feed:
        """Opened when it is first needed."""
        if self._feed and size_px and self._feed.newest.picture.shape[1::-1] != size_px:
            self.close()
        if not self._feed:
            if not self.source:
                raise BadInputError("Choose a camera first.")
            self._feed = Feed(
                open_source(
                    self.source, size_px or (self.calibration.camera.lens.size_px if self.calibration else None)
                )
            )
        return self._feed

    def frame(self) -> Array:
        (feed := self.feed()).start()
        if feed.problem:
            raise BadInputError(feed.problem)
        return feed.newest.picture

    def choose_camera(self, source: str) -> None:
        before = (self.source, self.calibration, self.empty)
        self.close()
        if source != self.source and self._origin != "handed in":  # what was handed in is for any camera
            self.calibration = self.empty = self.terrain = None
        self.source = source
        self._recall(Choices.recalled())
        try:
            self.frame()
        except BadInputError:
            self.source, self.calibration, self.empty = before
            raise
        remember(camera=source)

    def advice(self) -> list[Advice]:
        return advise(self.frame(), self.calibration)

    def wave(self, size_mm: Point, height_mm: float | None) -> None:
        self.stop_waving()
        self.frame()
        self.waving = Waving(self.feed(), size_mm, height_mm)

    def stop_waving(self) -> None:
        if waving := self.waving:
            self.waving = None
            waving.close()

    def keep_waved(self) -> None:
        if not (report := self.waving and self.waving.report):
            raise BadInputError("There are not enough views yet.")
        self._keep(report.calibration)

    def tap_corners(self, corners_px: Array, size_mm: Point, height_mm: float | None) -> None:
        self._keep(calibrate_from_corners(self.frame(), in_order(corners_px), size_mm, height_mm))

    def _keep(self, calibration: Calibration) -> None:
        self.stop_waving()
        with changing_memory():
            (data_folder() / "empty.jpg").unlink(missing_ok=True)
            replace_file(data_folder() / "table.json", calibration.model_dump_json().encode())
            remember(camera=self.source, calibrated=self.source, terrain=())
        self.calibration, self.empty, self.terrain, self._origin = calibration, None, None, "fresh"

    def _calibrated(self) -> Calibration:
        if not self.calibration:
            raise BadInputError("Calibrate first.")
        self.calibration.check_size(self.frame(), "The camera's picture")
        return self.calibration

    def measure(self, ends_px: Array) -> tuple[float, float]:
        """A length on the mat, and its error, which includes tapping a pixel wide at each end."""
        calibration = self._calibrated()
        camera = hung_for(self.frame(), calibration)[0].camera
        start, end = (tuple(each) for each in camera.to_table(ends_px).tolist())
        return math.dist(start, end), sum(calibration.error_at(at) + camera.mm_per_px(at) for at in (start, end))

    def take_empty(self) -> None:
        calibration, frame = self._calibrated(), self.frame()
        if self._origin != "handed in":
            try:
                overhead, _ = (found_on_its_mat if self._origin == "remembered" else hung_for)(frame, calibration)
            except CannotSeeError as error:
                raise BadInputError("This is another mat, or the camera has moved too far. Calibrate again.") from error
            mat = without_the_room(frame, overhead.camera, calibration.size_mm, MARGIN + 24)
            with changing_memory():
                replace_file(data_folder() / "empty.jpg", as_jpeg(mat, 97))
        self.empty, self.terrain = frame, None

    def take_terrain(self) -> None:
        scanner = replace(self.setup(USUAL_BASES), terrain=(frame := self.frame()), notes=()).scanner()
        self.terrain, self.pieces = frame, len(scanner.pieces)
        self.notes = tuple(still_standing(Choices.recalled().terrain, scanner))

    def setup(self, bases: tuple[Base, ...]) -> TableSetup:
        calibration = self._calibrated()
        if self.empty is None:
            raise BadInputError("Take the picture of the empty mat first.")
        for name, photo in (("The empty mat", self.empty), ("The terrain", self.terrain)):
            if photo is not None:
                calibration.check_size(photo, name)
        return TableSetup(calibration, bases, self.empty, self.terrain, self.notes)

    def clear_the_table(self) -> None:
        """The next game may have other terrain, or another mat."""
        self.terrain, self.notes = None, ()
        self._origin = "remembered" if self._origin == "fresh" else self._origin

    def close(self) -> None:
        self.stop_waving()
        if feed := self._feed:
            self._feed = None
            feed.close()
