"""What else comes over a table: dice, cards, tapes, cans, tokens and arms."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hardware.virtual.miniatures import any_paint
from hardware.virtual.solids import BALL, BOX, Paint, Prism, Thing, Vector, ball, drum, limb, placed, standing

_ORIGIN = (0, 0, 0)
_WHITE, _BLACK = Paint.plain(0.95, 0.95, 0.95), Paint.plain(0.08, 0.08, 0.08)
_HEXAGON = Prism(np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(6) * np.pi / 3]))
_PIPS = ((-1, -1), (1, 1), (-1, 1), (1, -1), (0, -1), (0, 1))


def _plastic(rng: Generator) -> Paint:
    return _WHITE if rng.random() < 0.3 else any_paint(rng)


def die(rng: Generator) -> Thing:
    side, face, ink = rng.uniform(11, 20), int(rng.integers(1, 7)), _WHITE if rng.random() < 0.5 else _BLACK
    pips = [*_PIPS[: face // 2 * 2], *[(0, 0)] * (face % 2)]
    dots = [standing(drum(1), (x * side / 4, y * side / 4, side), (side / 6, side / 6, 0.2), ink) for x, y in pips]
    return [standing(BOX, _ORIGIN, (side,) * 3, _plastic(rng)), *dots]


def card(rng: Generator) -> Thing:
    length, width, lines = rng.uniform(45, 130), rng.uniform(35, 85), int(rng.integers(9))
    text = [
        standing(BOX, (0, ((line + 1) / (lines + 1) - 0.5) * width, 0.5), (length * 0.8, 1.3, 0.1), _BLACK)
        for line in range(lines)
    ]
    return [standing(BOX, _ORIGIN, (length, width, 0.5), _plastic(rng)), *text]


def tape(rng: Generator) -> Thing:
    case, length = rng.uniform(45, 75), rng.uniform(20, 300)
    return [
        standing(BOX if rng.random() < 0.6 else drum(1), _ORIGIN, (case, case, rng.uniform(20, 38)), _plastic(rng)),
        standing(BOX, (case / 2 + length / 2, 0, 0), (length, rng.uniform(10, 20), 1), _plastic(rng)),
    ]


def can(rng: Generator) -> Thing:
    across, tall = rng.uniform(50, 85), rng.uniform(70, 150)
    return [
        standing(drum(1), _ORIGIN, (across, across, tall), _plastic(rng)),
        standing(drum(1), (0, 0, tall), (across * rng.uniform(0.85, 1),) * 2 + (0.5,), _plastic(rng)),
    ]


def token(rng: Generator) -> Thing:
    across, tall = rng.uniform(15, 50), rng.uniform(0.4, 1.8)
    form = [drum(1), drum(1), _HEXAGON, BOX][rng.integers(4)]
    emblem = [
        standing(form, (0, 0, tall), (across * share, across * share, 0.3 - share / 4), any_paint(rng))
        for share in rng.uniform(0.2, 0.9, rng.integers(3))
    ]
    return [standing(form, _ORIGIN, (across, across, tall), _plastic(rng)), *emblem]


def disc(rng: Generator, across: float) -> Thing:
    """A round token with an emblem."""
    tall, ink = rng.uniform(0.8, 4), _WHITE if rng.random() < 0.5 else any_paint(rng)
    if rng.random() < 0.65:
        strokes = rng.uniform(0, 180) + np.arange(rng.integers(4)) * rng.choice([60, 90])
        size = (across * rng.uniform(0.4, 0.7), across * rng.uniform(0.08, 0.2), 0.1)
        emblem = [standing(BOX, (0, 0, tall), size, ink, angle) for angle in strokes]
    else:
        emblem = [
            standing(drum(1), (0, 0, tall), (across * share, across * share, 0.3 - share / 4), any_paint(rng))
            for share in rng.uniform(0.2, 0.9, rng.integers(3))
        ]
    return [standing(drum(1), _ORIGIN, (across, across, tall), _plastic(rng)), *emblem]


def objective_mat(rng: Generator) -> Thing:
    """Shows the ground within reach of an objective. Models stand on it."""
    across, middle = rng.uniform(140, 200), rng.uniform(36, 44)
    face = replace(any_paint(rng), relief=0, like_mat=rng.random() < 0.15)
    rings = [(across, _BLACK), (across - rng.uniform(1, 6), face), (middle, _WHITE), (middle * 0.8, _plastic(rng))]
    return [standing(drum(1), _ORIGIN, (size, size, 0.7 + n / 10), paint) for n, (size, paint) in enumerate(rings)]


def pen(rng: Generator) -> Thing:
    return [limb((-70, 0, 4), (70, 0, 4), rng.uniform(6, 12), _plastic(rng))]


CLUTTER = (die, card, tape, can, token, pen)


def arm(hand: Vector, heading: float, skin: Paint, sleeve: Paint, cuff_mm: float = 190, spread: float = 1) -> Thing:
    """Reaches along `heading` to hold its fingers at `hand`."""
    parts = [
        standing(BALL, (-62, 0, 12), (105, 82, 36), skin),
        limb((-95, 0, 34), (-cuff_mm - 20, 0, 60), 54, skin),
        limb((-cuff_mm, 0, 57), (-520, 0, 130), 76, sleeve),
        ball((-520, 0, 130), 84, sleeve),
        limb((-520, 0, 130), (-1100, 0, 240), 88, sleeve),
        limb((-75, 34, 24), (-14, 34 * spread, 0), 21, skin, BALL),
    ]
    parts += [limb((-50, y, 32), (16, y * spread, -2), 19, skin, BALL) for y in (-28, -10, 8, 24)]
    return placed(parts, hand, heading)
