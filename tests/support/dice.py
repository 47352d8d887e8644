"""Virtual dice with exact truth."""

import math
from collections import Counter

import numpy as np

from hardware.virtual.dice import FRAMES, Make, Plastic, lying, pipped, scatter_faces
from hardware.virtual.miniatures import any_paint
from hardware.virtual.solids import drum, standing, turned
from tabletop.shapes import Base, Footprint

_PROP, _PROP_HEIGHT = Base.parse("25"), 3
IVORY = Make(16, Plastic((0.85, 0.93, 0.96), (0.08, 0.08, 0.08)), pipped())
RED = Make(16, Plastic((0.1, 0.1, 0.75), (0.95, 0.95, 0.95), marbling=(0.3, 0.3, 0.9), corner=1.42), pipped())
SCATTER = Make(16, IVORY.plastic, scatter_faces(np.random.default_rng(3)))


def scattered(rng, makes, around, spread_mm, is_free=lambda point: True):
    """One die of each make, thrown fairly. Some touch."""
    dice = []
    for make in makes:
        while True:
            at = tuple(rng.normal(around, spread_mm))
            room = (math.dist(at, die.centre[:2]) > (make.side_mm + die.make.side_mm) * 0.64 for die in dice)
            if is_free(at) and all(room):
                break
        dice.append(lying(make, at, make.faces[rng.integers(6)].showing, rng.uniform(0, 360)))
    return dice


def _a_base(rng, table, centre, height):
    base = [standing(drum(1), (0, 0, 0), (_PROP.length, _PROP.length, height), any_paint(rng))]
    return table.add_figure(base, Footprint(_PROP, *centre))


def cocked_on_a_base(rng, table, make, at, showing, tilt):
    """With one edge on the rim of a small, bare base, which is put on the table. Also that base's index there."""
    towards, side = rng.uniform(0, 360), make.side_mm
    rise, run = side * math.sin(math.radians(tilt)), side * math.cos(math.radians(tilt))
    index = _a_base(rng, table, at - turned(towards)[:2, 0] * ((rise + run + _PROP.length) / 2 - 1), rise)
    return lying(make, at, showing, towards + rng.normal(0, 20), tilt, towards), index


def flat_against_a_base(rng, table, make, at, showing):
    """Likewise, but it only touches the rim."""
    towards = rng.uniform(0, 360)
    index = _a_base(rng, table, at - turned(towards)[:2, 0] * (make.side_mm + _PROP.length) / 2, _PROP_HEIGHT)
    return lying(make, at, showing, towards), index


def upper_face(die):
    """And the way that it points."""
    frames = FRAMES @ die.turn.T
    up = frames[:, 2, 2].argmax()
    return die.make.faces[up], math.degrees(math.atan2(frames[up, 0, 1], frames[up, 0, 0])) % 360


def turn_between(one, other):
    return abs((one - other + 180) % 360 - 180)


def marked(thrown, seen, within_mm=8):
    """Counts of what became of the dice, and how many degrees out each arrow was."""
    counts, turns, left = Counter(dice=len(thrown)), {"arrow": [], "hit": []}, [die for die in seen if die.face]
    for die in thrown:
        face, angle = upper_face(die)
        if found := next((each for each in left if math.dist(each.centre, die.centre[:2]) < within_mm), None):
            left.remove(found)
            counts["read" if found.face == face.showing else "misread"] += 1
            if found.face == face.showing == "hit":
                counts["small arrows"] += face.points
            if found.face == face.showing and found.angle is not None:
                turns[found.face].append(turn_between(found.angle, angle) if face.points else 180)
    counts["invented"] = len(left)
    return counts, turns
