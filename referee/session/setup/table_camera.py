"""One camera at the table that is being prepared, with its calibration and its pictures of the mat and the terrain."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import count
from typing import Literal

from calibration.camera import Camera
from calibration.table import Calibration
from hardware.cameras import Feed, Film
from hardware.cameras.addresses import is_address
from hardware.cameras.connecting import Connection
from hardware.cameras.devices import found_again
from hardware.cameras.modes import Mode, modes_of
from hardware.cameras.phone import Phone
from hardware.cameras.usb import UsbCamera
from referee.session.remembered.table import KnownCamera
from referee.session.setup.borrowed_mat import SAME_PLACE_MM
from referee.session.setup.chosen_camera import CalibratedCamera, ChosenCamera
from referee.session.setup.recent_pictures import RecentPictures
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.overhead import Overhead
from vision.register.registration import CannotSeeError, found_on_its_mat, hung_for

_HANDS_LEAVE_S = 2.5  # a phone sends a still by then, even if they stay
_keys = count(1)


class TableCamera:
    def __init__(self, chosen: ChosenCamera, phone: Phone | None = None) -> None:
        self.chosen, self.phone = chosen, phone
        self.key = next(_keys)  # by which the page names it, however the list of cameras changes meanwhile
        self.calibration: Calibration | None = None
        self.origin: Literal["handed in", "fresh", "remembered"] = "fresh"  # of the calibration
        self.focus: float | None = None  # where the lens stood for it
        self.calibrated_at: str | None = None  # the address that it was made at, if the camera now has another
        self.empty: Array | None = None
        self.terrain: Array | None = None
        self.refusal: BadInputError | None = None  # why the mat was not found in its picture
        self.recent = RecentPictures()
        self._feed: Feed | None = phone.feed if phone else None
        self._connection: Connection | None = None  # to a network camera, until it gives its feed

    def adopt(self, known: KnownCamera) -> None:
        self.calibration, self.empty, self.terrain = known.calibration, known.empty, known.terrain
        self.origin = "remembered" if known.made_by else "handed in"
        if made_by := known.made_by:
            has_moved = is_address(self.chosen.source) and self.chosen.source != made_by.camera.source
            self.focus, self.calibrated_at = made_by.focus, made_by.camera.source if has_moved else None

    def calibrate(self, calibration: Calibration) -> None:
        """Its earlier pictures fit only its earlier calibration."""
        self.forget_calibration()
        self.calibration, self.origin, self.refusal = calibration, "fresh", None
        self.focus = self.lock()

    def forget_calibration(self) -> None:
        """For now only: it stays in the data folder until another is made."""
        self.calibration = self.empty = self.terrain = self.focus = self.calibrated_at = None

    @property
    def made_by(self) -> CalibratedCamera:
        return CalibratedCamera(replace(self.chosen, size_px=None), self.focus)

    def _connect(self) -> Connection:
        if self._connection and self._connection.is_stale:
            self.stop_connecting()
        self._connection = self._connection or Connection(self.chosen.source)
        return self._connection

    def is_connecting(self) -> bool:
        """Whether `feed` would have to wait for a network camera. Asking sets the connection going."""
        return not self._feed and is_address(self.chosen.source) and self._connect().is_pending

    def stop_connecting(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.abandon()

    def _opened(self, calibration: Calibration | None) -> Feed:
        if is_address(self.chosen.source):
            try:
                return self._connect().feed()
            finally:
                self._connection = None
        source = self.chosen.open(calibration.camera.lens.size_px if calibration else None)
        if isinstance(source, Film) and calibration:
            source.turn_for(calibration)
        return Feed(source)

    def feed(self, for_game: Calibration | None = None) -> Feed:
        """Opened when it is first needed. A game may bring its own calibration, and the picture then fits that."""
        if self._feed and for_game:
            may_need_turning = isinstance(self._feed.source, Film) and for_game != self.calibration
            if may_need_turning or self._feed.newest.image.size_px != for_game.camera.lens.size_px:
                self.close()
        if not self._feed:
            self.chosen = self.chosen.identified()
            calibrated_px = self.calibration.camera.lens.size_px if self.calibration else None
            self._feed = self._opened(for_game or self.calibration)
            if self.calibrated_at and self._feed.newest.image.size_px != calibrated_px:
                self.forget_calibration()  # it is another camera after all
        return self._feed

    def frame(self) -> Array:
        """A phone's last still is out of date while hands are over the table, so its next is waited for."""
        (feed := self.feed()).start()
        if feed.hands:
            feed.after(feed.newest, _HANDS_LEAVE_S)
        if feed.problem:
            raise BadInputError(feed.problem)
        return feed.picture()

    def checked_frame(self) -> Array:
        """One that its calibration fits."""
        frame = self.frame()  # which may show that the calibration is another camera's
        if not self.calibration:
            raise BadInputError("Find the mat first.")
        self.calibration.check_size(frame, "The camera's picture")
        self.lock()
        return self.frame()

    def view(self, of_its_own_mat: bool = False) -> tuple[Array, Overhead]:
        """Its picture, and how it stands for it. A phone is so easily moved that it must always show its own mat."""
        frame = self.checked_frame()
        assert self.calibration
        try:
            return frame, (found_on_its_mat if of_its_own_mat or self.phone else hung_for)(frame, self.calibration)[0]
        except CannotSeeError as error:
            raise BadInputError("This is another mat, or the camera has moved too far. Find the mat again.") from error

    def has_moved_to(self, pose: Camera) -> bool:
        """So far that its pictures of the mat and the terrain no longer fit."""
        return not self.calibration or math.dist(pose.eye_mm, self.calibration.camera.eye_mm) > SAME_PLACE_MM

    def modes(self) -> list[Mode]:
        """Those of a USB camera, which is closed while they are tried."""
        if not (device := self.chosen.identified().device):
            raise BadInputError("Only a USB camera's size can be chosen here. Set a network camera's in its own app.")
        self.close()
        return list(modes_of(found_again(device)))

    def lock(self, afresh: bool = False) -> float | None:
        """Done once it hangs over the table, and not while it is being aimed. Gives where the lens stands."""
        feed = self.feed()
        if not isinstance(camera := feed.source, UsbCamera):
            return None
        if camera.locks and not afresh:
            return camera.locks.focus
        with feed.halted():
            return camera.lock(None if afresh else self.focus).focus

    def close(self) -> None:
        """It is opened again when it is next needed. A phone goes on sending."""
        self.stop_connecting()
        if (feed := self._feed) and not self.phone:
            self._feed = None
            feed.close()
