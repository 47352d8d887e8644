"""Reads the dice in a photo of which nothing is known, so they may be of any size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from tabletop.shapes import Array
from tabletop.throws import Die
from vision.dice.faces import FEWEST_PX, Plane, Seen, read_faces, usual_side
from vision.dice.finding import Spot, shrunk_by, spots_in
from vision.dice.networks import USUAL_PX, DiceNetworks, turned_by

_STEP = 1.5  # between the sizes that are tried; the finder knows dice over a range of two
_SMALLEST_DIE_PX = 1.2 * FEWEST_PX  # sought first. The finder's range then takes in the least that can be read
_MOST_PIXELS = 4e6  # searched at once. In a larger photo, the dice are large too
_FEWEST_TO_COMPARE = 3
_MOST_UNLIKE = 1.7  # in size, from the usual die of a photo: 16 mm against 12, and nearer the lens
_SMALLEST_PX = 24  # a shrunken photo's side, which still holds a die
_SLANTED = 0.45  # the usual lean 30 degrees from overhead, where the far dice begin to be too squashed to read
_STRETCH = 1.35  # makes a top square again at 42 degrees, and nearly so from 30 to 50
_LEAST_LEAN_OF_A_TOP = 0.15  # the same way as the other dice. A side leans the opposite way
_SAME_TOP, _SAME_DIE = 0.5, 1.1  # sides between two readings of one top, and at most from a top to its own side


def _spots(nets: DiceNetworks, photo: Array) -> list[Spot]:
    scale, spots = min(USUAL_PX / _SMALLEST_DIE_PX, (_MOST_PIXELS / photo[..., 0].size) ** 0.5), []
    while min(photo.shape[:2]) * scale >= _SMALLEST_PX:
        spots += spots_in(nets.find(shrunk_by(photo, scale)), scale)
        scale /= _STEP
    return spots


def _as_die(seen: Seen) -> Die:
    x, y = seen.centre.tolist()
    return Die((x, y), seen.face, None if seen.angle is None else -seen.angle % 360)


def _read(nets: DiceNetworks, photo: Array) -> list[Seen]:
    return read_faces(nets, Plane(photo), _spots(nets, photo))


def _of_the_usual_size(seen: Sequence[Seen]) -> list[Seen]:
    if len(seen) < _FEWEST_TO_COMPARE:
        return list(seen)
    usual = usual_side(seen)
    return [each for each in seen if 1 / _MOST_UNLIKE < each.side / usual < _MOST_UNLIKE]


def _usual_lean(seen: Sequence[Seen]) -> Array:
    """Faces that lean far up the photo are left out: in a slanted photo that is held upright, they are sides."""
    leans = [each.lean for each in seen if each.lean[1] > -_SLANTED]
    return np.asarray(np.median(leans, axis=0)) if len(leans) >= _FEWEST_TO_COMPARE else np.zeros(2)


def _read_stretched(nets: DiceNetworks, photo: Array, towards: Array) -> list[Seen]:
    """With the photo drawn out along the line to the camera. Places and angles are given as they are in the photo."""
    stretch = np.eye(2) + (_STRETCH - 1) * np.outer(towards, towards)
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * photo.shape[1::-1] @ stretch
    origin, size = corners.min(axis=0), np.ptp(corners, axis=0).astype(int).tolist()
    stretched = cv2.warpAffine(photo, np.column_stack([stretch, -origin]), size, borderValue=cv2.mean(photo))

    def in_the_photo(seen: Seen) -> Seen:
        centre = np.linalg.solve(stretch, seen.centre + origin)
        if seen.angle is None:
            return replace(seen, centre=centre)
        x, y = np.linalg.solve(stretch, turned_by(math.radians(seen.angle))[:, 0])
        return replace(seen, centre=centre, angle=math.degrees(math.atan2(y, x)))

    return [in_the_photo(each) for each in _read(nets, stretched)]


def _one_for_each_die(readings: Sequence[Seen], towards: Array) -> list[Seen]:
    """Its top, read if it can be. A die of which only a side was found is left unread."""

    def is_a_top(seen: Seen) -> bool:
        return bool(seen.lean @ towards > _LEAST_LEAN_OF_A_TOP)

    dice: list[Seen] = []
    for seen in sorted(readings, key=lambda each: (not is_a_top(each), each.face is None)):
        apart = (_SAME_TOP if is_a_top(seen) else _SAME_DIE) * seen.side
        if all(math.dist(seen.centre, die.centre) > apart for die in dice):
            dice.append(seen if is_a_top(seen) else replace(seen, face=None, angle=None))
    return dice


def dice_in_photo(nets: DiceNetworks, photo: Array) -> list[Die]:
    """Centres are in pixels. Angles turn counter-clockwise from the right, as the photo is seen."""
    seen = _of_the_usual_size(_read(nets, photo))
    lean = _usual_lean(seen)
    if (slant := np.linalg.norm(lean)) > _SLANTED:
        readings = _of_the_usual_size(seen + _read_stretched(nets, photo, lean / slant))
        seen = _one_for_each_die(readings, lean / slant)
    return [_as_die(each) for each in seen]
