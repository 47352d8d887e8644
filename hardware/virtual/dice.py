"""Virtual dice: what they are made of, and how they lie."""

from __future__ import annotations

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from hardware.virtual import dice_faces
from hardware.virtual.dice_patterns import Pattern
from hardware.virtual.mats import any_colour
from hardware.virtual.solids import Vector, turned
from tabletop.shapes import Array, Point
from tabletop.throws import Showing

# For each face, in the die's own frame: along its print's rows, along its columns, and outwards.
FRAMES = np.array(
    [np.roll(np.eye(3), -axis - 1, axis=0) * np.array([[1], [side], [side]]) for axis in range(3) for side in (1, -1)],
    np.float32,
)
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
_OPPOSITE_PAIRS: tuple[Showing, ...] = (1, 6, 2, 5, 3, 4)
USUAL_BOWL = 1.8  # in the print's pixels
_LEAST_CONTRAST = 0.3  # no maker sells dice whose ink is less plain than this against the plastic
_HUE_COUNTS = 0.35  # beside brightness: gold shows on a green that is nearly as bright
_DARK = 0.4  # below this brightness hue counts twice as much: red ink is sold on smoky and on dark blue plastic
_MARBLINGS: tuple[Pattern, ...] = (
    *("clouds", "halves", "swirls") * 2,
    *("ribbons", "streaks", "threads", "speckles", "flecks"),
)
LUMA = np.array([0.11, 0.59, 0.3])


@dataclass(frozen=True)
class Face:
    showing: Showing | None  # None for a numeral, which is not read
    ink: Array
    points: bool = False  # it has an arrow, large or small
    colour: Vector | None = None  # of its ink, if that is not the die's own


@dataclass(frozen=True)
class Plastic:
    """Colours are blue, green and red, from 0 to 1."""

    colour: Vector
    ink: Vector
    marbling: Vector | None = None  # a second colour
    pattern: Pattern = "clouds"  # in which the second colour lies
    swirl: float = 1  # how fine that is
    third: Vector | None = None  # a third colour, in threads or flecks
    veins: float = 0  # how dark the seams are where the two colours meet
    pearl: float = 0  # how strongly pearly streaks catch the light
    glitter: float = 0
    corner: float = 1.55  # how far the corners reach, where a face is 1 away: 1.73 is sharp, and 1.35 very round
    bevel: float = 0.12
    dimple: float = 0.5  # how deeply the ink is sunk
    bowl: float = USUAL_BOWL  # how far in from its rim a pip slopes: a drilled one does so all the way
    grime: float = 0  # how much darker the ink is in that hollow
    metal: float = 0  # how much the ink mirrors, which leaves half of each pip dark
    wear: float = 0  # how much of the ink has rubbed off in places
    gloss: float = 0.3
    polish: float = 90  # how tight the highlights are
    dome: float = 0.001  # how far from flat a face is, which lets glare cover only part of it
    mirror: float = 0  # how brightly a lamp or a window shows in the uppermost face
    glow: float = 0  # how much light passes through, which evens out the shading
    clear: float = 0  # how well the far side's pips, and the table, show through
    fire: float = 0  # how much light is caught inside clear plastic, in bands and along its edges
    echo: float = 0  # how plainly other pips show inside clear plastic, standing proud and mirrored in its sides
    lacquer: float = 0  # how well its sides mirror the table, and its edges the room


@dataclass(frozen=True)
class Make:
    """One kind of die."""

    side_mm: float
    plastic: Plastic
    faces: tuple[Face, ...]


@dataclass(frozen=True, eq=False)
class VirtualDie:
    make: Make
    centre: Array
    turn: Array  # from the die's frame to the table's

    @property
    def corners(self) -> Array:
        """Those of a rounded die are drawn in."""
        reach = min(1, (self.make.plastic.corner + 0.25) / 3**0.5) * self.make.side_mm / 2
        return np.asarray(_CORNERS @ self.turn.T * reach + self.centre)


def pipped(radius: float = 0.18, spread: float = 0.5, columns: float = 1) -> tuple[Face, ...]:
    return tuple(Face(count, dice_faces.pips(int(count), radius, spread, columns)) for count in _OPPOSITE_PAIRS)


def scatter_faces(rng: Generator, small_arrow: bool = True) -> tuple[Face, ...]:
    hit, arrow = Face("hit", dice_faces.hit(rng, small_arrow), small_arrow), Face("arrow", dice_faces.arrow(rng), True)
    return (hit, hit, arrow, arrow, arrow, arrow)


def lying(
    make: Make, at: Point, showing: Showing | None, angle: float = 0, tilt: float = 0, tilt_towards: float = 0
) -> VirtualDie:
    """With its arrow at `angle`. A cocked die has a `tilt`, in degrees."""
    up = [face.showing for face in make.faces].index(showing)
    tipped = cv2.Rodrigues(turned(tilt_towards)[:, 1] * np.radians(tilt))[0]
    turn = tipped @ turned(angle) @ FRAMES[up]
    return VirtualDie(make, np.array([*at, np.abs(turn[2]).sum() * make.side_mm / 2]), turn)


def _contrast(ink: Array, plastic: Array) -> float:
    brighter = (ink - plastic) @ LUMA
    hue_counts = _HUE_COUNTS * (2 if max(ink @ LUMA, plastic @ LUMA) < _DARK else 1)
    return float(np.hypot(brighter, hue_counts * np.linalg.norm(ink - plastic - brighter)))


