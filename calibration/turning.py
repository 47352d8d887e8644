"""Turns pictures the way that the calibration's were. A phone that points down cannot tell which way is up.

Most phones store the pixels as the sensor read them, with a tag that says how to turn them. So the tag is ignored.
Some phones, and most editors, turn the pixels themselves. Then only what the picture shows can tell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from tabletop.shapes import Array

_THUMBNAIL_PX = 64  # coarse enough that models, and a knock to the camera, hardly show
_BLACKED_OUT = 4  # grey levels: the room, in a stored picture
_CLEARLY_MORE_ALIKE = 0.1  # in correlation. Less, as on a plain cloth, and the likelier turn stands


def turned(picture: Array, turns: int) -> Array:
    """By so many quarter turns, counter-clockwise."""
    return np.ascontiguousarray(np.rot90(picture, turns))


@dataclass(frozen=True)
class Tagged:
    """A picture as it is stored, and the quarter turns counter-clockwise that its tag asks for."""

    stored: Array
    turns: int = 0

    @property
    def shown(self) -> Array:
        """As a picture viewer shows it."""
        return turned(self.stored, self.turns)

    def in_stored(self, shown_px: Array) -> Array:
        """Where points of the picture as it is shown lie in the stored one."""
        height, width = self.stored.shape[:2]
        x, y = shown_px.T
        ways = [(x, y), (width - 1 - y, x), (width - 1 - x, height - 1 - y), (y, height - 1 - x)]
        return np.column_stack(ways[self.turns])

    def turns_that_give(self, size_px: tuple[int, int]) -> list[int]:
        return [turns for turns in range(4) if np.rot90(self.stored, turns).shape[1::-1] == size_px]


def _thumbnail(picture: Array) -> Array:
    small = cv2.resize(picture, (_THUMBNAIL_PX, _THUMBNAIL_PX), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32)


def turns_to_match(picture: Array, reference: Array, candidates: list[int], likely: int) -> int:
    """Of the candidates, the one that makes a picture most like another of the same table."""
    ours, theirs = _thumbnail(picture), _thumbnail(reference)
    # The border of what was blacked out is the mat's outline, which both ways round may share.
    shows = cv2.erode((theirs > _BLACKED_OUT).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0

    def likeness(turns: int) -> float:
        if not shows.any():
            return turns == likely
        correlation = cv2.matchTemplate(np.rot90(ours, turns)[shows], theirs[shows], cv2.TM_CCOEFF_NORMED).item()
        return float(correlation + _CLEARLY_MORE_ALIKE * (turns == likely))

    return max(candidates, key=likeness)


def lined_up(photos: Iterable[Tagged], first_turns: int = 0) -> Iterator[Array]:
    """Photos from a camera that has not moved, all the same way round as the first."""
    first: Array | None = None
    for photo in photos:
        if first is None:
            yield (first := turned(photo.stored, first_turns))
        else:
            candidates = photo.turns_that_give((first.shape[1], first.shape[0])) or [0]  # another size is refused later
            yield turned(photo.stored, turns_to_match(photo.stored, first, candidates, first_turns))
