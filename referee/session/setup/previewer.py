"""Looks through each camera while the set-up page is open, and puts phones on the mat as they are stood."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from hardware.cameras.images import Image
from hardware.cameras.phone import Phone
from hardware.workers import Worker
from referee.session.setup.preparation import Preparation
from referee.session.setup.previews import Preview, advice_on, renewed
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from vision.advice import Advice

AIM = "Tilt it until the whole mat shows, and let go."
_AIMED = "It sees the mat. Leave it standing here."
_LOOK_EVERY_S = 0.2
_PAGE_GONE_S = 10  # it asks twice a second while it is on the screen


class Previewer:
    """It opens no camera until the page has asked, and rests while a game `is_played` or the sheet is shown."""

    def __init__(self, table: Preparation, is_played: Callable[[], bool]) -> None:
        self._table, self._is_played = table, is_played
        self._previews: dict[TableCamera, Preview] = {}
        self._advice: dict[TableCamera, list[Advice]] = {}
        self._tried: dict[TableCamera, Image | None] = {}  # each phone's last picture that was worked on
        self.placing: TableCamera | None = None  # the phone whose place is being worked out
        self._asked_at = -math.inf
        self._worker = Worker("look through the cameras", self._look)
        self._starting = threading.Lock()  # taken once, by the first to ask

    def keep_looking(self) -> None:
        self._asked_at = time.monotonic()
        if self._starting.acquire(blocking=False):
            self._worker.start()

    def of(self, camera: TableCamera) -> Preview:
        return self._previews.get(camera) or Preview(self._worker.failure)

    def advice(self, camera: TableCamera) -> list[Advice]:
        return [*self.of(camera).advice, *self._advice.get(camera, ())]

    def _look(self) -> float:
        # It never waits long for the lock, so whoever holds that can close it.
        if time.monotonic() < self._asked_at + _PAGE_GONE_S and self._table.lock.acquire(timeout=_LOOK_EVERY_S):
            try:
                if not (self._is_played() or self._table.calibrating.sheet):
                    self._look_through_each()
            finally:
                self._table.lock.release()
        return _LOOK_EVERY_S

    def _look_through_each(self) -> None:
        cameras = self._table.cameras
        cameras.notice_arrivals()
        self._previews = {camera: renewed(self._previews.get(camera, Preview()), camera) for camera in cameras}
        seeing = (camera for camera, preview in self._previews.items() if preview.image and not preview.problem)
        self._advice = {camera: advice_on(camera) for camera in seeing}
        for camera in cameras:
            if camera.phone:
                self._settle_in(camera)
                self._guide(camera.phone, camera)
        self._table.surveying.offer_walk()

    def _settle_in(self, camera: TableCamera) -> None:
        """Once for each picture that a phone sends while it stands still."""
        preview, table = self.of(camera), self._table
        if self._tried.get(camera) is preview.image or not (preview.image and camera.feed().newest.settled):
            return
        if preview.problem or not (table.cameras.known and preview.outline_px is not None):
            return
        self._tried[camera] = preview.image
        camera.refusal = None
        if not preview.pose or camera.has_moved_to(preview.pose):
            self.placing = camera
            try:
                table.calibrating.place(camera, preview.image.picture)
                self._previews[camera] = renewed(preview, camera)
            except BadInputError as error:
                camera.refusal = error
                return
            finally:
                self.placing = None
        if camera.terrain is None:
            with suppress(BadInputError):  # its terrain is then picked out from among the models
                table.terrain.catch_up(camera)

    def _guide(self, phone: Phone, camera: TableCamera) -> None:
        preview = self.of(camera)
        phone.outline_px, phone.size_px = preview.outline_px, None
        faults = (advice.text for advice in preview.advice if advice.ok is False)
        phone.advice = AIM if preview.outline_px is None else next(faults, _AIMED)

    def close(self) -> None:
        self._worker.close()
