"""Ties each camera to the table: by the mat itself, by its tapped corners or by the printed sheet."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from calibration.from_corners import calibrate_from_corners, in_order
from calibration.from_mat import CameraError as ShotError
from calibration.from_mat import MatShot, OtherMatError, calibrate_from_mat, joined, turned_to_rig
from calibration.plausibility import doubt_about_height
from calibration.rig import MAX_CAMERAS, Rig
from calibration.table import Calibration
from referee.session.remembered.table import KnownCamera
from referee.session.setup.borrowed_mat import borrowed_mat, rig_to_join
from referee.session.setup.bystanders import showing, vetted_for, with_a_second_try, with_nobody_in, without_bystanders
from referee.session.setup.cameras import Cameras
from referee.session.setup.sheet_capture import SheetCapture
from referee.session.setup.table_camera import TableCamera
from referee.session.setup.task import Progress
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

# A calibration is far worse when its usual error is so many times the old one's, and enough more to be noticed.
_FAR_WORSE, _NOTICEABLE_MM = 2, 0.5
_SAME_SIZE_MM = 1  # the page offers the last size again in whole millimetres


class DoubtError(BadInputError):
    """What is stored looks better than what would replace it. Players may say that they are `sure`."""


@dataclass(frozen=True)
class Sheet:
    camera: TableCamera
    capture: SheetCapture


def _rig_of(cameras: Sequence[TableCamera]) -> Rig:
    return rig_to_join(KnownCamera(camera.calibration, camera.empty) for camera in cameras if camera.calibration)


def _doubt_if_far_worse(new: Calibration, old: Calibration | None) -> None:
    if old:
        old_mm, new_mm = (float(np.median(each.error_mm)) for each in (old, new))
        if new_mm > max(_FAR_WORSE * old_mm, old_mm + _NOTICEABLE_MM):
            raise DoubtError(
                f"This calibration is good to {new_mm:.1f} mm, and the one that you have to {old_mm:.1f} mm."
            )


class Calibrating:
    def __init__(self, cameras: Cameras, forget_terrain: Callable[[], None]) -> None:
        self._cameras, self._forget_terrain = cameras, forget_terrain
        self.sheet: Sheet | None = None  # while it is being shown to a camera
        self.warnings: Sequence[str] = ()

    def _on_the_mat(self, cameras: Sequence[TableCamera], size_mm: Point) -> list[TableCamera]:
        """Those that are calibrated for a mat of this size, and see it now."""
        seeing = []
        for camera in cameras:
            if camera.calibration and math.dist(camera.calibration.size_mm, size_mm) < _SAME_SIZE_MM:
                with suppress(BadInputError):
                    camera.view(of_its_own_mat=True)
                    seeing.append(camera)
        return seeing

    def _shot(self, camera: TableCamera, height_mm: float | None = None) -> MatShot:
        camera.frame()
        camera.lock(afresh=True)
        name = f"{self._cameras.name_of(camera)}'s picture"
        return MatShot(camera.frame(), name, height_mm=None if camera.phone else height_mm)

    def find_mat(self, size_mm: Point, height_mm: float | None, progress: Progress, sure: bool = False) -> None:
        """In every camera's picture. A webcam that is calibrated for this mat stays so, and the others join it."""
        self.stop_sheet()
        with_a_second_try(self._cameras, lambda: self._find_mat(size_mm, height_mm, progress, sure))

    def _find_mat(self, size_mm: Point, height_mm: float | None, progress: Progress, sure: bool) -> None:
        kept = self._on_the_mat(self._cameras.wired, size_mm)
        rest = [camera for camera in self._cameras if camera not in kept]
        try:
            shots = self._cameras.each(lambda camera: self._shot(camera, height_mm), rest) if rest or not kept else {}
        except BadInputError:
            if not kept:
                raise
            shots = {}
        shots = dict([*shots.items()][: MAX_CAMERAS - len(kept)])
        found = self._joined(_rig_of(kept), shots, progress) if kept else self._together(shots, size_mm, progress)
        if found:
            views = {camera: (shots[camera].photo, each.camera, each.size_mm) for camera, each in found.items()}
            photos = with_nobody_in(self._cameras, views, sure)
            self._keep({camera: showing(each, photos[camera]) for camera, each in found.items()}, kept)

    def _together(
        self, shots: dict[TableCamera, MatShot], size_mm: Point, progress: Progress
    ) -> dict[TableCamera, Calibration]:
        """A camera in which the mat is not found holds up no other."""
        while True:
            try:
                report = calibrate_from_mat([*shots.values()], size_mm, progress)
            except ShotError as error:
                failed = [*shots][error.camera]
                failed.refusal = error
                del shots[failed]
                if not shots:
                    raise
            else:
                self.warnings = report.doubts
                return dict(zip(shots, report.rig.calibrations, strict=True))

    def _joined(
        self, rig: Rig, shots: Mapping[TableCamera, MatShot], progress: Progress
    ) -> dict[TableCamera, Calibration]:
        found = {}
        for done, (camera, shot) in enumerate(shots.items()):
            progress(done / len(shots))
            try:
                found[camera] = joined(rig, shot, camera.calibration)
            except BadInputError as error:
                camera.refusal = error
        return found

    def place(self, camera: TableCamera, frame: Array) -> None:
        """A phone that has come late, or been stood anew, is put on the known mat. Nothing is stored."""
        known = self._cameras.known
        others = [each for each in self._cameras.calibrated if each is not camera]
        if len(others) >= MAX_CAMERAS:
            raise BadInputError(f"The table has its {MAX_CAMERAS} cameras. This phone can still be walked round it.")
        rig = _rig_of(others) if others else rig_to_join(known)
        # A plain cloth does not tell its ends apart, so the first phone is taken to stand where it did last time.
        last_time = (each for each in known if each.made_by and each.made_by.camera.source == camera.chosen.source)
        near = None if others else next(last_time, known[0]).calibration
        try:
            calibration = joined(rig, MatShot(frame, "its picture"), camera.calibration or near)
        except OtherMatError as error:
            raise BadInputError("This is not the mat that was last found. Type its size, under Cameras.") from error
        seen = vetted_for(camera, frame, calibration)
        empty = borrowed_mat(known, calibration, seen.photo)
        camera.calibrate(without_bystanders(calibration, seen, empty))
        camera.empty = empty

    def tap_corners(
        self, camera: TableCamera, corners_px: Array, size_mm: Point, height_mm: float | None, sure: bool = False
    ) -> None:
        shot = replace(self._shot(camera), corners_px=corners_px, height_mm=height_mm)
        if camera.phone:  # from an end of the table, the picture does not tell which sides are the long ones
            calibration = calibrate_from_mat([shot], size_mm).rig.calibrations[0]
        else:
            calibration = calibrate_from_corners(shot.photo, in_order(corners_px), size_mm, height_mm)
        view = (shot.photo, calibration.camera, calibration.size_mm)
        photo = with_nobody_in(self._cameras, {camera: view}, sure)[camera]
        self._keep_one(camera, showing(calibration, photo), doubt_about_height(height_mm, calibration.camera), sure)

    def show_sheet(self, camera: TableCamera, size_mm: Point, height_mm: float | None) -> None:
        self.stop_sheet()
        camera.frame()
        camera.lock(afresh=True)
        self.sheet = Sheet(camera, SheetCapture(camera.feed(), size_mm, height_mm))

    def stop_sheet(self) -> None:
        if sheet := self.sheet:
            self.sheet = None
            sheet.capture.close()

    def keep_sheet(self, sure: bool = False) -> None:
        if not (self.sheet and (report := self.sheet.capture.report)):
            raise BadInputError("There are not enough views yet.")
        self._keep_one(self.sheet.camera, report.calibration, report.doubt, sure)

    def _keep_one(self, camera: TableCamera, calibration: Calibration, doubt: str, sure: bool) -> None:
        if not sure:
            if doubt:
                raise DoubtError(doubt)
            _doubt_if_far_worse(calibration, camera.calibration)
        others = [each for each in self._cameras if each is not camera]
        if kept := self._on_the_mat(others, calibration.size_mm)[: MAX_CAMERAS - 1]:
            rig = _rig_of(kept)
            calibration = turned_to_rig(rig, calibration, camera.calibration).model_copy(
                update={"size_mm": rig.size_mm}
            )
        self.stop_sheet()
        self.warnings = ()
        self._keep({camera: calibration}, kept)

    def _keep(self, found: Mapping[TableCamera, Calibration], kept: Sequence[TableCamera]) -> None:
        """Those that are `kept` are in the same table frame, and lend their empty mat. Any others start again."""
        for camera in self._cameras:
            if calibration := found.get(camera):
                camera.calibrate(calibration)
                if kept:
                    seen = vetted_for(camera, camera.frame(), calibration)
                    camera.empty = borrowed_mat(self._cameras.known, calibration, seen.photo)
            elif camera not in kept:
                camera.forget_calibration()
        self._forget_terrain()
        self._cameras.store()

    def measure(self, camera: TableCamera, ends_px: Array) -> tuple[float, float]:
        """A length on the mat, and its error, which includes tapping a pixel wide at each end."""
        hung, calibration = camera.view()[1].camera, camera.calibration
        assert calibration
        start, end = (tuple(each) for each in hung.to_table(ends_px).tolist())
        return math.dist(start, end), sum(calibration.error_at(at) + hung.mm_per_px(at) for at in (start, end))
