"""Reads the face at each spot where a die may be, and says so when it is not sure."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from tabletop.shapes import Array
from tabletop.throws import Showing
from vision.dice import networks
from vision.dice.arrows import arrow_axis
from vision.dice.finding import Spot
from vision.dice.glints import has_a_middle_pip
from vision.dice.marbling import without_marbling
from vision.dice.networks import FACE_PX, FACES, NO_DIE, DiceNetworks, close_up, turned_by

FEWEST_PX = 13  # along a die's side. With fewer, a six's pips run together

# Chances, as the reader gives them:
_NOT_WORTH_MORE = 0.9  # of no die, after one look
_SETTLED = 0.95  # of one kind, after which more looks would change nothing
_SURE = 0.9  # of one face, if it is a die at all
_A_DIE = 0.9  # of some die, where nothing else speaks for it
_ANOTHER_DIE = 0.7  # and where it is like one that is sure, since dice come in sets
_LEAST_DOUBT = 0.005  # that it is a die. Most plain dice leave less, and none of them should outvote the rest

_ALIKE_SIZE = 0.2  # as a log; dice of a set are measured this closely
_ALIKE_COLOUR = 0.25  # between the shares of blue, green and red, which shade leaves alone and marbling nearly so
_SURE_FACE_WEIGHT = 0.2  # among rivals for one die, a clear face counts for less than being a die of the usual size
_SAME_DIE = 0.7  # sides apart; two dice cannot lie so close, even seen at a slant
_UNDERSTATED = 0.88  # the reader gives a flat virtual die this share of its true lean
_LIES_FLAT = 0.08  # tilt; two looks seldom see so little in a die that is cocked
_PLAIN_ARROW = 0.75  # how well the looks must agree on an arrow, where 1 is wholly

# The reader errs differently in each of these. Steps of the golden angle spread any number of them evenly.
_LOOKS = np.array([turned_by(2.4 * index, mirrored=index % 2 == 1) for index in range(8)])
_NEARER_AND_FARTHER = _LOOKS @ turned_by(1) * np.repeat([0.92, 1.08], len(_LOOKS) // 2)[:, None, None]
_FIRST_LOOKS, _UNMARBLED_LOOKS = 2, 4
_EACH_OPINION = 0.8  # the weight of a face's plain and unmarbled looks: more than half, as they seldom err alike
_EACH_OPINION_OF_A_PHOTO = 0.65  # less, since looks that differ only in turn and size err alike more often


@dataclass(frozen=True)
class Plane:
    """A frame, and how to find in it the points of a plane that faces are square to: the table, or the photo itself."""

    frame: Array
    to_pixels: Callable[[Array], Array] = np.asarray
    flat_lean: Callable[[Array], Array] | None = None  # of a die that lies flat at a point, if that is known

    def tilt(self, centre: Array, lean: Array) -> Array:
        """Towards a die's raised edge, by about the sine of its angle. Nought where nothing says which way is up."""
        return lean - _UNDERSTATED * self.flat_lean(centre) if self.flat_lean else np.zeros(2)

    def around(self, spot: Spot) -> tuple[Array, Array]:
        """Its centre in the frame, and the steps there that one pixel of its close-up stands for."""
        centre, *steps = self.to_pixels(spot.centre + np.array([(0, 0), (1, 0), (0, 1)]) * spot.side / FACE_PX)
        return centre, np.subtract(steps, centre).T

    def close_ups(self, spot: Spot, looks: Array) -> Array:
        centre, axes = self.around(spot)
        return np.array([close_up(self.frame, centre, axes @ look) for look in looks])


@dataclass(frozen=True)
class Seen:
    """A die's upper face, in its plane."""

    centre: Array
    side: float
    face: Showing | None
    angle: float | None  # degrees, from x towards y
    lean: Array  # from this face to the one behind it, in sides
    tilt: Array
    tilt_doubt: float  # its likely error
    confidence: float  # that it is a die

    @property
    def surely_a_die(self) -> bool:
        """Or only likely to be one, and like the others."""
        return self.confidence > _A_DIE


@dataclass(frozen=True)
class _Answer:
    """The mean of some looks at one spot."""

    spot: Spot
    chances: Array
    if_a_die: Array  # the chance of each kind of die, in which a sure look counts for more than a doubtful one
    arrow: Array
    lean: Array
    lean_doubt: float
    colour: Array  # the plastic's, as shares that add up to 1


def _looked_at(nets: DiceNetworks, plane: Plane, spots: Sequence[Spot], looks: Array) -> list[_Answer]:
    answers = []
    for spot in spots:
        close_ups = plane.close_ups(spot, looks)
        given, colour = nets.read(close_ups), np.median(close_ups[0, networks.FACE, networks.FACE], axis=(0, 1)) + 1
        offset, arrow, lean = (
            np.einsum("nij,nj->i", looks, given[:, part]) / len(looks)
            for part in (networks.OFFSET, networks.ARROW, networks.LEAN)
        )
        chances = softmax(given[:, networks.KINDS], axis=1).mean(axis=0)
        middle = spot.centre + offset * networks.OFFSET_PX * spot.side / FACE_PX
        side = spot.side * math.exp(given[:, networks.SIZE].mean())
        if_a_die = softmax(given[:, networks.KINDS][:, :NO_DIE].mean(axis=0))
        centred = Spot(middle, side, 1 - chances[NO_DIE])
        doubt = networks.USUAL_DOUBT * math.exp(given[:, networks.LEAN_DOUBT].mean())
        answers.append(_Answer(centred, chances, if_a_die, arrow, lean, doubt, colour / colour.sum()))
    return answers


