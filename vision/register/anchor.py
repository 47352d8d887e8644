"""Keeps hold of where the camera hangs from one picture to the next, and of how well that is known."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from tabletop.shapes import Array
from vision.detect.reading import differing
from vision.overhead import Overhead, what_stands_in
from vision.register.registration import Aligned, CannotSeeError, Registration

_LEANING = 3  # models and terrain lean differently from another place, so they line up this much worse than a print
_BY_MODELS_MM = 5  # the error that this adds
_REHUNG_MM = 1
_MOVED_MM = 5  # nobody carries a camera to the other end, and stands it as exactly as this
_FOR_MISFIT = 4  # a pose soaks up most of a misread edge, and is out by up to this many times what is left over
_MOST_LOST = 0.015  # of the table: a sliver along one edge, narrower than a base
_MOSTLY_BARE = 0.5


class Anchor:
    def __init__(self, empty: Array, overhead: Overhead) -> None:
        self.overhead = overhead
        self.error_mm = 0.0  # beyond the calibration's
        self._mat = Registration(empty, overhead)
        self._was_in_view = overhead.in_view & overhead.on_table
        self.last_seen: Array | None = None

    @property
    def lost(self) -> Array:
        """The cells of the table that have slipped out of the picture."""
        return np.asarray(self._was_in_view & ~self.overhead.in_view)

    def picture(self, frame: Array) -> Array:
        """The frame from above, lined up with the empty mat."""
        aligned = self._unless_turned(frame, self._mat.follow(frame, self.overhead)) or self._searched(frame)
        if aligned:
            error = _FOR_MISFIT * aligned.misfit_mm
        elif aligned := self._unless_turned(frame, self._by_what_stands(frame)):
            error = self.error_mm if aligned.overhead is self.overhead else self.error_mm + _BY_MODELS_MM
        else:
            raise CannotSeeError(self._why_not())
        if (self._was_in_view & ~aligned.overhead.in_view).sum() > _MOST_LOST * self._was_in_view.sum():
            raise CannotSeeError("Part of the table is out of the picture. Aim the camera at the whole of it.")
        self.overhead, self.error_mm, self.last_seen = aligned.overhead, error, aligned.picture
        return aligned.picture

    def first_picture(self, frame: Array) -> Array:
        """Of the terrain. On a cloth with no marks at all it is taken on trust, and marks the table from then on."""
        try:
            return self.picture(frame)
        except CannotSeeError:
            picture = self.overhead.picture(frame)
            if self._mat.edges.show or differing(picture, self._mat.reference).mean() > _MOSTLY_BARE:
                raise
            self.last_seen = picture
            return picture

    def find_again(self, frame: Array, last_seen: Array) -> None:
        """The camera may have been hung again since that picture, even the other way round."""
        self.last_seen = last_seen
        aligned = self._by_what_stands(frame)
        if aligned and aligned.overhead is not self.overhead:
            self.overhead, self.error_mm = aligned.overhead, _BY_MODELS_MM

    def _unless_turned(self, frame: Array, aligned: Aligned | None) -> Aligned | None:
        """A mat's edges look the same from its other end. So a camera that has moved must still show any print.

        With no print, what stands on the cloth says which end it is at."""
        if not aligned or math.dist(aligned.overhead.camera.eye_mm, self.overhead.camera.eye_mm) < _MOVED_MM:
            return aligned
        if self.last_seen is None:
            return aligned
        if self._mat.shows_its_print(self.last_seen):
            return aligned if self._mat.shows_its_print(aligned.picture) else None
        before, now = what_stands_in(self.last_seen, self.overhead), what_stands_in(aligned.picture, aligned.overhead)
        if not now.is_turned_from([before]):
            return aligned
        size_mm = self.overhead.size_mm
        return self._mat.follow(frame, Overhead(aligned.overhead.camera.half_turned(size_mm), size_mm))

    def _searched(self, frame: Array) -> Aligned | None:
        # A plain mat looks the same both ways round, so what stands on it is asked first.
        guesses: Iterator[Overhead] = self._mat.guesses(frame, self.overhead)
        if self.last_seen is not None:
            guesses = chain(Registration(self.last_seen, self.overhead).guesses(frame, self.overhead), guesses)
        return next(
            filter(None, (self._unless_turned(frame, self._mat.follow(frame, guess)) for guess in guesses)), None
        )

    def _by_what_stands(self, frame: Array) -> Aligned | None:
        if self.last_seen is None:
            return None
        return Registration(self.last_seen, self.overhead, _LEANING).find(frame, self.overhead, _REHUNG_MM)

    def _why_not(self) -> str:
        mend = "Uncover the camera, aim it at the table and check its picture size, or take a new picture of the mat."
        if not self._mat.edges.show:
            mend += " A plain cloth needs edges that show, or terrain in the terrain picture."
        return f"The picture does not match the empty mat. {mend}"
