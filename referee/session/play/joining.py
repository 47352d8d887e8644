"""Takes phones into a game that is under way: one that comes late, a spare, or one that has been stood elsewhere."""

from __future__ import annotations

import time
from dataclasses import dataclass

from calibration.outline import find_outline
from calibration.table import table_corners
from hardware.cameras import Frame
from hardware.cameras.images import Image
from hardware.cameras.phone import Phone
from hardware.cameras.phones import Phones
from hardware.workers import Worker
from referee.session.play.game_rig import GameRig
from referee.session.play.watching import TableWatcher
from tabletop.errors import BadInputError

_LOOK_EVERY_S = 0.5
_RETRY_S = 1.5  # looking for the mat takes a core for about as long, and the game needs it too
_ASTRAY_S = 5  # any less, and someone may only be standing in its way
_FINDING = "It is finding its place. Stand it with the whole mat in its picture, and let go."
_AWAITED = "It has not come back. Open its camera page, or scan the camera code with any phone."


@dataclass(frozen=True)
class CameraStatus:
    post: int | None  # if it has one yet
    name: str
    problem: str | None


class Joining:
    def __init__(self, rig: GameRig, watcher: TableWatcher, phones: Phones) -> None:
        self._rig, self._watcher, self._phones = rig, watcher, phones
        self._tried: dict[Phone, tuple[Image, bool]] = {}  # the last picture that the mat was looked for in
        self._refusals: dict[Phone, str] = {}
        self._worker = Worker("search for phones", self._look)

    def start(self) -> None:
        self._worker.start()

    @property
    def statuses(self) -> list[CameraStatus]:
        """Each camera that is watching, each phone that is about to, and each camera that is still awaited."""
        problems, phones, posts = self._watcher.problems, self._phones.joined, [*self._rig.posts]
        names = {phone.id: phone.name for phone in phones}

        def status(post: int, problem: str | None) -> CameraStatus:
            return CameraStatus(post, names.get(posts[post].phone or "", f"Camera {post + 1}"), problem)

        coming = [phone for phone in phones if phone.feed.is_open and self._rig.post_of(phone) is None]
        awaited = [post for post, each in enumerate(posts) if each.in_use and post not in problems]
        # Each phone that is coming stands in for one that is awaited, and first of all for itself.
        awaited.sort(key=lambda post: posts[post].phone not in {phone.id for phone in coming})
        return [
            *(status(post, problem) for post, problem in problems.items()),
            *(CameraStatus(None, phone.name, self._advice_for(phone)) for phone in coming),
            *(status(post, _AWAITED) for post in awaited[len(coming) :]),
        ]

    def leave_out(self, name: str) -> None:
        """A phone that has died comes back by itself. One that is still sending must scan the code again."""
        status = next((each for each in self.statuses if each.name == name), None)
        if not status:
            raise BadInputError("The game has no such camera.")
        if status.post is not None:
            self._rig.leave_out(status.post)
        for phone in self._phones.joined:
            if phone.name == name and phone.feed.is_open:
                self._phones.dismiss(phone.id)

    def _advice_for(self, newcomer: Phone) -> str:
        return self._worker.failure or self._refusals.get(newcomer, _FINDING)

    def _look(self) -> float:
        pause = _LOOK_EVERY_S
        for phone in self._phones.joined:
            frame = phone.feed.newest
            is_new = phone.is_sending and self._tried.get(phone) != (frame.image, frame.settled)
            if is_new and self._needs_a_post(phone):
                self._tried[phone] = (frame.image, frame.settled)
                pause = pause if self._try(phone, frame) else _RETRY_S
            self._guide(phone)
        return pause

    def _needs_a_post(self, phone: Phone) -> bool:
        post = self._rig.post_of(phone)
        if post is None or not (watcher := self._watcher.cameras.get(post)):
            return True
        if watcher.blind_since:
            return time.monotonic() > watcher.blind_since + _ASTRAY_S
        return not self._rig.is_at(post, self._watcher.scanners[post].overhead.camera)

    def _try(self, phone: Phone, frame: Frame) -> bool:
        if not frame.settled:  # until it knows where the table is, it waits for the whole room to be still
            phone.outline_px = find_outline(frame.picture)
            return False
        try:
            self._rig.take_in(phone, frame.picture)
        except BadInputError as error:
            self._refusals[phone] = str(error)
            return False
        self._refusals.pop(phone, None)
        return True

    def _guide(self, phone: Phone) -> None:
        if (post := self._rig.post_of(phone)) is None:
            phone.advice, phone.size_px = self._advice_for(phone), None
            return
        overhead, problem = self._watcher.scanners[post].overhead, self._watcher.problems.get(post)
        phone.advice = (problem or "") if phone.is_sending else ""  # it knows why it is not
        phone.outline_px = overhead.camera.to_pixels(table_corners(overhead.size_mm))
        phone.size_px = overhead.camera.lens.size_px

    def close(self) -> None:
        self._worker.close()
