"""Reads the dice on a calibrated table, where their size and lean are known."""

from __future__ import annotations

from functools import partial

import cv2
import numpy as np

from calibration.camera import Camera
from tabletop.shapes import Array
from tabletop.throws import Die
from vision.dice.cocked import Ground, is_cocked
from vision.dice.faces import Plane, Seen, read_faces
from vision.dice.finding import Spot, shrunk_by, spots_in
from vision.dice.networks import DiceNetworks
from vision.dice.slanted import Slanted, is_a_side, is_cocked_sideways
from vision.network import CELL_PX
from vision.overhead import MARGIN, cells_under, grown
from vision.terrain.changes import TerrainChanges

MOST_LEAN = 0.85  # 40 degrees from overhead. Beyond it, a die's side shows as well as its top

_SEEMS_COCKED = 0.78  # lean, beyond which most flat dice do
_SIDES_MM = (9, 23)  # as they appear, which is larger on a hill
_FINDER_PX_PER_MM = 0.85  # puts those sizes in the finder's range
_CONTEXT_MM = 20  # the finder sees this far around a die
_PATCH_MM = 18  # holds the largest die's face
_UNCHANGED = 0.9  # correlation between two pictures of one place; light and noise leave it above this


def _spots(nets: DiceNetworks, picture: Array, wanted: Array) -> list[Spot]:
    """In millimetres, where they appear on the table."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(grown(wanted, _CONTEXT_MM).astype(np.uint8))
    search = np.zeros(wanted.shape, np.uint8)
    for left, top, width, height, _ in boxes[1:]:  # one box may lie within another, and need not be searched twice
        search[top : top + height, left : left + width] = 1
    spots = []
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(search)[2][1:] * CELL_PX:
        window = shrunk_by(picture[top : top + height, left : left + width], _FINDER_PX_PER_MM)
        for spot in spots_in(nets.find(window), _FINDER_PX_PER_MM):
            spots.append(Spot(np.add(spot.centre, (left, top)) - MARGIN, spot.side, spot.confidence))
    return [spot for spot in spots if cells_under(spot.centre[None], wanted)]


def flat_lean(camera: Camera, points_mm: Array) -> Array:
    """That of a die that lies flat."""
    return np.asarray((camera.eye_mm[:2] - points_mm) / camera.eye_mm[2])


def _as_die(seen: Seen, camera: Camera, cocked: bool) -> Die:
    lean, (x, y) = flat_lean(camera, seen.centre), camera.lifted(seen.centre, seen.side).tolist()
    # A model's head and shoulders can pass for pips, so a table asks for more certainty than a photo of dice does.
    if not seen.surely_a_die:
        return Die((x, y), None)
    if not cocked and np.linalg.norm(lean) <= MOST_LEAN:
        return Die((x, y), seen.face, seen.angle)
    if np.linalg.norm(lean) > _SEEMS_COCKED and not is_cocked_sideways(seen, camera):
        return Slanted((x, y), seen.face, seen.angle)
    return Die((x, y), None)


def looks_the_same(point_mm: Array, picture: Array, other: Array) -> bool:
    """Whether a die's worth of two overhead pictures holds the same pattern, to within a millimetre."""
    x, y = (point_mm + MARGIN).tolist()
    patch = cv2.getRectSubPix(picture, (_PATCH_MM, _PATCH_MM), (x, y))
    wider = cv2.getRectSubPix(other, (_PATCH_MM + 2, _PATCH_MM + 2), (x, y))
    return bool(cv2.matchTemplate(wider, patch, cv2.TM_CCOEFF_NORMED).max() > _UNCHANGED)


def dice_on_table(
    nets: DiceNetworks, frame: Array, picture: Array, camera: Camera, wanted: Array, earlier: TerrainChanges | None
) -> list[Die]:
    """They are found in the `wanted` cells of the overhead `picture`, and read in the camera's own `frame`.

    What the `earlier` pictures show too is only the mat's print, or terrain. Some of the dice may be `Slanted`."""
    spots = _spots(nets, picture, wanted)
    if earlier:
        spots = [spot for spot in spots if not looks_the_same(spot.centre, picture, earlier.reference)]
    seen = read_faces(nets, Plane(frame, camera.to_pixels, partial(flat_lean, camera)), spots)
    ground = Ground(picture, earlier.empty) if earlier else None
    dice = [each for each in seen if _SIDES_MM[0] < each.side < _SIDES_MM[1]]
    dice = [each for each in dice if not is_a_side(each, dice, camera)]
    return [_as_die(die, camera, is_cocked(die, dice, camera, ground)) for die in dice]
