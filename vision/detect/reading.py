"""Runs the network over just the parts of the table that are worth reading."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from tabletop.shapes import Array
from vision import network
from vision.network import CELL_PX, CONTEXT_PX, GRAIN_PX, Network
from vision.overhead import Window, from_outside, grown, shrunk, strongest

# At half size the network takes in a whole tank. But from the side, it then takes the end of a monster's oval for a
# round base, and loses a base whose giant hides the far rim. Three quarters suits those.
FAR, MIDWAY = 0.5, 0.75

_MOST_BLOCKS = 40  # along a window's side, which bounds the network's memory
_BLOCK_CELLS, _CONTEXT_BLOCKS = GRAIN_PX // CELL_PX, CONTEXT_PX // GRAIN_PX
_NOTHING = -10
_UNSURE = (0.1, 0.7)  # confidence; outside this, a second look seldom changes the verdict
_AROUND_A_CENTRE_MM = 8  # the cells that a guess is made from
_FRINGE_MM = 32  # of what is read. The bases there have not changed, and are only company for those that have
_DARK_NOISE = 60  # added to the brightness, since noise is as strong in the dark
_NOISES, _DIFFERENCE = 3, (0.04, 0.08)  # times the median, within these shares of the brightness
_STRIP_PX, _OF_THE_STRIPS = 16, 12  # where only part of a picture is wanted, one strip in this many gives its noise
_ROUND_THE_WORK_MM = 16  # blurring reaches this far, and callers grow what differs by half of it
_FEWEST_TO_CUT = 8  # blocks. The context of two smaller windows would cost more than is saved
_ALIKE_IN_A_MIRROR = [network.CENTRE, network.SIZE, network.HULL, network.RIM, network.RIM_DOUBT, network.FLAT]
_ARM_WIDTH_MM = 32
_TERRAIN_IS_COMMON = 2  # log odds: training shows far more large bases and mats beside each hill than a table has
_SHAPED_LIKE_TERRAIN = 3  # log odds: enough for a plain hill, and not for a movement tray
_LITTLE_LIKE_AN_ARM = 0.2  # of a patch: a neck or a tail may pass for a finger
_MOSTLY_TERRAIN = 0.4  # of a patch; the rest of a tall piece leans out beyond its footing


@dataclass(frozen=True)
class Reading:
    """The network's answers for each cell of the overhead picture. Cells that were not read say "bare ground"."""

    answers: Array
    scale: float = 1  # at which the picture was read

    @property
    def covered(self) -> Array:
        return np.asarray(self.answers[network.COVER] > 0)

    @property
    def footing(self) -> Array:
        """Above zero where terrain probably stands."""
        return np.asarray(self.answers[network.FOOTING] + _TERRAIN_IS_COMMON)

    def favouring_terrain(self, cells: Array) -> Reading:
        """For cells whose shape as a whole is that of a piece, which the network is too close to see."""
        answers = self.answers.copy()
        answers[network.FOOTING][cells] += _SHAPED_LIKE_TERRAIN
        return Reading(answers)

    def arms(self, but_for: Array | None = None) -> Array:
        """Whatever looks like an arm, and anything broad that reaches in from beyond the table.

        A monster's wing does that too, and so does a tall ruin at the edge. So a patch that is unlike an arm is spared
        if it touches the cells `but_for`, or is mostly terrain."""
        broad = grown(grown(self.covered, -_ARM_WIDTH_MM / 2), _ARM_WIDTH_MM / 2)
        like_an_arm = self.answers[network.ARM] > 0
        arms = from_outside(broad | like_an_arm)
        if not arms.any():
            return arms
        count, patches = cv2.connectedComponents(arms.astype(np.uint8))
        for patch in (patches == number for number in range(1, count)):
            is_terrain = (self.answers[network.FOOTING][patch] > 0).mean() > _MOSTLY_TERRAIN
            if is_terrain or (but_for is not None and but_for[patch].any()):
                arms[patch] = like_an_arm[patch].mean() >= _LITTLE_LIKE_AN_ARM
        return arms


def _unlikeness(picture: Array, reference: Array) -> Array:
    """Of each cell, as a share of its brightness."""
    strength = shrunk(strongest(cv2.absdiff(cv2.blur(picture, (3, 3)), cv2.blur(reference, (3, 3)))), CELL_PX)
    strength = strength / (shrunk(cv2.cvtColor(reference, cv2.COLOR_BGR2GRAY), CELL_PX) + np.float32(_DARK_NOISE))
    return cv2.blur(strength, (2, 2))