def _any_body_colour(rng: Generator) -> Array:
    kind = rng.random()
    if kind < 0.17:  # white, or ivory
        return np.asarray(rng.uniform(0.8, 1) * np.array([rng.uniform(0.8, 1), rng.uniform(0.95, 1), 1]))
    if kind < 0.32:  # black, smoke or grey
        return np.full(3, rng.uniform(0.06, 0.33 if kind < 0.29 else 0.7))
    return np.array(colorsys.hsv_to_rgb(rng.random(), min(rng.uniform(0.2, 1.3), 0.98), rng.uniform(0.2, 1)))


def _any_ink(rng: Generator, colour: Array) -> Array:
    white, black = np.full(3, rng.uniform(0.8, 1)), np.full(3, rng.uniform(0.03, 0.2))
    gold = np.array([0.3, 0.75, 0.92]) * rng.uniform(0.85, 1.1, 3) * rng.uniform(0.8, 1)
    silver, red = np.full(3, rng.uniform(0.6, 0.8)), np.array([0.15, 0.12, 0.8]) * rng.uniform(0.7, 1.2)
    copper = np.array([0.25, 0.5, 0.8]) * rng.uniform(0.8, 1.1)
    paint = np.array(colorsys.hsv_to_rgb(rng.random(), 0.85, 0.8))
    inks = [*[white] * 5, black, gold, gold, gold, silver, copper, red, red, paint, any_colour(rng)]
    inks = [ink for ink in inks if _contrast(ink, colour) > _LEAST_CONTRAST]
    return inks[rng.integers(len(inks))] if inks else black


def _any_marbling(rng: Generator, colour: Array, ink: Array) -> Array:
    """A lighter or darker shade of the first colour, or quite another. It may come nearer to the ink than the first."""
    shade = colour * rng.uniform(0.3, 1.3) + rng.uniform(0, 0.35)
    marbling = np.clip(shade if rng.random() < 0.5 else _any_body_colour(rng), 0, 1)
    while _contrast(ink, marbling) < _LEAST_CONTRAST * 0.6 and not np.allclose(marbling, colour):
        marbling = marbling * 0.7 + colour * 0.3
    return np.asarray(marbling)


def any_plastic(rng: Generator) -> Plastic:
    def now_and_then(share: float, least: float, most: float) -> float:
        return rng.uniform(least, most) if rng.random() < share else 0

    colour = _any_body_colour(rng)
    ink, marbled = _any_ink(rng, colour), rng.random() < 0.55
    pattern = _MARBLINGS[rng.integers(len(_MARBLINGS))]
    return Plastic(
        colour,
        ink,
        _any_marbling(rng, colour, ink) if marbled else None,
        pattern=pattern,
        swirl=rng.uniform(0.8 if pattern in ("speckles", "flecks") else 0.3, 1.5),
        third=_any_marbling(rng, colour, ink) if marbled and rng.random() < 0.3 else None,
        veins=now_and_then(0.3, 0.2, 0.75) * (ink @ LUMA > colour @ LUMA),
        pearl=now_and_then(0.5 if marbled else 0.15, 0.2, 0.9),
        glitter=now_and_then(0.08, 0.3, 0.9),
        corner=1.74 if rng.random() < 0.28 else rng.uniform(1.33, 1.65),
        bevel=rng.uniform(0.03, 0.35),
        dimple=now_and_then(0.7, 0.2, 1.8),
        bowl=rng.uniform(1.2, 3.2),
        grime=now_and_then(0.25, 0.1, 0.4),
        metal=now_and_then(0.25, 0.3, 0.9),
        wear=now_and_then(0.12, 0.2, 0.6),
        gloss=rng.choice([0.1, 0.5, 1, 2]) * rng.random(),
        polish=np.exp(rng.uniform(3.7, 5.7)),
        dome=0.001 + now_and_then(0.4, 0, 0.15),
        mirror=now_and_then(0.35, 0.1, 0.8),
        glow=now_and_then(0.65 if marbled else 0.25, 0.4, 1),
        clear=now_and_then(0.08 if marbled else 0.25, 0.05, 0.4),
    )


def _in_two_inks(rng: Generator, faces: Sequence[Face], plastic: Plastic) -> tuple[Face, ...]:
    """A logo, or the one and the four, are often in red or another colour."""
    red, body = np.array([0.12, 0.1, 0.8]), np.asarray(plastic.colour)
    colour = red if _contrast(red, body) > _LEAST_CONTRAST else _any_ink(rng, body)
    return tuple(replace(face, colour=colour) if face.showing in (1, 4, "symbol") else face for face in faces)


def any_make(rng: Generator, side_mm: float) -> Make:
    kind = rng.random()
    if kind < 0.2:
        return Make(side_mm, any_plastic(rng), scatter_faces(rng, small_arrow=rng.random() < 0.55))
    if kind < 0.22:
        return Make(side_mm, any_plastic(rng), tuple(Face(None, dice_faces.numeral(rng)) for _ in range(6)))
    spread = rng.uniform(0.38, 0.62)
    faces = list(pipped(rng.uniform(0.1, min(0.25, spread * 0.47)), spread, rng.uniform(0.78, 1.03)))
    if kind < 0.29:
        faces[0] = Face(1, dice_faces.pips(1, rng.uniform(0.22, 0.36)))
    elif kind < 0.68:
        faces[rng.integers(2)] = Face("symbol", dice_faces.logo(rng))
    plastic = any_plastic(rng)
    return Make(side_mm, plastic, _in_two_inks(rng, faces, plastic) if rng.random() < 0.15 else tuple(faces))
