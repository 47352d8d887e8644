"""Calibrates while a player waves the sheet: each new view is captured by itself, once it is held still."""

from __future__ import annotations

import logging
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from calibration.from_photos import MAX_SHEETS, MIN_FLAT, MIRRORED, Report, Shot, calibrate_from_shots
from calibration.leaning import is_leant_over
from calibration.mat import within
from calibration.targets import CARD_IDS
from hardware.cameras import Feed, Frame
from hardware.cameras.errors import DamagedImageError
from hardware.workers import Worker
from referee.session.setup.recent_pictures import RecentPictures
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

_LOOK_EVERY_S = 0.2
_STILL = 0.0008  # of the picture's width
_NEW_PLACE = 0.04  # likewise
_BEYOND_THE_CARDS = 0.04  # of the mat: from their middles to its edges
_LAY_CARDS = "Lay cards 1 to 4 flush in the mat's corners, counter-clockwise, with 1 and 2 on a long edge. Step back."
_ENOUGH = "That is enough. More views make it finer."
_STEP_BACK = "That is enough. Now take the sheet off the mat, leave the cards, and step back for a last picture."

log = logging.getLogger(__name__)


def _points(shot: Shot) -> dict[object, Array]:
    sheet = zip(map(tuple, shot.sheet.corners_mm), shot.sheet.corners_px, strict=True) if shot.sheet else ()
    return dict(sheet) or {card: at for card, at in shot.cards.items() if len(shot.cards) == len(CARD_IDS)}


def _apart(first: Shot, second: Shot) -> float:
    """How far the same targets lie from each other in two shots, as a share of the width."""
    ours, theirs = _points(first), _points(second)
    gaps = [math.dist(ours[key], theirs[key]) for key in ours.keys() & theirs.keys()]
    return float(np.percentile(gaps, 80)) / first.size_px[0] if gaps else math.inf


@dataclass(frozen=True, eq=False)
class _Views:
    cards: Shot | None = None
    sheets: tuple[Shot, ...] = ()


@dataclass(frozen=True)
class _Outcome:
    views: _Views
    report: Report | None
    advice: str


class SheetCapture:
    """One thread captures and another solves, so that no view is missed while those before it are worked out."""

    def __init__(self, feed: Feed, size_mm: Point, height_mm: float | None) -> None:
        self._feed, self._size_mm, self._height_mm = feed, size_mm, height_mm
        self._views = _Views()
        self._outcome = _Outcome(self._views, None, "")
        self._frame: Frame | None = None  # the last that was looked at
        self._shot: Shot | None = None  # and what it showed
        self._mirrored = False
        self._recent = RecentPictures()
        self._solver, self._capturer = ThreadPoolExecutor(1, "calibration"), Worker("sheet capture", self._look)
        self._capturer.start()

    @property
    def cards(self) -> Shot | None:
        return self._views.cards

    @property
    def sheets(self) -> tuple[Shot, ...]:
        return self._views.sheets

    @property
    def report(self) -> Report | None:
        """It stands while a further view is worked out, but not once the cards have moved."""
        outcome = self._outcome
        return outcome.report if outcome.views.cards is self.cards else None

    @property
    def camera_problem(self) -> str | None:
        return self._feed.problem

    @property
    def advice(self) -> str:
        views, outcome = self._views, self._outcome
        if failure := self._capturer.failure:
            return failure
        if self._mirrored:
            return MIRRORED
        if not views.cards:
            return _LAY_CARDS
        if len(views.sheets) < MIN_FLAT:
            return "Lay the sheet flat near each corner and the middle of each long edge, and let go each time."
        return outcome.advice if outcome.views is views else "Got it. Carry on while that view is worked out."

    def _look(self) -> float:
        """At the newest frame. Gives the seconds to wait until the next."""
        if frame := self._feed.after(self._frame, _LOOK_EVERY_S):
            self._frame = frame
            with suppress(DamagedImageError):
                self._recent.look(self._feed)
                shot = Shot.of(f"view {len(self.sheets) + 1}", frame.picture)
                if shot.mirrored or shot.sheet or shot.cards:  # a picture with no targets in it cannot tell
                    self._mirrored = shot.mirrored
                if self._shot and not shot.mirrored:
                    self._capture(shot, self._shot)
                self._shot = shot
        return _LOOK_EVERY_S

    def _capture(self, shot: Shot, before: Shot) -> None:
        cards, sheet = replace(shot, sheet=None), replace(shot, cards={}, photo=None)
        have_moved = not (self.cards and _apart(cards, self.cards) < _STILL)
        laid = _apart(cards, replace(before, sheet=None)) < _STILL and (have_moved or self._has_stepped_back(shot))
        laid = laid and self._is_at_rest(shot)
        held = _apart(sheet, before) < _STILL and all(_apart(sheet, old) > _NEW_PLACE for old in self.sheets)
        if laid or held:
            sheets = (*self.sheets, sheet)[-MAX_SHEETS:] if held else self.sheets
            self._views = _Views(cards if laid else self.cards, sheets)
            self._solver.submit(self._solve)

    def _has_stepped_back(self, shot: Shot) -> bool:
        """Whoever laid the last card may have been in their picture. Then a clear one of the bare mat is wanted."""
        if not (report := self.report) or report.calibration.mat or shot.sheet or shot.photo is None:
            return False
        return not is_leant_over(shot.photo, report.calibration.camera, self._size_mm)

    def _is_at_rest(self, cards: Shot) -> bool:
        """Their picture is stored, so nobody may be moving in it."""
        assert cards.photo is not None
        mat = within(np.array([cards.cards[card] for card in CARD_IDS]), cards.photo.shape, _BEYOND_THE_CARDS)
        stirring = self._recent.stirring_in(cards.photo)
        return bool(stirring and not stirring.reaches(mat))

    def _solve(self) -> None:
        """From the newest views, however many have come since it was asked."""
        views = self._views
        if views is self._outcome.views or not views.cards or len(views.sheets) < MIN_FLAT:
            return
        try:
            report = calibrate_from_shots([views.cards, *views.sheets], self._size_mm, self._height_mm)
            self._outcome = _Outcome(views, report, _ENOUGH if report.calibration.mat else _STEP_BACK)
        except BadInputError as error:
            self._outcome = _Outcome(views, None, str(error))
        except Exception:
            log.exception("Could not calibrate")
            self._outcome = _Outcome(views, None, "Those views could not be fitted. Add another, or start again.")

    def close(self) -> None:
        """A fit that is under way is left to finish by itself."""
        self._capturer.close()
        self._solver.shutdown(wait=False, cancel_futures=True)
