"""A camera's last few pictures, a second or more apart, by which a person is told from terrain. None is stored."""

from __future__ import annotations

import time
from dataclasses import dataclass

from calibration.stirring import Glance, Stirring
from hardware.cameras import Feed
from tabletop.errors import BadInputError
from tabletop.shapes import Array

APART_S = 1.0
_KEPT = 3  # whoever sways back to just where they were in one picture is somewhere else in the next
_ANSWERS_WITHIN = 3  # times APART_S. A phone that sends no other still is trusted to have seen nothing move
_LOOKS_BETWEEN = 10
_HANDS_LEAVE_S = 8  # a phone sends several stills by then, even if they stay


@dataclass(frozen=True)
class _Seen:
    picture: Array
    glance: Glance
    at: float


class RecentPictures:
    def __init__(self) -> None:
        self._seen: tuple[_Seen, ...] = ()
        self._asked_at: float | None = None

    def forget(self) -> None:
        self._seen, self._asked_at = (), None

    def _glance_at(self, picture: Array) -> Glance:
        return next((each.glance for each in self._seen if each.picture is picture), None) or Glance(picture)

    def _keep(self, picture: Array) -> None:
        alike = [each for each in self._seen if each.picture.shape == picture.shape]
        self._seen = (*alike, _Seen(picture, self._glance_at(picture), time.monotonic()))[-_KEPT:]
        self._asked_at = None

    def look(self, feed: Feed, insist: bool = True) -> bool:
        """Keeps the newest picture if one is due, and says so. A phone sends none unasked while its table rests."""
        now = time.monotonic()
        if self._seen and now < self._seen[-1].at + APART_S:
            return False
        picture = feed.picture()
        if self._seen and picture is self._seen[-1].picture:
            if insist and self._asked_at is None:
                self._asked_at = now
                feed.ask_again()
            if self._asked_at is None or feed.hands or now < self._asked_at + _ANSWERS_WITHIN * APART_S:
                return False
        self._keep(picture)
        return True

    def stirring_in(self, picture: Array) -> Stirring | None:
        """None until there are enough pictures to tell."""
        seen = [each for each in self._seen if each.picture.shape == picture.shape]
        if len(seen) < _KEPT:
            return None
        return Stirring.between(self._glance_at(picture), [each.glance for each in seen if each.picture is not picture])

    def watched(self, feed: Feed, picture: Array, part: Array) -> Stirring:
        """If the earlier pictures do not vouch for that `part` of it, later ones are waited for."""
        if (stirring := self.stirring_in(picture)) and not stirring.reaches(part):
            return stirring
        self.forget()
        self._keep(picture)
        give_up = time.monotonic() + _HANDS_LEAVE_S
        while len(self._seen) < _KEPT:
            time.sleep(APART_S / _LOOKS_BETWEEN)
            if feed.problem:
                raise BadInputError(feed.problem)
            if feed.hands and time.monotonic() > give_up:
                raise BadInputError("Something is moving over the table. Step back, and try again.")
            self.look(feed)
        if not (stirring := self.stirring_in(picture)):
            raise BadInputError("The camera's picture has changed its size. Try again.")
        return stirring
