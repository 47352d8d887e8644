"""Turns scenes into inputs for each network, the answers wanted from it, and how much each answer counts."""

from __future__ import annotations

import math
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tabletop.shapes import Array
from training.dice.scenes import SIDE_MM, Scene, Truth
from vision.dice import networks
from vision.dice.faces import FEWEST_PX
from vision.dice.finding import Spot, shrunk_by, spots_in
from vision.dice.marbling import without_marbling
from vision.dice.networks import CELL_PX, FACE_PX, NO_DIE, UNREADABLE

Example = tuple[Array, Array, Array]
_FINDER_PX = 96
SHUFFLED_SCENES = 150  # so that a batch does not hold one scene's dice alone
_UNMARBLED_SHARE = 0.3  # of dice, which are shown as for a second opinion and marked on the face alone
_FLAT = 1  # degrees
_SEARCHED_SHARE, _MOST_FALSE_SPOTS = 0.4, 8  # the finder is slow, so it searches only some of the scenes with dice


def _any_scene(rng: Generator, files: Sequence[Path]) -> tuple[Array, list[Truth]]:
    scene: Scene = pickle.loads(files[int(rng.integers(len(files)))].read_bytes())
    grey = rng.uniform(-0.4, 0.3) if rng.random() < 0.95 else 0.95
    colours = np.eye(3)[rng.permutation(3)] if rng.random() < 0.25 else np.eye(3)
    mix = (colours * (1 - grey) + grey / 3) * np.exp(rng.normal(0, 0.1))
    curve = (255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.25))).round().astype(np.uint8)
    return cv2.LUT(cv2.transform(scene.picture(), mix), curve), scene.dice


def _finder_scale(rng: Generator, picture: Array) -> float:
    """Now and then it is far too large, as it is when a photo is searched at every size."""
    px_per_mm = rng.uniform(0.65, 1.1) if rng.random() < 0.95 else rng.uniform(1.5, 4)
    return float(px_per_mm * SIDE_MM / len(picture))


def _must_be_found(face: Truth) -> bool:
    """The top of a flat die, even where a side shows as well. Of any other, only the face that shows best."""
    return face.tilt < _FLAT or face.rival < 0.95


def finder_examples(rng: Generator, files: Sequence[Path]) -> Iterator[Example]:
    cells, (least, most) = _FINDER_PX // CELL_PX, networks.FINDS_PX
    middles = np.dstack(np.meshgrid(np.arange(cells), np.arange(cells))) + 0.5
    while True:
        picture, dice = _any_scene(rng, files)
        picture = shrunk_by(picture, scale := _finder_scale(rng, picture))
        left, top = corner = rng.integers(len(picture) - _FINDER_PX + 1, size=2)
        picture = picture[top : top + _FINDER_PX, left : left + _FINDER_PX]
        wanted, weights = np.zeros((2, networks.FINDER_OUTPUTS, cells, cells), np.float32)
        weights[networks.CENTRE] = 1
        if transposed := rng.random() < 0.5:
            picture = picture.swapaxes(0, 1)
        for die in (die for die in dice if die.side_px * scale < most * 1.6):
            centre = ((die.centre_px + 0.5) * scale - corner) / CELL_PX
            offset, side = (centre[::-1] if transposed else centre) - middles, die.side_px * scale
            apart = np.linalg.norm(offset, axis=-1)
            weights[networks.CENTRE][apart < 1.25] = 0
            if die.in_view > 0.5 and (die.rival <= 1 or _must_be_found(die)) and least * 0.9 < side < most * 1.15:
                wanted[networks.CENTRE][apart < 0.75], weights[networks.CENTRE][apart < 0.75] = 1, 2
                wanted[networks.OFFSET, apart < 1.1] = offset[apart < 1.1].T
                wanted[networks.SIZE, apart < 1.1] = math.log(side / networks.USUAL_PX)
                weights[: networks.CENTRE, apart < 1.1] = 1
        yield networks.finder_input(np.ascontiguousarray(picture)), wanted, weights


def _kinds(die: Truth) -> list[int]:
    """The right answers for a close-up that is centred on it."""
    if die.in_view < 0.4:
        return [UNREADABLE, NO_DIE]
    passed_over = [NO_DIE] * (not _must_be_found(die))
    if die.showing is None or die.in_view < 0.7:
        return [UNREADABLE, *passed_over]
    face = networks.FACES.index(die.showing)
    return [face] if die.in_view > 0.9 and not passed_over else [face, UNREADABLE, *passed_over]


