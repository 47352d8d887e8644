"""Has the terrain measured: from a walk round the table, or failing that from the cameras as they stand."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from hardware.cameras.images import Image
from hardware.cameras.phone import Phone
from hardware.cameras.phones import Phones
from hardware.cameras.walk import Walk
from referee.session.remembered.pieces import has_pieces, known_pieces
from referee.session.setup.bystanders import InTheWayError
from referee.session.setup.cameras import Cameras
from referee.session.setup.table_camera import TableCamera
from referee.session.setup.task import Progress, Tasks
from referee.session.setup.terrain_layout import TerrainLayout
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.terrain.survey.surveying import Stand, Survey, survey

_MEASURING = "Measuring the terrain"
_SURVEY_SHARE = 0.93  # of the wait. The rest is for working out what the pieces hide
_STILL_IN_THE_WAY = (
    "Someone was over the table, so part of the terrain's picture is blurred, and models there may be missed. "
    "Step back, and take it again under Terrain."
)
_STAND_WITHIN_S, _STEP_BACK_WITHIN_S = 20, 15
_GLANCE_S, _RETRY_S = 0.1, 1


class Surveying:
    def __init__(
        self,
        cameras: Cameras,
        layout: TerrainLayout,
        phones: Phones,
        tasks: Tasks,
        lock: AbstractContextManager[object],
    ) -> None:
        self._cameras, self._layout, self._phones, self._tasks, self._lock = cameras, layout, phones, tasks, lock
        self.walks = 0  # that have been made
        self.awaited: TableCamera | None = None  # the walker's phone, until it stands again
        self.is_kept_waiting = False  # by someone who leans over the table
        self._walked: Survey | None = None
        self._wants_another_walk = False

    def skip_walk(self, sure: bool = False) -> None:
        """Two cameras can measure the pieces roughly, and any can know those that an earlier walk measured."""
        self._call_off_the_walk()
        saw_it_bare = [camera for camera in self._cameras.calibrated if camera.empty is not None]
        can_measure = len(saw_it_bare) > 1 or bool(saw_it_bare and has_pieces())
        self._layout.take(can_measure, sure)
        if self._layout.found:
            return
        stands = [stand for stand in self._layout.stands() if stand.empty is not None and stand.terrain is not None]
        if not stands:  # the table looks as it did when it was empty
            self._layout.take(sure=sure)
        else:
            self._tasks.start(_MEASURING, lambda progress: self._measure((), stands, progress))

    def _call_off_the_walk(self) -> None:
        """A phone takes no still while it walks, so one of the cameras must stand again before the terrain is taken."""
        if walk := self._phones.walk:
            self._phones.walks.give_up(phone := walk.phone)
            if phone.feed.is_open and any(camera.phone is phone for camera in self._cameras.calibrated):
                raise BadInputError(f"The walk is called off. Stand {phone.name} where it was, and press that again.")

    def _measure(self, walk: Sequence[Array], stands: Sequence[Stand], progress: Progress) -> Survey:
        """It holds no lock meanwhile, so that the cameras are still looked after."""
        measured = survey(walk, stands, lambda share: progress(share * _SURVEY_SHARE), known_pieces())
        with self._lock:
            progress(_SURVEY_SHARE)
            self._layout.take_survey(measured)
        return measured

    def offer_walk(self, again: bool = False) -> None:
        """It is on offer from when the mat is found, until one is made or every piece is known."""
        measured = self._layout.survey
        self._wants_another_walk |= again
        is_needed = not measured or (measured.unmeasured and measured is not self._walked)
        if self._cameras.calibrated and (is_needed or self._wants_another_walk) and not self._tasks.is_busy:
            self._phones.ask_for_walk(self._take_walk)
        elif not self._phones.walk:
            self._phones.stop_asking_for_walk()

    def _take_walk(self, walk: Walk) -> None:
        """The terrain's pictures are taken afterwards, since the walker's phone is never put back quite as it was."""
        last_still = walk.phone.feed.newest.image

        def work(progress: Progress) -> None:
            self._wait_to_be_stood(walk.phone, last_still, progress)
            doubts = self._take_once_clear(progress)
            with self._lock:
                stands = self._layout.stands()
            self._walked = self._measure(walk.pictures(), stands, progress)
            self._walked.doubts.extend(doubts)

        self._tasks.start(_MEASURING, work)
        self.walks, self._wants_another_walk = self.walks + 1, False

    def _take_once_clear(self, progress: Progress) -> list[str]:
        """Nobody is at the laptop to be asked, and the walk must not be lost. What has not moved by then is terrain."""
        give_up = time.monotonic() + _STEP_BACK_WITHIN_S
        try:
            while True:
                with self._lock, suppress(InTheWayError):
                    progress(0)
                    if self._layout.is_among_models:
                        return []
                    if time.monotonic() > give_up:
                        return [_STILL_IN_THE_WAY] if self._layout.take_whoever_is_there() else []
                    self._layout.take(for_a_survey=True)
                    return []
                self.is_kept_waiting = True
                time.sleep(_RETRY_S)
        finally:
            self.is_kept_waiting = False

    def _wait_to_be_stood(self, phone: Phone, last_still: Image, progress: Progress) -> None:
        """If it is one of the cameras. Where there are others, it can take its picture later."""
        cameras = self._cameras.calibrated
        self.awaited = camera = next((each for each in cameras if each.phone is phone), None)
        give_up = time.monotonic() + (_STAND_WITHIN_S if len(cameras) > 1 else math.inf)
        try:
            while camera and time.monotonic() < give_up:
                progress(0)
                frame = phone.feed.newest
                if phone.is_sending and frame.settled and frame.image is not last_still:
                    with self._lock, suppress(BadInputError):
                        if not camera.has_moved_to(camera.view()[1].camera):
                            return
                    time.sleep(_RETRY_S)  # it has been put down somewhere else, and may yet be placed there
                time.sleep(_GLANCE_S)
        finally:
            self.awaited = None
