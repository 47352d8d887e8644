"""Painted miniatures, each built around the origin and facing +x."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from hardware.virtual.mats import any_colour
from hardware.virtual.solids import BALL, BOX, Paint, Thing, ball, drum, limb, placed, standing
from tabletop.shapes import Array, Base


@dataclass(frozen=True)
class Livery:
    """What the models of one army have in common."""

    armour: Paint
    trim: Paint
    metal: Paint
    basing: Paint
    rim: Paint
    base_height: float = 3.5
    bevel: float = 1.2


def any_paint(rng: Generator, colour: Array | None = None) -> Paint:
    colour = any_colour(rng) if colour is None else colour
    mottle = colour * rng.uniform(0.45, 1.3) if rng.random() < 0.8 else (colour + any_colour(rng)) / 2
    relief, gloss = rng.choice([0, 0, 1, 3]), rng.choice([0, 0, 0.2, 0.7]) * rng.random()
    return Paint(colour, mottle, float(np.exp(rng.uniform(0.3, 2.6))), relief, gloss)


def any_livery(rng: Generator, mat_colour: Array) -> Livery:
    armour, trim, basing = any_paint(rng), any_paint(rng), any_paint(rng)
    metal = any_paint(rng, np.full(3, rng.uniform(0.1, 0.6)))
    rim = Paint.plain(*(rng.uniform(0.04, 0.15) + rng.uniform(0, 0.02, 3) if rng.random() < 0.6 else any_colour(rng)))
    scheme = rng.random()
    if scheme < 0.12:  # unpainted plastic
        armour = trim = metal = Paint.plain(*np.full(3, rng.uniform(0.35, 0.7)))
        basing = rim = Paint.plain(*np.full(3, rng.uniform(0.06, 0.18)))
    elif scheme < 0.27:  # camouflaged
        armour = any_paint(rng, mat_colour * rng.uniform(0.6, 1.1))
        basing, rim = replace(basing, like_mat=True), Paint.plain(*(mat_colour + any_colour(rng)) * 0.35)
    elif scheme < 0.45:  # dark all over
        dark = any_colour(rng) * rng.uniform(0.1, 0.3) + 0.06
        basing = replace(any_paint(rng, dark * rng.uniform(1, 1.6)), relief=3, grain_mm=rng.uniform(1.5, 4))
        armour, rim = any_paint(rng, dark * rng.uniform(0.7, 1.5)), replace(Paint.plain(*dark), gloss=0.2)
    elif scheme < 0.65:
        basing = replace(basing, like_mat=True)
    if rng.random() < 0.12:
        rim = basing
    return Livery(armour, trim, metal, basing, rim, rng.uniform(1.5, 4.5), rng.uniform(0.2, 1.7))


def bevelled(rng: Generator, livery: Livery) -> Livery:
    """On the usual moulded base: a broad, smooth slope in black, brown or its own colour, round a gritty top."""
    black, brown = np.full(3, rng.uniform(0.04, 0.2)), np.array([0.25, 0.4, 0.55]) * rng.uniform(0.4, 1.2)
    rim = Paint.plain(*[black, brown, livery.rim.colour][rng.choice(3, p=[0.4, 0.2, 0.4])])
    return replace(
        livery,
        basing=replace(livery.basing, relief=rng.choice([1, 3]), grain_mm=rng.uniform(1.5, 7), gloss=0),
        rim=replace(rim, gloss=rng.choice([0, 0.3]) * rng.random()),
        base_height=rng.uniform(3, 5),
        bevel=rng.uniform(1.3, 2.4),
    )


def trooper(rng: Generator, livery: Livery, span: float) -> Thing:
    armour, trim, metal = livery.armour, livery.trim, livery.metal
    bulk, stride = rng.uniform(0.75, 1.25), rng.uniform(-4, 4)
    body = [
        standing(BALL if rng.random() < 0.5 else BOX, (0, 0, 13), (8 * bulk, 12 * bulk, 14), armour),
        ball((1, 0, 29), 6, trim if rng.random() < 0.5 else any_paint(rng)),
    ]
    for side in (-1, 1):
        hand = (rng.uniform(2, 10), side * rng.uniform(2, 11), rng.uniform(15, 27))
        body += [
            limb((side * stride, side * 5, 0), (0, side * 2.5, 15), 5 * bulk, armour),
            ball((0, side * 7 * bulk, 25), 7.5 * bulk, trim),
            limb((0, side * 7, 24), hand, 3.5, armour),
        ]
        if side > 0 or rng.random() < 0.5:
            tip = hand + rng.normal((7, 0, 4), 8) * rng.choice([1, 1, 2])
            body.append(limb(hand, tip, rng.uniform(1, 3.5), metal, BOX))
    if rng.random() < 0.7:
        body.append(standing(BOX, (-6 * bulk, 0, 17), (5, rng.uniform(7, 14), 11), armour))
    if rng.random() < 0.2:
        body += [ball((-9, side * 5, 28), 9, metal) for side in (-1, 1)]
    if rng.random() < 0.2:
        body.append(limb((-3, 0, 26), (rng.uniform(-18, -8), stride, 3), 18, any_paint(rng), BALL, 0.2))
    if rng.random() < 0.08:
        body += [limb((-5, 3, 20), (-5, 3, 65), 1.3, metal), standing(BOX, (-5, 11, 42), (1, 16, 22), trim)]
    return placed(body, (*rng.normal(0, span * 0.05, 2), 0), rng.uniform(0, 360), span / 32 * rng.uniform(0.8, 1.2))


def spirit(rng: Generator, livery: Livery, span: float) -> Thing:
    """Robes, wings or tentacles that spread past the base."""
    heart = np.array([*rng.normal(0, 3.5, 2), rng.uniform(14, 34)])
    trail = rng.normal(0, 8, 3) * (1, 1, 0) - (0, 0, heart[2] * 0.5)
    body = [
        limb((*rng.normal(0, 5, 2), 0), heart, 5, livery.trim),
        limb(heart - trail * 0.6, heart + trail, rng.uniform(11, 20), livery.armour, BALL),
        ball(heart - trail * 0.5 + (0, 0, 3), 8, livery.armour),
        limb(heart, heart + rng.normal(0, 16, 3), 1.5, livery.metal),
    ]
    for _ in range(rng.integers(4, 12)):
        root = heart + rng.normal(0, 3.5, 3) + trail * 0.3
        paint = livery.trim if rng.random() < 0.7 else livery.armour
        body.append(limb(root, root + trail + rng.normal(0, 5, 3), rng.uniform(1.5, 6), paint, BALL, 0.5))
    return placed(body, (0, 0, 0), 0, span / 32 * rng.uniform(0.8, 1.2))


def stand(rng: Generator, livery: Livery, span: float) -> Thing:
    """Several tiny figures on one base."""
    figures: Thing = []
    count, tall = int(rng.integers(3, 8)), rng.uniform(5, 9)
    for index in range(count):
        turn, out = (index + rng.normal(0, 0.15)) * np.pi * 2 / count, span * rng.uniform(0.15, 0.36)
        foot = np.array([out * np.cos(turn), out * np.sin(turn), 0])
        chest = np.add(foot, (0, 0, tall * 0.7))
        figures += [
            standing(BALL, foot, (tall * 0.4, tall * 0.6, tall), livery.armour, rng.uniform(0, 180)),
            ball(np.add(foot, (0.5, 0, tall)), tall * 0.3, livery.trim),
            limb(chest, chest + rng.normal(0, 2, 3), 1.1, livery.metal),
        ]
    return figures


def _mount(rng: Generator, livery: Livery, base: Base) -> Thing:
    length, width = base.length * rng.uniform(0.6, 1.05), base.width * rng.uniform(0.25, 0.55)
    tall = min(base.width, 45) * rng.uniform(0.4, 0.7)
    hide = livery.armour if rng.random() < 0.6 else any_paint(rng)
    return [
        standing(BOX if rng.random() < 0.5 else BALL, (0, 0, tall / 2), (length * 0.8, width, tall * 0.7), hide),
        *(
            standing(BOX, (end * length * 0.36, 0, 0), (length * 0.26, width * 0.6, tall), livery.metal)
            for end in (-1, 1)
        ),
        *placed(trooper(rng, livery, min(base.width, 40) * 0.75), (0, 0, tall * 0.5)),
    ]


def vehicle(rng: Generator, livery: Livery, base: Base) -> Thing:
    length, width = base.length, base.width
    tall, track = width * rng.uniform(0.3, 0.7), width * rng.uniform(0.14, 0.26)
    tracks = livery.metal if rng.random() < 0.7 else livery.armour
    deck = (length * rng.uniform(0.78, 1), width * (1 if rng.random() < 0.3 else rng.uniform(0.55, 1)), tall * 0.85)
    body = [standing(BOX, (0, 0, tall * 0.15), deck, livery.armour)]
    if rng.random() < 0.45:  # guards over the tracks
        guards = (length * rng.uniform(0.5, 0.85), width, tall * rng.uniform(0.25, 0.45))
        body.append(standing(BOX, (0, 0, tall * 0.5), guards, livery.armour))
    for side in (-1, 1):
        body.append(standing(BOX, (0, side * (width - track) / 2, 0), (length, track, tall * 0.6), tracks))
    if rng.random() < 0.8:
        middle, turret = np.array([rng.normal(0, length * 0.08), 0, tall]), width * rng.uniform(0.35, 0.6)
        paint = livery.trim if rng.random() < 0.6 else livery.armour
        gun = [
            standing([BOX, BALL, drum(0.85)][rng.integers(3)], (0, 0, -1), (turret, turret, tall * 0.45), paint),
            limb((0, 0, tall * 0.2), (length * rng.uniform(0.3, 0.7), 0, tall * 0.3), width * 0.09, livery.metal),
        ]
        body += placed(gun, middle, rng.normal(0, 35))
    for _ in range(rng.choice([0, 0, 3, 8])):
        foot = (rng.uniform(-0.35, 0.35) * length, rng.uniform(-0.35, 0.35) * width, tall)
        size = rng.uniform(0.08, 0.3, 3) * (width, width, tall / 2)
        body.append(standing(BOX, foot, size, [livery.armour, livery.trim, livery.metal][rng.integers(3)]))
    return body


Sculpt = Callable[[Generator, Livery, float], Thing]


def miniature(rng: Generator, livery: Livery, base: Base, sculpt: Sculpt = trooper) -> Thing:
    """A figure on its base."""
    top = np.array([base.length - 2 * livery.bevel, base.width - 2 * livery.bevel])
    wall = BOX if base.hull else drum(round(float(top[1] / base.width), 2))
    flock = top - rng.uniform(0, 1.2)
    parts = [
        standing(wall, (0, 0, 0), (base.length, base.width, livery.base_height), livery.rim),
        standing(BOX if base.hull else drum(1), (0, 0, livery.base_height), (*flock, 0.2), livery.basing),
    ]
    for _ in range(rng.choice([0, 0, 2, 4])):  # rocks and tufts
        spot = (*rng.uniform(-0.3, 0.3, 2) * top, livery.base_height)
        parts.append(ball(spot, rng.uniform(2, base.width / 5 + 2), any_paint(rng)))
    mounted = base.length > base.width * 1.4 and sculpt in (trooper, spirit, stand)
    figure = _mount(rng, livery, base) if mounted else sculpt(rng, livery, base.width)
    return parts + placed(figure, (0, 0, livery.base_height))


def counter(rng: Generator, paint: Paint, across: float) -> Thing:
    """A thick disc that stands in for a model: plain, or turned with a shoulder and ridges."""
    tall, shoulder = rng.uniform(5, 14), rng.choice([0, 1, 2, 3]) * rng.uniform(0.6, 1)
    taper, top = round(rng.uniform(0.92, 1), 2), rng.uniform(0.8, 0.96) if shoulder else 1
    paint = replace(paint, gloss=rng.choice([0, 0.15, 0.5]) * rng.random())
    if rng.random() < 0.6:  # wood or plastic, not paint
        paint = replace(paint, mottle=np.multiply(paint.colour, rng.uniform(0.8, 1.1)), relief=rng.choice([0, 0.4]))
    parts = [standing(drum(taper), (0, 0, 0), (across, across, tall - shoulder), paint)]
    if shoulder:
        parts.append(standing(drum(round(top, 2)), (0, 0, tall - shoulder), (across * taper,) * 2 + (shoulder,), paint))
    across, boldness, shade = across * taper * top, rng.uniform(0.05, 0.6), 1.0
    for ring, share in enumerate(sorted(rng.uniform(0.1, 0.95, rng.integers(10)), reverse=True), 1):
        shade = float(np.exp(rng.normal(0, boldness))) if ring % 2 else rng.choice([1, shade])
        colour = np.clip(np.multiply(paint.colour, shade) + rng.choice([0, 0, 0, 0.25]) * rng.random(), 0, 1)
        ridge = replace(paint, colour=colour, mottle=colour * 0.9)
        parts.append(standing(drum(0.9), (0, 0, tall), (across * share, across * share, ring * 0.2), ridge))
    return parts