def _second_opinion(nets: DiceNetworks, plane: Plane, answer: _Answer) -> _Answer:
    """On the face alone. Whether it is a die, and how it leans, show better as it is."""
    if nets.in_photos:  # this reader's inputs already bring ink out of marbling, so it is only given other looks
        close_ups, weight = plane.close_ups(answer.spot, _NEARER_AND_FARTHER), _EACH_OPINION_OF_A_PHOTO
    else:
        close_ups, weight = without_marbling(plane.close_ups(answer.spot, _LOOKS[:_UNMARBLED_LOOKS])), _EACH_OPINION
    given = nets.read(close_ups)
    opinions = np.log(answer.if_a_die + np.finfo(float).tiny) + given[:, networks.KINDS][:, :NO_DIE].mean(axis=0)
    return replace(answer, if_a_die=softmax(weight * opinions))


def usual_side(dice: Sequence[Spot] | Sequence[Seen]) -> float:
    """The surest dice have the most say, since the grain of coarse felt can pass for dozens of small ones."""
    weights = [1 / max(1 - each.confidence, _LEAST_DOUBT) for each in dice]
    return float(np.quantile([each.side for each in dice], 0.5, weights=weights, method="inverted_cdf"))


def _apart(answers: Sequence[_Answer]) -> list[_Answer]:
    """The likeliest of those that are of one die. One pip of a marbled die can pass for a small die that shows a 1."""
    sure = [each.spot for each in answers if each.spot.confidence > _A_DIE]
    usual = usual_side(sure) if sure else None

    def likelihood(answer: _Answer) -> float:
        unusual = abs(math.log(answer.spot.side / usual)) if usual else 0
        return answer.spot.confidence + _SURE_FACE_WEIGHT * float(answer.chances[:NO_DIE].max()) - unusual

    kept: list[_Answer] = []
    for answer in sorted(answers, key=likelihood, reverse=True):
        new = answer.spot
        if all(math.dist(new.centre, old.spot.centre) > _SAME_DIE * (new.side + old.spot.side) / 2 for old in kept):
            kept.append(answer)
    return kept


def _dice_among(answers: Sequence[_Answer]) -> list[_Answer]:
    sure = [each for each in answers if each.spot.confidence > _A_DIE]

    def alike(one: _Answer, other: _Answer) -> bool:
        same_size = abs(math.log(one.spot.side / other.spot.side)) < _ALIKE_SIZE
        return same_size and np.abs(one.colour - other.colour).sum() < _ALIKE_COLOUR

    return [each for each in answers if each.spot.confidence > _ANOTHER_DIE and any(alike(each, die) for die in sure)]


def _face(answer: _Answer) -> Showing | None:
    likeliest = int(answer.if_a_die[: len(FACES)].argmax())
    return FACES[likeliest] if answer.if_a_die[likeliest] > _SURE else None


def _concluded(plane: Plane, answer: _Answer) -> Seen:
    centre, axes = plane.around(answer.spot)
    side_px = FACE_PX * abs(np.linalg.det(axes)) ** 0.5
    face, angle = _face(answer) if side_px >= FEWEST_PX else None, None
    if face in (3, 5) and not has_a_middle_pip(close_up(plane.frame, centre, axes)):
        face = None
    if face in ("arrow", "hit") and np.linalg.norm(answer.arrow) > _PLAIN_ARROW:
        angle = arrow_axis(plane.frame, centre, axes, math.atan2(answer.arrow[1], answer.arrow[0]))
    if face == "arrow" and angle is None:
        face = None
    spot, tilt = answer.spot, plane.tilt(answer.spot.centre, answer.lean)
    return Seen(spot.centre, spot.side, face, angle, answer.lean, tilt, answer.lean_doubt, spot.confidence)


def read_faces(nets: DiceNetworks, plane: Plane, spots: Sequence[Spot]) -> list[Seen]:
    """One look centres each spot and throws out most that are no die.

    Doubtful faces, Hits, and dice that may be cocked get the most looks."""
    glanced = [each for each in _looked_at(nets, plane, spots, _LOOKS[:1]) if each.chances[NO_DIE] < _NOT_WORTH_MORE]
    answers = []
    for answer in _looked_at(nets, plane, [each.spot for each in _apart(glanced)], _LOOKS[:_FIRST_LOOKS]):
        doubtful = answer.chances.max() < _SETTLED and answer.chances[NO_DIE] < 1 - _ANOTHER_DIE / 2
        tilt = np.linalg.norm(plane.tilt(answer.spot.centre, answer.lean))
        may_be_cocked = answer.spot.confidence > _ANOTHER_DIE and tilt > _LIES_FLAT
        if doubtful or may_be_cocked or answer.chances[FACES.index("hit")] > _SURE:
            (answer,) = _looked_at(nets, plane, [answer.spot], _LOOKS[_FIRST_LOOKS:])
        answers.append(answer)
    dice = _dice_among(_apart(answers))
    dice = [die if die.if_a_die.max() > _SETTLED else _second_opinion(nets, plane, die) for die in dice]
    return [_concluded(plane, die) for die in dice]
