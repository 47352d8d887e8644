"""Watches every frame at low resolution, and says when and where a proper look is due."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tabletop.shapes import Array
from vision.network import CELL_PX
from vision.overhead import Overhead, from_outside, grown, shrunk, strongest
from vision.register.light import Bands

_STILL_S = (0.1, 0.15)  # the least and the most to wait for two frames in which nothing moves
_RECHECK_S = 0.25  # between comparisons of a resting table with its last reading, for changes that creep
# Fewer cells than a die covers are mostly a glint or a film's noise, and at most a nudge that no ruling turns on.
_SPECK, _SPECKS_EVERY_S = 8, 20
_AN_ARM, _LEAVING_S = 750, 0.15  # cells of a forearm, which cannot be off the table in less than this time
_TOGETHER_MM = 32  # across a usual base
_RESTING_S = 1.2  # an arm that has lain this long is looked around
_CLEAR_OF_MOTION_MM = 200  # a moving hand's forearm and shadow lie within this
_BEYOND_EDGE_MM = 24  # a model at the edge leans this far off the table
_LEAST_CHANGE = 11  # of 255: above a webcam's noise once it is averaged over a cell
_MOST_NOISE = 5  # a higher median difference is real change
_EVERYTHING = 0.3  # of the picture: more than two players' arms cover
_BOLD = 40  # of 255, between neighbouring cells: the mat's edge, terrain, a model
_MOST_MARKS = 0.5  # of the bold cells; a knock changes most of them, even on a plain cloth
_CALM = 0.02  # share of cells that may move while the whole table is read
_RESTLESS, _RESTLESS_S = 0.15, 10  # play never moves this share of the picture for this long without a break
_OF_NINE = 3  # neighbouring cells; noise alone seldom changes more
_MEAN_OF_FOUR = np.full((2, 2), 0.25, np.float32)  # as a filter, it is three times as fast as cv2.blur


@dataclass(frozen=True)
class Due:
    changed: Array
    busy: Array  # where hands are at work, and nothing can be concluded yet
    reaching_in: Array  # whatever has come over the table from outside, be it an arm or its shadow


def exposed_like(glance: Array, other: Array) -> Array:
    ratios = (other[::12, ::12] + np.float32(1)) / (glance[::12, ::12] + np.float32(1))
    return cv2.transform(glance, np.diag(np.median(ratios.reshape(-1, 3), axis=0)))


def difference(glance: Array, other: Array) -> Array:
    """Cells that differ by more than noise and the camera's own exposure, along with several of their neighbours."""
    strength = cv2.filter2D(strongest(cv2.absdiff(exposed_like(glance, other), other)), -1, _MEAN_OF_FOUR)
    noise = min(int(np.median(strength[::8, ::8])), _MOST_NOISE)
    return cv2.boxFilter((strength > _LEAST_CHANGE + noise).view(np.uint8), -1, (3, 3), normalize=False) > _OF_NINE


def _marks_in(glance: Array) -> Array:
    return np.flatnonzero(strongest(cv2.morphologyEx(glance, cv2.MORPH_GRADIENT, np.ones((2, 2)))) > _BOLD)


def _without_specks(cells: Array) -> Array:
    if not cells.any():
        return cells
    # The two rims of a nudged base change apart, so cells that lie near each other count together.
    _, patch = cv2.connectedComponents(grown(cells, _TOGETHER_MM / 2).view(np.uint8))
    patches, kept = patch[cells].astype(int), np.zeros_like(cells)
    kept[cells] = np.bincount(patches)[patches] >= _SPECK
    return kept


