"""The dice that game shops sell by the block: round-cornered, with large drilled pips, in pearly or clear plastic."""

from __future__ import annotations

import colorsys
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hardware.virtual import dice_faces
from hardware.virtual.dice import Face, Make, Plastic, any_plastic, pipped
from hardware.virtual.dice_patterns import Pattern
from tabletop.shapes import Array

_WHITE, _BLACK = (0.95, 0.95, 0.95), (0.08, 0.08, 0.08)
_GOLD, _COPPER, _RED = (0.44, 0.72, 0.9), (0.42, 0.6, 0.86), (0.27, 0.18, 0.8)
# Between the colours of the ink and the plastic. It may be a difference of hue alone, as with white on yellow.
_LEAST_APART, _LEAST_FROM_MARBLING = 0.32, 0.22
_MARBLINGS: tuple[Pattern, ...] = ("halves", "halves", "swirls", "swirls", "clouds", "ribbons", "streaks", "speckles")


def _any_dye(rng: Generator) -> Array:
    kind = rng.random()
    if kind < 0.15:
        return np.asarray(rng.uniform(0.6, 0.95) * np.array([rng.uniform(0.8, 1), rng.uniform(0.95, 1), 1]))
    if kind < 0.3:
        return np.full(3, rng.uniform(0.06, 0.45))
    return np.array(colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.35, 1), rng.uniform(0.25, 1)))


def _inked(rng: Generator, plastic: Plastic, inks: list[tuple[float, float, float]]) -> Plastic:
    marbling = plastic.colour if plastic.marbling is None else plastic.marbling
    plain = [
        ink
        for ink in inks
        if np.linalg.norm(np.subtract(ink, plastic.colour)) > _LEAST_APART
        and np.linalg.norm(np.subtract(ink, marbling)) > _LEAST_FROM_MARBLING
    ]
    ink = plain[rng.integers(len(plain))] if plain else _BLACK
    metal = rng.uniform(0.1, 0.7) if ink in (_GOLD, _COPPER) else 0
    return replace(plastic, ink=ink * rng.uniform(0.93, 1.07, 3) * (1 + metal * rng.uniform(0.1, 0.7)), metal=metal)


def _any_block_plastic(rng: Generator) -> Plastic:
    plain = Plastic(
        _any_dye(rng),
        _WHITE,
        corner=rng.triangular(1.3, 1.38, 1.58),
        bevel=rng.uniform(0.08, 0.3),
        dimple=rng.triangular(0.1, 0.4, 1.8),
        bowl=rng.uniform(1.8, 3.2),
        grime=rng.choice([0.08, 0.08, 0.4]) * rng.random(),
        gloss=rng.choice([0.3, 1, 2]) * rng.random(),
        polish=np.exp(rng.uniform(4, 5.7)),
        mirror=rng.choice([0, 0, 0, 0.5]) * rng.random(),
        glow=rng.random(),
        lacquer=rng.random() ** 2,
    )
    kind = rng.random()
    if kind < 0.15:
        return _inked(rng, plain, [_WHITE, _WHITE, _BLACK, _BLACK, _GOLD, _RED])
    if kind < 0.45:
        clear = replace(
            plain,
            clear=rng.uniform(0.05, 0.5),
            fire=rng.uniform(0.1, 0.9),
            glow=rng.uniform(0.5, 1),
            echo=rng.uniform(0.1, 0.95),
        )
        return _inked(rng, clear, [_WHITE] * 8 + [_GOLD])
    shade = np.clip(np.asarray(plain.colour) * rng.uniform(0.25, 1.2) + rng.uniform(0, 0.25), 0, 1)
    marbled = replace(
        plain,
        marbling=shade if rng.random() < 0.45 else _any_dye(rng),
        pattern=_MARBLINGS[rng.integers(len(_MARBLINGS))],
        swirl=np.exp(rng.uniform(-0.9, 0.6)),
        third=_any_dye(rng) * 0.6 if rng.random() < 0.2 else None,
        veins=rng.choice([0, 0, 0.6]) * rng.random(),
        pearl=rng.uniform(0, 0.9),
        glitter=rng.choice([0] * 7 + [0.7]) * rng.random(),
    )
    return _inked(rng, marbled, [*[_GOLD] * 4, _COPPER, _COPPER, _WHITE, _WHITE, _RED, _RED, _BLACK, _BLACK])


def any_block_make(rng: Generator, side_mm: float) -> Make:
    """One in eight is of any plastic at all, and some have a club's logo."""
    spread = rng.triangular(0.36, 0.48, 0.57)
    faces = list(pipped(spread * rng.triangular(0.3, 0.46, 0.52), spread, rng.uniform(0.82, 1.03)))
    if rng.random() < 0.13:
        faces[rng.integers(2)] = Face("symbol", dice_faces.logo(rng))
    return Make(side_mm, _any_block_plastic(rng) if rng.random() < 7 / 8 else any_plastic(rng), tuple(faces))