def _in_strips(picture: Array) -> Array:
    """A fair sample of its rows."""
    return np.asarray(picture[np.arange(len(picture)) // _STRIP_PX % _OF_THE_STRIPS == 0])


def differing(picture: Array, reference: Array, within: Array | None = None) -> Array:
    """Cells where anything might stand: generous, since the network has the last word.

    `within` limits the work to a box around some cells, and nothing differs outside that."""
    if within is None or within.all():
        strength = sample = _unlikeness(picture, reference)
    else:
        left, top, width, height = cv2.boundingRect(grown(within, _ROUND_THE_WORK_MM).view(np.uint8))
        box, strength = np.array([top, left, top + height, left + width]), np.zeros(within.shape, np.float32)
        if width:
            strength[_window(box, 1)] = _unlikeness(picture[_window(box, CELL_PX)], reference[_window(box, CELL_PX)])
        sample = _unlikeness(_in_strips(picture), _in_strips(reference))
    return np.asarray(strength > np.clip(_NOISES * np.median(sample), *_DIFFERENCE))


def _area(box: Array) -> float:
    return float(np.prod(box[2:] - box[:2] + 2 * _CONTEXT_BLOCKS))


def _boxes(blocks: Array, corner: Array) -> list[Array]:
    """Boxes (top, left, bottom, right) that hold every wanted block, cut wherever that saves reading."""
    rows, columns = np.nonzero(blocks)
    if not rows.size:
        return []
    box = np.array([rows.min(), columns.min(), rows.max() + 1, columns.max() + 1])
    blocks, corner = blocks[box[0] : box[2], box[1] : box[3]], corner + box[:2]
    whole = [np.append(corner, corner + blocks.shape)]
    if max(blocks.shape) < _FEWEST_TO_CUT:
        return whole
    # The emptiest line, and of those the one nearest the middle.
    cuts = [
        ((filled + 2) / blocks.shape[1 - axis] + abs(at / blocks.shape[axis] - 0.5) / 4, axis, at)
        for axis in (0, 1)
        for at, filled in enumerate(blocks.sum(axis=1 - axis).tolist()[2:-1], 2)
    ]
    _, axis, at = min(cuts)
    first, second = np.split(blocks, [at], axis)
    parts = _boxes(first, corner) + _boxes(second, corner + np.eye(2, dtype=int)[axis] * at)
    return parts if max(blocks.shape) > _MOST_BLOCKS or sum(map(_area, parts)) < _area(whole[0]) else whole


def _window(box: Array, scale: int) -> Window:
    return np.s_[box[0] * scale : box[2] * scale, box[1] * scale : box[3] * scale]


def read(net: Network, picture: Array, reference: Array, eye_px: Array, wanted: Array) -> Reading:
    answers = np.full((network.OUTPUTS, *wanted.shape), _NOTHING, np.float32)
    answers[[network.RIM, network.RIM_DOUBT]] = -_NOTHING
    blocks = shrunk(wanted.astype(np.float32), _BLOCK_CELLS) > 0
    for box in _boxes(blocks, np.zeros(2, int)):
        wide = np.append(np.maximum(box[:2] - _CONTEXT_BLOCKS, 0), np.minimum(box[2:] + _CONTEXT_BLOCKS, blocks.shape))
        pixels = _window(wide, GRAIN_PX)
        answer = net.read(picture[pixels], reference[pixels], wide[1::-1] * GRAIN_PX, eye_px)
        answers[:, *_window(box, _BLOCK_CELLS)] = answer[:, *_window(box - np.tile(wide[:2], 2), _BLOCK_CELLS)]
    return Reading(answers)


def looked_at_again(
    reading: Reading,
    net: Network,
    picture: Array,
    reference: Array,
    eye_px: Array,
    also: Array | bool = False,
    within: Array | None = None,
) -> Reading:
    """Where it is unsure of a base, the mean of four mirror images: the network errs differently in each.

    `also` are any other cells that are worth the time. If only the cells `within` were read, their fringe is not."""
    likelihood = expit(reading.answers[network.CENTRE])
    peaks = cv2.dilate(likelihood, np.ones((5, 5)))
    unsure = (likelihood == peaks) & (likelihood > _UNSURE[0]) & (likelihood < _UNSURE[1])
    wanted = grown(unsure, _AROUND_A_CENTRE_MM) | also
    if within is not None:
        wanted &= grown(within, -_FRINGE_MM)
    if not wanted.any():
        return reading
    views = [reading.answers[_ALIKE_IN_A_MIRROR]]
    for axes in ((0,), (1,), (0, 1)):
        eye = np.where([1 in axes, 0 in axes, False], np.subtract((*picture.shape[1::-1], 0), 1) - eye_px, eye_px)
        mirrored = read(net, np.flip(picture, axes), np.flip(reference, axes), eye, np.flip(wanted, axes))
        views.append(np.flip(mirrored.answers[_ALIKE_IN_A_MIRROR], tuple(axis + 1 for axis in axes)))
    for channel, *planes in zip(_ALIKE_IN_A_MIRROR, *views, strict=True):
        reading.answers[channel][wanted] = np.mean([plane[wanted] for plane in planes], axis=0)
    return reading


def _scaled(picture: Array, scale: float, grain: int) -> Array:
    """With its last rows and columns repeated, until its sides are multiples of `grain`."""
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = small.shape[:2]
    return cv2.copyMakeBorder(small, 0, -rows % grain, 0, -columns % grain, cv2.BORDER_REPLICATE)


def read_from_afar(
    net: Network, picture: Array, reference: Array, eye_px: Array, wanted: Array, scale: float
) -> Reading:
    """At a smaller size, where the network takes in the whole of a large base; answered as if at full size."""
    now, before = (_scaled(each, scale, GRAIN_PX) for each in (picture, reference))
    near = read(net, now, before, eye_px * scale, _scaled(wanted.astype(np.float32), scale, _BLOCK_CELLS) > 0).answers
    rows, columns = wanted.shape
    answers = np.array([cv2.resize(plane, None, fx=1 / scale, fy=1 / scale)[:rows, :columns] for plane in near])
    answers[network.OFFSET] /= scale
    answers[network.RIM] /= scale
    answers[[network.SIZE, network.RIM_DOUBT]] -= np.log(scale)
    return Reading(answers, scale)