class Watch:
    def __init__(self, reference: Array, overhead: Overhead) -> None:
        self._reference, self._on_table = shrunk(reference, CELL_PX), grown(overhead.on_table, _BEYOND_EDGE_MM)
        self._bands = Bands(overhead.camera_px[..., 1])
        self._settled, self._marks = self._reference, _marks_in(self._reference)  # each cell as it was last read
        self._owed = np.ones_like(self._on_table)  # cells that are to be read, whether they change or not
        self.unread = self._owed  # and those that have changed since they were read
        self._previous: Array | None = None
        self._previous_at = self._still_since = self._unchanged_at = self._specks_at = -math.inf
        self._moved_at = np.full(self._on_table.shape, -np.inf)
        self._calm_at: float | None = None
        self._arm_at = -math.inf  # when one was last at work, well in over the table
        self.hands = False
        self.upheaval = True  # so much has changed that the camera may have moved
        self.restless = False  # it has not come to rest for a long time

    def wants_a_frame(self, t: float) -> bool:
        """Few are needed while the table rests, or while an arm is well in over it."""
        return self.forgotten or t >= max(self._unchanged_at + _RECHECK_S, self._arm_at + _LEAVING_S)

    def see(self, glance: Array, t: float) -> Due | None:
        glance = self._bands.levelled(glance, self._settled)
        if self._previous is not None:
            self._moved_at[difference(glance, self._previous)] = t
        self._still_since = min(max(math.nextafter(self._previous_at, -math.inf), t - _STILL_S[1]), t - _STILL_S[0])
        self._previous, self._previous_at = glance, t
        moving = (self._moved_at > self._still_since) & self._on_table
        if self._calm_at is None or moving.mean() < _RESTLESS:
            self._calm_at = t
        self.hands, self.restless = bool(moving.any()), t > self._calm_at + _RESTLESS_S
        if not (self.forgotten or self.hands) and t < self._unchanged_at + _RECHECK_S:
            return None
        changed, self._unchanged_at = self._compared(glance, t), -math.inf
        if self.upheaval:
            if moving.mean() > _CALM:
                return None
            return Due(np.ones_like(changed), grown(moving, _CLEAR_OF_MOTION_MM), moving)
        if self.unread.any():
            return self._due(glance, changed, t)
        self._unchanged_at = t
        return None

    def see_settled(self, glance: Array, t: float) -> Due | None:
        """For a picture that its camera held back until nothing moved, so that no second one is needed."""
        self._previous = glance = self._bands.levelled(glance, self._settled)
        self.hands = self.restless = False
        self._calm_at = None
        changed, nowhere = self._compared(glance, t), np.zeros_like(self._on_table)
        if self.upheaval:
            return Due(np.ones_like(changed), nowhere, nowhere)
        return Due(changed | self._owed, nowhere, self._reaching_in(glance, changed)) if self.unread.any() else None

    def _compared(self, glance: Array, t: float) -> Array:
        """Gives the cells that differ from how they were last read."""
        changed = self._owed if self._owed.all() else difference(glance, self._settled)
        marks_moved = changed.take(self._marks).sum() > _MOST_MARKS * len(self._marks)
        self.upheaval = bool(changed.mean() > _EVERYTHING or marks_moved)
        if not self.upheaval and t < self._specks_at + _SPECKS_EVERY_S:
            changed = _without_specks(changed)
        elif not self.hands:
            self._specks_at = t
        self.unread = np.ones_like(changed) if self.upheaval else (changed | self._owed) & self._on_table
        return changed

    def _reaching_in(self, glance: Array, changed: Array) -> Array:
        reaching_in = from_outside(changed)
        if reaching_in.any():
            reaching_in = from_outside(reaching_in & difference(glance, self._reference)) & self._on_table
        return reaching_in

    def _due(self, glance: Array, changed: Array, t: float) -> Due | None:
        reaching_in = self._reaching_in(glance, changed)
        lately = self._moved_at > t - _RESTING_S
        # Where a hand has just been, and all is as it was before, there is nothing to wait for.
        unsettled = (self._moved_at > self._still_since) & changed & self._on_table
        self.hands = bool(unsettled.any() or (reaching_in & lately).any())
        if self.hands and np.count_nonzero(reaching_in) > _AN_ARM:
            self._arm_at = t
        busy = grown(lately & self._on_table, _CLEAR_OF_MOTION_MM) if self.hands else np.zeros_like(changed)
        changed = (changed | self._owed) & ~busy
        return Due(changed, busy, reaching_in) if (changed & self._on_table).any() else None

    def hang(self, overhead: Overhead) -> None:
        """The camera has moved, and its rows with it."""
        self._bands = Bands(overhead.camera_px[..., 1])

    def settle(self, glance: Array, read: Array) -> None:
        """Only cells that were read are brought up to date, so that changes too small to notice add up elsewhere."""
        self._previous = glance = self._bands.levelled(glance, self._reference if read.all() else self._settled)
        if not read.all():
            glance = np.where(read[..., None], exposed_like(glance, self._settled), self._settled)
        self._settled, self._marks = glance, _marks_in(glance)
        self._owed, self.unread = self._owed & self._on_table & ~read, self.unread & self._on_table & ~read

    def forget(self) -> None:
        """Makes the whole table due. Ground that is near something moving stays due until it has been read."""
        self._owed = np.ones_like(self._on_table)

    @property
    def forgotten(self) -> bool:
        return bool(self._owed.any())
