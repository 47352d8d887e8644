"""Reads the dice in a photo of which nothing is known, so they may be of any size."""

from __future__ import annotations

from statistics import median

from tabletop.shapes import Array
from tabletop.throws import Die
from vision.dice.faces import FEWEST_PX, Plane, Seen, read_faces
from vision.dice.finding import Spot, shrunk_by, spots_in
from vision.dice.networks import USUAL_PX, DiceNetworks

_STEP = 1.5  # between the sizes that are tried; the finder knows dice over a range of two
_SMALLEST_DIE_PX = 1.2 * FEWEST_PX  # sought first. The finder's range then takes in the least that can be read
_MOST_PIXELS = 4e6  # searched at once. In a larger photo, the dice are large too
_FEWEST_TO_COMPARE = 3
_MOST_UNLIKE = 1.7  # in size, from the usual die of a photo: 16 mm against 12, and nearer the lens
_SMALLEST_PX = 24  # a shrunken photo's side, which still holds a die


def _spots(nets: DiceNetworks, photo: Array) -> list[Spot]:
    scale, spots = min(USUAL_PX / _SMALLEST_DIE_PX, (_MOST_PIXELS / photo[..., 0].size) ** 0.5), []
    while min(photo.shape[:2]) * scale >= _SMALLEST_PX:
        spots += spots_in(nets.find(shrunk_by(photo, scale)), scale)
        scale /= _STEP
    return spots


def _as_die(seen: Seen) -> Die:
    x, y = seen.centre.tolist()
    return Die((x, y), seen.face, None if seen.angle is None else -seen.angle % 360)


def dice_in_photo(nets: DiceNetworks, photo: Array) -> list[Die]:
    """Centres are in pixels. Angles turn counter-clockwise from the right, as the photo is seen."""
    seen = read_faces(nets, Plane(photo), _spots(nets, photo))
    if len(seen) >= _FEWEST_TO_COMPARE:
        usual = median(each.side for each in seen)
        seen = [each for each in seen if 1 / _MOST_UNLIKE < each.side / usual < _MOST_UNLIKE]
    return [_as_die(each) for each in seen]
