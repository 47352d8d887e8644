"""Takes phones into a game that is under way: one that comes late, a spare, or one that has been stood elsewhere."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from calibration.camera import Camera
from calibration.from_mat import MatShot, joined
from calibration.outline import find_outline
from calibration.rig import MAX_CAMERAS
from calibration.table import Calibration, table_corners
from hardware.cameras import Frame
from hardware.cameras.images import Image
from hardware.cameras.phone import Phone
from hardware.cameras.phones import Phones
from hardware.workers import Worker
from referee.record.game_file import GameFile
from referee.session.play.posts import Post, as_stored
from referee.session.play.watching import TableWatcher
from referee.session.remembered.table import KnownCamera, known_cameras
from referee.session.setup.borrowed_mat import borrowed_mat
from referee.session.setup.table import TableSetup
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.register.registration import found_on_its_mat
from vision.scanner import Scanner

_LOOK_EVERY_S = 0.5
_RETRY_S = 1.5  # looking for the mat takes a core for a second or two, which the game needs
_ASTRAY_S = 5  # any less, and someone may only be standing in its way
_SAME_PLACE_MM = 200  # from farther off, terrain leans too differently for the old picture of it to do
_FINDING = "It is finding its place. Stand it with the whole mat in its picture, and let go."
_AWAITED = "It has not come back. Open its camera page, or scan the camera code with any phone."


@dataclass(frozen=True)
class CameraStatus:
    camera: int | None  # its place in the rig, if it has one
    name: str
    problem: str | None


def _is_near(camera: Camera, other: Camera) -> bool:
    return math.dist(camera.eye_mm, other.eye_mm) < _SAME_PLACE_MM


class Joining:
    """A place in the rig is kept when its phone leaves, since the phone may come back to it."""

    def __init__(
        self, setup: TableSetup, posts: Sequence[Post], watcher: TableWatcher, file: GameFile, phones: Phones
    ) -> None:
        self._setup, self._posts, self._watcher, self._file, self._phones = setup, [*posts], watcher, file, phones
        self._tried: dict[Phone, tuple[Image, bool]] = {}  # the last picture that the mat was looked for in
        self._refusals: dict[Phone, str] = {}
        self._makeshift: set[int] = set()  # places whose pictures are all borrowed, so that losing one costs nothing
        self._lock = threading.Lock()
        self._worker = Worker("search for phones", self._look)

    def start(self) -> None:
        self._worker.start()

    def _place_of(self, phone: Phone) -> int | None:
        return next((camera for camera, each in self._watcher.cameras.items() if each.feed is phone.feed), None)

    def _name(self, camera: int) -> str:
        phone = next((each for each in self._phones.joined if each.id == self._posts[camera].phone), None)
        return phone.name if phone else f"Camera {camera + 1}"

    @property
    def statuses(self) -> list[CameraStatus]:
        """Each camera that is watching, each phone that is about to, and each camera that is still awaited."""
        problems, posts = self._watcher.problems, self._posts
        coming = [phone for phone in self._phones.joined if phone.feed.is_open and self._place_of(phone) is None]
        awaited = [camera for camera, post in enumerate(posts) if post.in_use and camera not in problems]
        return [
            *(CameraStatus(camera, self._name(camera), problem) for camera, problem in problems.items()),
            *(CameraStatus(None, phone.name, self._refusals.get(phone, _FINDING)) for phone in coming),
            *(CameraStatus(camera, self._name(camera), _AWAITED) for camera in awaited[len(coming) :]),
        ]

    def leave_out(self, camera: int) -> None:
        """The game carries on without it. A phone that is stood again comes back by itself."""
        with self._lock:
            if camera not in range(len(self._posts)):
                raise BadInputError("The game has no such camera.")
            if [*self._watcher.cameras] == [camera]:
                raise BadInputError("That is the only camera that is watching. Add a phone first.")
            self._vacate(camera)
            self._file.save_setup(as_stored(self._posts))

    def _vacate(self, camera: int) -> None:
        self._watcher.leave_out(camera)
        self._posts[camera] = replace(self._posts[camera], in_use=False)

    def _look(self) -> float:
        pause = _LOOK_EVERY_S
        for phone in self._phones.joined:
            frame = phone.feed.newest
            if (
                phone.is_sending
                and self._tried.get(phone) != (frame.image, frame.settled)
                and self._needs_a_place(phone)
            ):
                self._tried[phone], pause = (frame.image, frame.settled), _RETRY_S
                self._try(phone, frame)
            self._guide(phone)
        return pause

    def _try(self, phone: Phone, frame: Frame) -> None:
        if not frame.settled:  # until it knows where the table is, it waits for the whole room to be still
            phone.outline_px = find_outline(frame.picture)
            return
        try:
            with self._lock:
                self._take_in(phone, frame.picture)
            self._refusals.pop(phone, None)
        except BadInputError as error:
            self._refusals[phone] = str(error)

    def _needs_a_place(self, phone: Phone) -> bool:
        if (camera := self._place_of(phone)) is None:
            return True
        if not (watcher := self._watcher.cameras.get(camera)):
            return False
        if watcher.blind_since:
            return time.monotonic() > watcher.blind_since + _ASTRAY_S
        return not self._stands_at(camera, self._watcher.scanners[camera].overhead.camera)

    def _stands_at(self, camera: int, pose: Camera) -> bool:
        """Whether the pictures that the game holds for that place were taken from about there."""
        references = self._watcher.scanners[camera].cameras
        return _is_near(pose, references.get("terrain", references["empty"]))

    def _guide(self, phone: Phone) -> None:
        if (camera := self._place_of(phone)) is None:
            phone.advice, phone.size_px = self._refusals.get(phone, _FINDING), None
        else:
            pose, problem = self._watcher.scanners[camera].overhead.camera, self._watcher.problems.get(camera)
            phone.advice = (problem or "") if phone.is_sending else ""  # it knows why it is not
            phone.outline_px = pose.to_pixels(table_corners(self._setup.size_mm))
            phone.size_px = pose.lens.size_px

    def _take_in(self, phone: Phone, frame: Array) -> None:
        before = self._place_of(phone)
        if (camera := self._own_place(phone, frame)) is not None:
            self._watcher.find_again(camera, frame)
        else:
            camera = self._new_place(phone, frame)
        pose = self._watcher.scanners[camera].overhead.camera
        gone = [each for each in self._deserted() if each != camera and self._posts[each].phone]
        own = [each for each in gone if self._posts[each].phone == phone.id or self._stands_at(each, pose)]
        awaited = [each for each in self._deserted() if each != camera and each not in self._watcher.cameras]
        is_awaited_here = camera < len(self._posts) and self._posts[camera].in_use
        for each in {*own, *([] if own or is_awaited_here else awaited[:1]), before} - {None, camera}:
            assert each is not None
            self._vacate(each)
        self._posts[camera : camera + 1] = [Post(phone.id)]
        self._watcher.watch(camera, phone.feed)
        self._file.save_setup(as_stored(self._posts))

    def _deserted(self) -> list[int]:
        """The places whose cameras are wanted, and send nothing."""
        sending = [camera for camera, each in self._watcher.cameras.items() if not each.feed.problem]
        return [camera for camera, post in enumerate(self._posts) if post.in_use and camera not in sending]

    def _own_place(self, phone: Phone, frame: Array) -> int | None:
        """One that it stood at earlier, if it stands about there again."""
        for camera, (post, calibration) in enumerate(zip(self._posts, self._setup.rig.calibrations, strict=True)):
            if post.phone == phone.id and camera not in self._watcher.cameras:
                with suppress(BadInputError):
                    calibration.check_size(frame, phone.name)
                    if self._stands_at(camera, found_on_its_mat(frame, calibration)[0].camera):
                        return camera
        return None

    def _new_place(self, phone: Phone, frame: Array) -> int:
        setup, before, deserted = self._setup, self._place_of(phone), self._deserted()
        likeliest = [each for each in deserted if self._posts[each].phone == phone.id] or deserted
        near = next((setup.rig.calibrations[each] for each in (*likeliest, before) if each is not None), None)
        calibration = joined(setup.rig, MatShot(frame, "its picture"), near)
        empty, terrain = self._borrowed_pictures(calibration, frame)
        scanner = Scanner(calibration, setup.bases, empty, terrain, setup.notes)
        camera = self._room(before)
        self._watcher.leave_out(camera)
        self._watcher.take_in(camera, scanner)
        self._setup = setup.with_camera(camera, calibration, empty, terrain)
        self._makeshift.add(camera)
        posts = [*self._posts, Post(phone.id, in_use=False)][: len(self._setup.empty)]
        self._posts = posts
        self._file.save_setup(self._setup.stored(self._watcher.scanners) | as_stored(posts))
        return camera

    def _borrowed_pictures(self, calibration: Calibration, frame: Array) -> tuple[Array, Array | None]:
        """Of the empty mat, from any camera; and of the terrain, from one that stood in about the same place."""
        setup = self._setup
        known = known_cameras(setup.rig, setup.empty, setup.terrain)
        near = [
            KnownCamera(each.calibration, each.terrain)
            for camera, each in enumerate(known)
            if self._stands_at(camera, calibration.camera)
        ]
        terrain = borrowed_mat(near, calibration, frame)
        bare = [each for camera, each in enumerate(known) if setup.saw_it_bare(camera)]
        empty = borrowed_mat(bare, calibration, frame) if bare else terrain
        if empty is None:
            raise BadInputError("This game has no picture of the bare mat, so it must stand where another phone stood.")
        return empty, terrain

    def _room(self, own: int | None) -> int:
        """The place in the rig that costs least to take."""
        places = range(len(self._posts))
        free = [each for each in places if each == own or each not in self._watcher.cameras]
        if spare := [each for each in free if each in self._makeshift]:
            return spare[0]
        if len(places) < MAX_CAMERAS:
            return len(places)
        if not free:
            raise BadInputError(f"The game has its {MAX_CAMERAS} cameras already.")
        return free[-1]

    def close(self) -> None:
        self._worker.close()
