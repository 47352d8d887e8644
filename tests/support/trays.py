"""A phone's close photo of coloured and marbled dice in a felt tray, with exact truth."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from hardware.virtual.dice import any_make
from hardware.virtual.dice_blocks import any_block_make
from hardware.virtual.dice_render import draw_dice
from tests.support.dice import marked, scattered, upper_face
from training.dice.backdrops import any_lamps, beyond_a_wall, felt, view_from, wall_in, wall_shadow
from training.dice.scenes import through_a_camera
from vision.dice.in_photos import dice_in_photo

SIDE_MM, PX_PER_MM, DICE = 200, 4, 12
SIDE_PX = SIDE_MM * PX_PER_MM
_USUAL_DIE_MM = 14
_SNAPSHOT_SCALE = 0.35  # which leaves 17 pixels along a small die's side
_TRAY_MM = 80  # from its middle to a wall
_CLEAR_MM = 11  # from a wall to the middle of a die that touches it


def _marbled_or_not(rng, marbled, snapshot):
    """With pips, and perhaps a logo."""
    while True:
        make = (any_block_make if snapshot else any_make)(rng, rng.choice([12, 16, 16]))
        if (make.plastic.marbling is not None) == marbled and make.faces[2].showing == 2:
            return make


def _scales(slant, snapshot):
    return np.array([1, np.cos(np.radians(slant))]) * (_SNAPSHOT_SCALE if snapshot else 1)


def tray_photo(seed, by_a_wall=False, slant=0, snapshot=False):
    """Two of its three sets are marbled. Also the dice, and the view.

    Dice that have rolled to a wall lie close together in its shadow, and mirror a bright ceiling.
    A photo with a `slant` is taken from that many degrees to one side.
    A `snapshot` is of the dice that shops sell by the block, and has been shrunk."""
    rng = np.random.default_rng([97, seed])  # apart from the seeds that the networks were trained on
    eye = np.array([*rng.normal(SIDE_MM / 2, 80, 2), rng.uniform(300, 500)])
    if slant:
        eye[:2] = SIDE_MM / 2 + np.array([0, eye[2] * np.tan(np.radians(slant))])
    view = view_from(eye, SIDE_PX, PX_PER_MM)
    makes = [_marbled_or_not(rng, marbled, snapshot) for marbled in (True, True, False)] * (DICE // 3)
    picture = felt(rng, SIDE_PX)
    outside = beyond_a_wall(rng, SIDE_PX, np.full(2, SIDE_PX / 2), _TRAY_MM * PX_PER_MM)
    wall_in(rng, picture, outside, PX_PER_MM)

    def is_free(at):
        column, row = np.clip(np.multiply(at, PX_PER_MM), 0, SIDE_PX - 1).astype(int)
        return outside[row, column] < -_CLEAR_MM * PX_PER_MM and max(abs(np.subtract(at, SIDE_MM / 2))) < _TRAY_MM

    around, spread = ((SIDE_MM / 2 - _TRAY_MM, SIDE_MM / 2), (20, 35)) if by_a_wall else ((SIDE_MM / 2,) * 2, 40)
    dice = scattered(rng, makes, around, spread, is_free)
    lamps = [replace(lamp, softness_px=lamp.softness_px * 2) for lamp in any_lamps(rng)]
    draw_dice(picture, view, dice, lamps, sheen=rng.uniform(0, 0.2) if by_a_wall else 0)
    picture *= wall_shadow(rng, outside, PX_PER_MM)
    scales = _scales(slant, snapshot)
    jpeg = through_a_camera(rng, picture, np.eye(2, 3) * scales[:, None], int(SIDE_PX * scales[0]), by_phone=True)
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR), dice, view


def marks_in_trays(nets, seeds, by_a_wall=False, slant=0, snapshot=False):
    """As `marked` counts them, and how many faces with pips were called a logo."""
    counts = Counter()
    for photo, dice, view in (tray_photo(seed, by_a_wall, slant, snapshot) for seed in seeds):
        shrink, px_per_mm = 1 - _USUAL_DIE_MM / view.eye[2], PX_PER_MM * _scales(slant, snapshot)
        seen = [
            replace(die, centre=tuple(view.eye[:2] + (np.divide(die.centre, px_per_mm) - view.eye[:2]) * shrink))
            for die in dice_in_photo(nets, photo)
        ]
        counts += marked(dice, seen)[0]
        pipped = [die for die in dice if upper_face(die)[0].showing != "symbol"]
        counts["pips as logos"] += marked(pipped, [die for die in seen if die.face == "symbol"])[0]["misread"]
    return counts
