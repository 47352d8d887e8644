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
from vision.dice.viewpoint import Viewpoint, viewpoint_of

_STEP = 1.5  # between the sizes that are tried; the finder knows dice over a range of two
_SMALLEST_DIE_PX = 1.2 * FEWEST_PX  # sought first. The finder's range then takes in the least that can be read
_MOST_PIXELS = 4e6  # searched at once. In a larger photo, the dice are large too
_FEWEST_TO_COMPARE = 3
_MOST_UNLIKE = 1.7  # in size, from the usual die of a photo: 16 mm against 12, and nearer the lens
_SMALLEST_PX = 24  # a shrunken photo's side, which still holds a die
_A_DIE_WITH_A_LOGO = 0.95  # the chance that it is a die. Any printed token or square may pass for one with less
_A_DIE_WITH_NO_FACE = 0.8  # the same. With less, it is far more often a patch of a busy mat
_SLANTED = 0.33  # the usual lean 22 degrees from overhead. In a close photo, the far dice are then seen from 40
_STRETCH = 1.35  # makes a top square again at 42 degrees, and nearly so from 30 to 50
_SURELY_A_TOP, _SURELY_A_SIDE = 0.4, 0.65  # how far astray a lean is. Between them, a face that lies alone is a top
_SAME_TOP, _SAME_DIE = 0.5, 1.1  # sides between two readings of one top, and at most from a top to its own side


def _spots(nets: DiceNetworks, photo: Array) -> list[Spot]:
    scale, spots = min(USUAL_PX / _SMALLEST_DIE_PX, (_MOST_PIXELS / photo[..., 0].size) ** 0.5), []
    while min(photo.shape[:2]) * scale >= _SMALLEST_PX:
        spots += spots_in(nets.find(shrunk_by(photo, scale)), scale)
        scale /= _STEP
    return spots


def _as_die(seen: Seen) -> Die:
    x, y = seen.centre.tolist()
    if seen.face == "symbol" and seen.confidence < _A_DIE_WITH_A_LOGO:
        return Die((x, y), None)
    return Die((x, y), seen.face, None if seen.angle is None else -seen.angle % 360)


def _read(nets: DiceNetworks, photo: Array) -> list[Seen]:
    return read_faces(nets, Plane(photo), _spots(nets, photo))


def _of_the_usual_size(seen: Sequence[Seen]) -> list[Seen]:
    if len(seen) < _FEWEST_TO_COMPARE:
        return list(seen)
    usual = usual_side(seen)
    return [each for each in seen if 1 / _MOST_UNLIKE < each.side / usual < _MOST_UNLIKE]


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


def _one_for_each_die(readings: Sequence[Seen], viewpoint: Viewpoint) -> list[Seen]:
    """Its top, read if it can be. It is left unread if only a side was found, or if two readings differ."""
    tops = [each for each in readings if viewpoint.astray(each) < _SURELY_A_SIDE]
    sides = [each for each in readings if viewpoint.astray(each) >= _SURELY_A_SIDE]
    dice: list[Seen] = []

    def is_near(one: Seen, other: Seen, sides_apart: float) -> bool:
        return math.dist(one.centre, other.centre) < sides_apart * one.side

    def may_be_a_side(top: Seen) -> bool:
        return viewpoint.astray(top) > _SURELY_A_TOP

    for top in sorted(tops, key=may_be_a_side):
        if not any(is_near(top, die, _SAME_DIE if may_be_a_side(top) else _SAME_TOP) for die in dice):
            read = [each for each in tops if each.face is not None and is_near(top, each, _SAME_TOP)]
            agreed = len({each.face for each in read}) == 1
            dice.append(read[0] if agreed else replace(top, face=None, angle=None))
    for side in sides:
        if not any(is_near(side, die, _SAME_DIE) for die in dice):
            dice.append(replace(side, face=None, angle=None))
    return dice


def _read_again_if_slanted(nets: DiceNetworks, photo: Array, seen: list[Seen]) -> list[Seen]:
    viewpoint = viewpoint_of(seen, photo.shape[1::-1])
    lean = viewpoint.flat_lean(np.median([each.centre for each in seen], axis=0))
    if (slant := np.linalg.norm(lean)) <= _SLANTED:
        return seen
    again = _read_stretched(nets, photo, lean / slant)
    return _one_for_each_die(_of_the_usual_size(seen + again), viewpoint)


def dice_in_photo(nets: DiceNetworks, photo: Array) -> list[Die]:
    """Centres are in pixels. Angles turn counter-clockwise from the right, as the photo is seen."""
    nets = nets.for_photos()
    seen = _of_the_usual_size(_read(nets, photo))
    if len(seen) >= _FEWEST_TO_COMPARE:
        seen = _read_again_if_slanted(nets, photo, seen)
    return [_as_die(each) for each in seen if each.face is not None or each.confidence > _A_DIE_WITH_NO_FACE]
