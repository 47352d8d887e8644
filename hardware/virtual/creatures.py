"""Figures that overhang their bases, each built around the origin and facing +x."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hardware.virtual.miniatures import Livery, any_paint, trooper
from hardware.virtual.solids import BALL, BOX, Paint, Prism, Solid, Thing, ball, drum, limb, placed, standing
from tabletop.shapes import Array

_DRAWN_FOR_MM = 32  # the width of base that the sizes below suit
_LARGEST_HERO_MM = 44  # on a broader base than this, the figure is no larger
_TRIANGLE = Prism(np.array([(0, 0), (1, 0), (0, 1)]))


def _scaled(rng: Generator, body: Thing, span: float) -> Thing:
    return placed(body, (*rng.normal(0, span * 0.05, 2), 0), 0, span / _DRAWN_FOR_MM * rng.uniform(0.8, 1.2))


def _membrane(root: Array, first: Array, second: Array, paint: Paint) -> Solid:
    normal = np.cross(first - root, second - root)
    axes = np.column_stack([first - root, second - root, normal / np.linalg.norm(normal) * 0.15])
    return Solid(_TRIANGLE, root, axes, paint)


def crawler(rng: Generator, livery: Livery, span: float) -> Thing:
    """A spider or a clawed beast, whose limbs reach past the rim."""
    tall, length, thick = rng.uniform(7, 20), rng.uniform(8, 17), rng.uniform(1.4, 3.2)
    limbs = livery.trim if rng.random() < 0.7 else livery.armour
    body = [
        limb((-length, 0, tall), (length * 0.5, 0, tall + rng.uniform(0, 6)), rng.uniform(9, 19), livery.armour, BALL),
        ball((length * 0.7, 0, tall + 3), rng.uniform(6, 11), livery.trim),
    ]
    if rng.random() < 0.6:
        body.append(limb((-length * 0.7, 0, tall), rng.normal((-27, 0, tall), 5), thick * 1.3, limbs))
    reach = rng.uniform(9, 22)
    for heading in np.linspace(0.6, 2.4, rng.integers(2, 5)):
        for side in (-1, 1):
            outward = np.array([np.cos(heading), side * np.sin(heading), 0])
            knee = outward * reach * 0.7 + rng.normal((0, 0, tall + 4), 2)
            tip = outward * reach + rng.normal((3, 0, 0), (3, 3, 0)) + (0, 0, rng.choice([0, tall * 1.5]))
            body += [limb((0, 0, tall), knee, thick, limbs), limb(knee, tip, thick * 0.8, limbs)]
    if rng.random() < 0.3:
        body += placed(trooper(rng, livery, 18), (3, 0, tall))
    return _scaled(rng, body, span)


def monster(rng: Generator, livery: Livery, span: float) -> Thing:
    """Its wings hide much of its base."""
    heart = np.array([0, 0, rng.uniform(16, 34)])
    skin, bones = (livery.armour, livery.trim) if rng.random() < 0.5 else (livery.trim, livery.armour)
    body = [
        limb(heart - (7, 0, 7), np.add(heart, (7, 0, 7)), rng.uniform(8, 15), bones, BALL),
        ball(np.add(heart, (8, 0, 8)), rng.uniform(5, 8), skin),
        limb(heart, rng.normal((-22, 0, 12), 4), rng.uniform(1.5, 4), skin),
    ]
    reach = rng.uniform(16, 44)
    for side in (-1, 1):
        body.append(limb((rng.normal(0, 3), side * 7, 0), heart, rng.uniform(3, 6), skin))
        body.append(limb(heart, rng.normal((14, side * 8, heart[2] * 0.7), 3), 2.2, bones))
        root, rise = np.add(heart, (0, side * 2, 5)), rng.uniform(-3, 14)
        headings = np.linspace(rng.uniform(0.8, 1.5), rng.uniform(2.1, 2.7), 4)
        tips = [root + rng.normal((reach * np.cos(h), side * reach * np.sin(h), rise), 2) for h in headings]
        body += [limb(root, tip, 1, bones) for tip in tips]
        body += [_membrane(root, tips[n], tips[n + 1], skin) for n in range(len(tips) - 1)]
    return _scaled(rng, body, span)


def walker(rng: Generator, livery: Livery, span: float) -> Thing:
    """A Knight: a broad carapace and two guns, high on two legs."""
    hips, broad = rng.uniform(16, 34), rng.uniform(13, 24)
    form = BALL if rng.random() < 0.7 else BOX
    body = [standing(form, (0, 0, hips), (broad * rng.uniform(0.9, 1.2), broad, broad * 0.7), livery.armour)]
    for side in (-1, 1):
        foot, shoulder = (rng.normal(0, 5), side * 7, 0), np.array([0, side * broad * 0.62, hips + broad * 0.4])
        muzzle = shoulder + rng.normal((20, 0, -7), 3)
        body += [
            standing(BOX if rng.random() < 0.5 else BALL, foot, (9, 6, 3), livery.trim),
            limb(foot, (0, side * 4, hips + 2), rng.uniform(3.5, 6), livery.metal),
            ball(shoulder, broad * 0.55, livery.trim),
            limb(shoulder - (0, 0, 6), muzzle, rng.uniform(2.5, 5), livery.metal),
        ]
    return placed(_scaled(rng, body, span), (0, 0, 0), rng.choice([0, 90]) + rng.normal(0, 20))


def rider(rng: Generator, livery: Livery, span: float) -> Thing:
    """A barded horse, a cloak and a lance."""
    back, hide = rng.uniform(16, 25), livery.armour if rng.random() < 0.5 else livery.metal
    body = [
        limb((-20, 0, back), (18, 0, back + 2), rng.uniform(11, 18), hide, BALL),
        limb((12, 0, back), rng.normal((23, 0, back + 12), 2), 7, hide),
        limb((-17, 0, back + 2), rng.normal((-29, 0, back - 4), 3), 5, livery.metal, BALL),
        *(limb((x, y, back), rng.normal((x, y, 0), (4, 1, 0)), 3.5, hide) for x in (-12, 11) for y in (-4, 4)),
        *placed(trooper(rng, livery, 27), (0, 0, back - 6)),
        limb((0, 0, back + 17), rng.normal((-20, 0, back + 6), 4), rng.uniform(14, 24), any_paint(rng), BALL, 0.25),
        limb((-8, 6, back + 10), rng.normal((36, 6, back + 20), 9), 1.3, livery.trim),
    ]
    return _scaled(rng, body, span * 0.85)


def laden(rng: Generator, livery: Livery, span: float) -> Thing:
    """A big trooper whose jump pack or shield is nearly as wide as its base."""
    paint = livery.trim if rng.random() < 0.7 else any_paint(rng)
    size = (rng.uniform(9, 17), rng.uniform(18, 34), rng.uniform(12, 22))
    load = [standing(BALL if rng.random() < 0.75 else BOX, (rng.uniform(-14, -7), 0, rng.uniform(16, 30)), size, paint)]
    if rng.random() < 0.4:
        load.append(
            standing(BOX, (rng.uniform(6, 12), rng.normal(0, 6), 8), (2, rng.uniform(10, 18), 24), livery.armour)
        )
    return trooper(rng, livery, span * 1.2) + placed(load, (0, 0, 0), rng.uniform(0, 360), span / _DRAWN_FOR_MM)


def hero(rng: Generator, livery: Livery, span: float) -> Thing:
    """A tall figure in a robe or on a rock, who may bear a banner or a spear. From the side it hides its far rim."""
    rock, cloth = (
        rng.choice([0, 0, 5, 10]) * rng.uniform(0.6, 1.2),
        livery.trim if rng.random() < 0.5 else any_paint(rng),
    )
    body = placed(trooper(rng, livery, _DRAWN_FOR_MM * rng.uniform(1, 1.3)), (0, 0, rock))
    if rock:
        size = (*rng.uniform(12, 24, 2), rock)
        body.append(standing(BOX, (*rng.normal(0, 2, 2), 0), size, livery.basing, rng.uniform(0, 90)))
    for _ in range(rng.choice([0, 3, 6])):  # the folds of a robe
        hem = (*rng.normal(0, 7, 2), rock - 2)
        body.append(limb((0, 0, rock + 30), hem, rng.uniform(6, 15), cloth, BALL, rng.uniform(0.4, 1)))
    if rng.random() < 0.6:
        tip = rng.normal((0, 9, rock + 66), (8, 8, 10))
        body.append(limb((2, 9, rock + 5), tip, rng.uniform(1, 2), livery.metal))
        if rng.random() < 0.5:
            flag, size = BOX if rng.random() < 0.5 else BALL, (1.5, *rng.uniform(12, 30, 2))
            body.append(standing(flag, tip - (0, 0, size[2]), size, cloth, rng.uniform(0, 180)))
    return placed(_scaled(rng, body, min(span, _LARGEST_HERO_MM)), (0, 0, 0), rng.uniform(0, 360))


def giant(rng: Generator, livery: Livery, span: float) -> Thing:
    """Its belly, shoulders and head are each as round and as broad as a small base."""
    hips, girth = rng.uniform(18, 30), rng.uniform(13, 22)
    neck = rng.normal((3, 0, hips + girth * 1.2), 2)
    body = [
        ball((0, 0, hips + girth * 0.3), girth, livery.armour),
        standing(BALL, neck - (0, 0, girth * 0.7), (girth * 0.8, girth * 1.3, girth * 0.8), livery.armour),
        ball(np.add(neck, (2, 0, 4)), girth * rng.uniform(0.4, 0.65), livery.trim),
        standing(drum(0.8), (0, 0, hips - 6), (girth, girth, 7), livery.trim),
    ]
    for side in (-1, 1):
        shoulder, hand = np.add(neck, (0, side * girth * 0.6, -4)), rng.normal((8, side * 15, hips + 6), 6)
        body += [
            limb((rng.normal(0, 5), side * 7, 0), (0, side * 4, hips), girth * 0.36, livery.armour),
            ball(shoulder, girth * 0.55, livery.trim),
            limb(shoulder, hand, girth * 0.28, livery.armour),
            limb(hand, hand + rng.normal(0, 10, 3), rng.uniform(2, 6), livery.metal),
        ]
    return placed(_scaled(rng, body, span), (0, 0, 0), rng.uniform(0, 360))


def flyer(rng: Generator, livery: Livery, span: float) -> Thing:
    """An airship on a thin stand. From the side its hull and its round balloon show far beyond its base."""
    keel, length, balloon = rng.uniform(14, 26), rng.uniform(14, 22), rng.uniform(14, 22)
    moored = np.array([rng.normal(0, 3), 0, keel + rng.uniform(20, 30)])
    body = [
        limb((0, 0, 0), (0, 0, keel), 1.5, livery.metal),
        limb((-length, 0, keel + 4), (length, 0, keel + 4), rng.uniform(11, 16), livery.armour, BALL),
        standing(BOX, (-length / 3, 0, keel + 6), (length * 0.7, 9, 7), livery.trim),
        ball(moored, balloon, livery.trim),
        *(limb((x, y, keel + 6), moored, 1.2, livery.metal) for x in (-length / 2, length / 2) for y in (-5, 5)),
    ]
    return _scaled(rng, body, span)


def chessman(rng: Generator, paint: Paint, across: float) -> Thing:
    """A turned playing piece that stands in for a model. Its own foot is its base."""
    paint = replace(paint, mottle=np.multiply(paint.colour, rng.uniform(0.85, 1.05)), relief=0, gloss=paint.gloss / 2)
    neck, stem, head = rng.uniform(0.8, 2.2), rng.uniform(0.5, 0.8), rng.uniform(0.4, 0.8)
    body = [
        standing(drum(0.9), (0, 0, 0), (1, 1, 0.2), paint),
        standing(BALL, (0, 0, 0), (0.88, 0.88, rng.uniform(0.4, 0.6)), paint),
        standing(drum(round(rng.uniform(0.4, 0.85), 1)), (0, 0, 0), (stem, stem, neck + 0.1), paint),
    ]
    collar = standing(drum(1), (0, 0, neck - 0.1), (head * 0.95, head * 0.95, 0.07), paint)
    ball_top = [collar, standing(BALL, (0, 0, neck), (head * 0.8, head * 0.8, head * rng.uniform(0.8, 1.4)), paint)]
    crown = [collar, standing(drum(1.3), (0, 0, neck), (head * 0.8, head * 0.8, 0.4), paint)]
    if rng.random() < 0.6:
        crown.append(standing(BALL if rng.random() < 0.6 else BOX, (0, 0, neck + 0.35), (0.25, 0.18, 0.3), paint))
    horse = [limb((-0.1, 0, 0.2), (-0.15, 0, neck + 0.4), 0.7, paint, BALL)]
    horse.append(limb((-0.35, 0, neck + 0.2), (0.6, 0, neck - 0.1), 0.38, paint, BALL))
    return placed(body + [ball_top, crown, horse][rng.choice(3, p=[0.42, 0.42, 0.16])], (0, 0, 0), 0, across)


def laid_down(miniature: Thing, span: float) -> Thing:
    """A casualty on its side, resting on its rim."""
    cos, sin = np.cos(np.radians(100)), np.sin(np.radians(100))
    tipped = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    lift = (-span / 2, 0, span / 2)
    return [replace(solid, centre=tipped @ solid.centre + lift, axes=tipped @ solid.axes) for solid in miniature]