def any_turn(rng: Generator) -> Array:
    return networks.turned_by(rng.uniform(0, math.tau), mirrored=rng.random() < 0.5)


def nearest(spot: Spot, dice: Sequence[Truth]) -> Truth | None:
    centre = spot.centre.tolist()
    return min(dice, key=lambda die: math.dist(die.centre_px.tolist(), centre), default=None)


def answers_at(spot: Spot, die: Truth | None, turn: Array) -> tuple[Array, Array]:
    """And their weights. A row of the picture's steps, times `turn`, is in the close-up's directions."""
    wanted, weights = np.zeros((2, networks.READER_OUTPUTS), np.float32)
    kinds = [NO_DIE]
    if die:
        offset, size = (die.centre_px - spot.centre) / spot.side, math.log(die.side_px / spot.side)
        astray = max(math.hypot(*offset) / 0.55, abs(size) / 0.7)
        if astray < 1:
            kinds = _kinds(die) + [NO_DIE] * (astray > 0.7)
            wanted[networks.OFFSET], wanted[networks.SIZE] = offset @ turn * FACE_PX / networks.OFFSET_PX, size
            wanted[networks.ARROW], wanted[networks.LEAN] = die.arrow @ turn, die.lean @ turn
            weights[:] = die.in_view > 0.5
            weights[networks.ARROW] *= 3 if die.showing in ("arrow", "hit") else 0
    wanted[networks.KINDS][kinds] = 1
    return wanted, weights


def _close_up(rng: Generator, picture: Array, spot: Spot, dice: Sequence[Truth]) -> Example:
    turn = any_turn(rng)
    wanted, weights = answers_at(spot, nearest(spot, dice), turn)
    close_up = networks.close_up(picture, spot.centre, turn * spot.side / FACE_PX)
    if not wanted[networks.KINDS][NO_DIE] and rng.random() < _UNMARBLED_SHARE:
        return without_marbling(close_up[None])[0], wanted, weights * 0
    return close_up, wanted, weights


def _worth(die: Truth) -> float:
    """The chance that it is shown. Little is learnt from a blur, or from the commonest faces."""
    if die.side_px < FEWEST_PX or die.in_view < 0.7 or not _must_be_found(die):
        return 0.25
    return 0.7 if isinstance(die.showing, int) and die.showing > 1 else 1


def spots_to_show(rng: Generator, picture: Array, dice: Sequence[Truth], finder: cv2.dnn.Net) -> Iterator[Spot]:
    """Each die, a few near misses, and whatever else the finder takes for a die."""
    for die in dice:
        if rng.random() > _worth(die):
            continue
        slip = rng.choice([0.03, 0.09, 0.4], p=[0.46, 0.46, 0.08])
        yield Spot(die.centre_px + rng.normal(0, slip * die.side_px, 2), die.side_px * math.exp(rng.normal(0, slip)))
    if rng.random() < 0.3:
        yield Spot(rng.uniform(0, len(picture), 2), rng.uniform(10, 35))
    if rng.random() > _SEARCHED_SHARE and dice:
        return
    finder.setInput(networks.finder_input(shrunk_by(picture, scale := _finder_scale(rng, picture)))[None])
    answers = finder.forward()[0]
    answers[networks.CENTRE] += 2.85  # less likely spots too, for the sake of variety
    centres, sides = np.reshape([die.centre_px for die in dice], (-1, 2)), np.array([die.side_px for die in dice])
    false = [spot for spot in spots_in(answers, scale) if (np.hypot(*(centres - spot.centre).T) > sides / 3).all()]
    yield from sorted(false, key=lambda spot: -spot.confidence)[:_MOST_FALSE_SPOTS]


def reader_examples(rng: Generator, files: Sequence[Path], finder: cv2.dnn.Net) -> Iterator[Example]:
    while True:
        scenes = (_any_scene(rng, files) for _ in range(SHUFFLED_SCENES))
        examples = [
            _close_up(rng, picture, spot, dice)
            for picture, dice in scenes
            for spot in spots_to_show(rng, picture, dice, finder)
        ]
        close_ups, wanted, weights = zip(*examples, strict=True)
        inputs = networks.reader_input(np.array(close_ups, np.float32))
        for index in rng.permutation(len(examples)):
            yield inputs[index], wanted[index], weights[index]
