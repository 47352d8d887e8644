"""A phone's close photo of coloured and marbled dice in a felt tray, with exact truth."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from hardware.virtual.dice import any_make
from hardware.virtual.dice_render import draw_dice
from tests.support.dice import marked, scattered, upper_face
from training.dice.backdrops import any_lamps, felt, view_from
from training.dice.scenes import through_a_camera
from vision.dice.in_photos import dice_in_photo

SIDE_MM, PX_PER_MM, DICE = 180, 4, 12
SIDE_PX = SIDE_MM * PX_PER_MM
_WALL_MM = 10


def _marbled_or_not(rng, marbled):
    """With pips, and perhaps a logo."""
    while True:
        make = any_make(rng, 16)
        if (make.plastic.marbling is not None) == marbled and make.faces[2].showing == 2:
            return make


def _with_a_wall(rng, picture):
    """Along the left. Its shadow falls across the dice, and the lamp's light fades from one side to the other."""
    x = np.arange(SIDE_PX, dtype=np.float32)[:, None] / PX_PER_MM - _WALL_MM
    picture[:, : _WALL_MM * PX_PER_MM] = felt(rng, SIDE_PX)[:, : _WALL_MM * PX_PER_MM]
    shaded = np.clip((rng.uniform(8, 35) - x) / rng.uniform(1, 8), 0, 1) * (x > 0)
    picture *= (1 - rng.uniform(0.3, 0.6) * shaded) * (1 + rng.uniform(-0.4, 0.4) * (x / SIDE_MM - 1 / 2))


def tray_photo(seed, by_a_wall=False):
    """Two of its three sets are marbled. Also the dice, and the view.

    Dice that have rolled to a wall lie close together in its shadow, and mirror a bright ceiling."""
    rng = np.random.default_rng([97, seed])  # apart from the seeds that the networks were trained on
    view = view_from(np.array([*rng.normal(SIDE_MM / 2, 80, 2), rng.uniform(300, 500)]), SIDE_PX, PX_PER_MM)
    makes = [_marbled_or_not(rng, marbled) for marbled in (True, True, False)] * (DICE // 3)
    around, spread = ((22, SIDE_MM / 2), (15, 35)) if by_a_wall else ((SIDE_MM / 2,) * 2, 40)
    dice = scattered(rng, makes, around, spread, lambda at: min(at) > 22 and max(at) < SIDE_MM - 22)
    picture = felt(rng, SIDE_PX)
    lamps = [replace(lamp, softness_px=lamp.softness_px * 2) for lamp in any_lamps(rng)]
    draw_dice(picture, view, dice, lamps, sheen=rng.uniform(0, 0.2) if by_a_wall else 0)
    if by_a_wall:
        _with_a_wall(rng, picture)
    jpeg = through_a_camera(rng, picture, np.eye(2, 3), SIDE_PX, by_phone=True)
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR), dice, view


def marks_in_trays(nets, seeds, by_a_wall=False):
    """As `marked` counts them, and how many faces with pips were called a logo."""
    counts = Counter()
    for photo, dice, view in (tray_photo(seed, by_a_wall) for seed in seeds):
        shrink = 1 - dice[0].make.side_mm / view.eye[2]
        seen = [
            replace(die, centre=tuple(view.eye[:2] + (np.divide(die.centre, PX_PER_MM) - view.eye[:2]) * shrink))
            for die in dice_in_photo(nets, photo)
        ]
        counts += marked(dice, seen)[0]
        pipped = [die for die in dice if upper_face(die)[0].showing != "symbol"]
        counts["pips as logos"] += marked(pipped, [die for die in seen if die.face == "symbol"])[0]["misread"]
    return counts
