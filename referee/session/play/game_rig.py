"""The rig of a game that is under way. Each camera stands at a post, which has its own calibration and pictures."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from calibration.camera import Camera
from calibration.from_mat import MatShot, is_turned_round, joined
from calibration.rig import MAX_CAMERAS
from calibration.table import Calibration
from hardware.cameras.phone import Phone
from referee.record.game_file import GameFile
from referee.session.play.posts import Post, as_stored
from referee.session.play.watching import TableWatcher
from referee.session.remembered.table import KnownCamera, known_cameras
from referee.session.setup.borrowed_mat import SAME_PLACE_MM, borrowed_mat, rig_to_join
from referee.session.setup.bystanders import Vetted, without_bystanders
from referee.session.setup.recent_pictures import RecentPictures
from referee.session.setup.table import TableSetup
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.register.registration import found_on_its_mat
from vision.scanner import Scanner


class GameRig:
    """For any thread. A post is kept when its phone leaves, since the phone may come back to it."""

    def __init__(self, setup: TableSetup, posts: Sequence[Post], watcher: TableWatcher, file: GameFile) -> None:
        self.posts = [*posts]
        self._setup, self._watcher, self._file = setup, watcher, file
        self._makeshift: set[int] = set()  # posts whose pictures are all borrowed, so that losing one costs nothing
        self._lock = threading.Lock()

    def post_of(self, phone: Phone) -> int | None:
        return next((post for post, each in self._watcher.cameras.items() if each.feed is phone.feed), None)

    def is_at(self, post: int, pose: Camera) -> bool:
        """Whether the pictures that the game holds for that post were taken from about there."""
        poses = self._watcher.scanners[post].cameras
        return math.dist(pose.eye_mm, poses.get("terrain", poses["empty"]).eye_mm) < SAME_PLACE_MM

    def leave_out(self, post: int) -> None:
        """The game carries on without its camera."""
        with self._lock:
            if [*self._watcher.cameras] == [post]:
                raise BadInputError("That is the only camera that is watching. Add a phone first.")
            self._vacate(post)
            self._file.save_setup(as_stored(self.posts))

    def _vacate(self, post: int) -> None:
        self._watcher.leave_out(post)
        self.posts[post] = replace(self.posts[post], in_use=False)

    def take_in(self, phone: Phone, frame: Array) -> None:
        """At a post of its own, if it stands about there again, or else at a new one."""
        with self._lock:
            if (post := self._own_post(phone, frame)) is None:
                post = self._new_post(phone, frame)
            else:
                self._watcher.find_again(post, frame)
            for relieved in self._relieved_by(phone, post):
                self._vacate(relieved)
            self.posts[post] = Post(phone.id)
            self._watcher.watch(post, phone.feed)
            self._file.save_setup(as_stored(self.posts))

    def _deserted(self) -> list[int]:
        """The posts whose cameras are wanted, and send nothing."""
        sending = [post for post, each in self._watcher.cameras.items() if not each.feed.problem]
        return [post for post, each in enumerate(self.posts) if each.in_use and post not in sending]

    def _relieved_by(self, phone: Phone, post: int) -> list[int]:
        """Its own earlier post, and that of a dead phone whose stand it has taken; or else one that is awaited."""
        pose, deserted = self._watcher.scanners[post].overhead.camera, self._deserted()
        own = [other for other, each in enumerate(self.posts) if each.in_use and each.phone == phone.id]
        taken_over = [other for other in deserted if self.posts[other].phone and self.is_at(other, pose)]
        awaited = [other for other in deserted if other not in self._watcher.cameras]
        return [other for other in {*own, *taken_over} or awaited[:1] if other != post]

    def _own_post(self, phone: Phone, frame: Array) -> int | None:
        for post, calibration in enumerate(self._setup.rig.calibrations):
            if self.posts[post].phone == phone.id and post not in self._watcher.cameras:
                with suppress(BadInputError):
                    calibration.check_size(frame, phone.name)
                    pose, seen = found_on_its_mat(frame, calibration)[0].camera, self._watcher.last_standing()
                    if self.is_at(post, pose) and not is_turned_round(frame, pose, calibration.size_mm, seen):
                        return post
        return None

    def _new_post(self, phone: Phone, frame: Array) -> int:
        setup, post = self._setup, self._room_for(phone)
        # If the table looks the same from both ends, it is taken to stand where it did, or where one is missing.
        own = [other for other, each in enumerate(self.posts) if each.in_use and each.phone == phone.id]
        near = next((setup.rig.calibrations[other] for other in (*own, *self._deserted())), None)
        rig = rig_to_join(known_cameras(setup.rig, setup.empty))
        calibration = joined(rig, MatShot(frame, "its picture"), near, self._watcher.last_standing())
        seen = Vetted.by_watching((frame, calibration.camera, calibration.size_mm), phone.feed, RecentPictures())
        empty, terrain = self._borrowed_pictures(calibration, seen.photo)
        calibration = without_bystanders(calibration, seen, empty)
        scanner = Scanner(calibration, setup.bases, empty, terrain, setup.notes)
        self._watcher.take_in(post, scanner)
        self._setup = setup.with_camera(post, calibration, empty, terrain)
        self._makeshift.add(post)
        if post == len(self.posts):
            self.posts.append(Post(phone.id, in_use=False))
        self._file.save_setup(self._setup.stored(self._watcher.scanners) | as_stored(self.posts))
        return post

    def _room_for(self, phone: Phone) -> int:
        """The post that costs least to take."""
        watched = {*self._watcher.cameras} - {self.post_of(phone), *self._deserted()}
        free = [post for post in range(len(self.posts)) if post not in watched]
        if spare := [post for post in free if post in self._makeshift and post not in self._deserted()]:
            return spare[0]
        if len(self.posts) < MAX_CAMERAS:
            return len(self.posts)
        if not free:
            raise BadInputError(f"The game has its {MAX_CAMERAS} cameras already.")
        return max(free, key=lambda post: (not self.posts[post].in_use, post))

    def _borrowed_pictures(self, calibration: Calibration, frame: Array) -> tuple[Array, Array | None]:
        """Of the empty mat, from any camera; and of the terrain, from one that stood in about the same place."""
        setup = self._setup
        known = dict(enumerate(known_cameras(setup.rig, setup.empty, setup.terrain)))
        near = [each for post, each in known.items() if self.is_at(post, calibration.camera)]
        terrain = borrowed_mat([KnownCamera(each.calibration, each.terrain) for each in near], calibration, frame)
        bare = [each for post, each in known.items() if setup.saw_it_bare(post)]
        empty = borrowed_mat(bare, calibration, frame) if bare else terrain
        if empty is None:
            raise BadInputError("This game has no picture of the bare mat, so it must stand where another phone stood.")
        return empty, terrain
