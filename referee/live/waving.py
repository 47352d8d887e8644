"""Calibrates while a player waves the sheet: each new view is captured by itself, once it is held still."""

from __future__ import annotations

import logging
import math
import threading
from dataclasses import replace

import numpy as np

from calibration.from_photos import MAX_SHEETS, MIN_FLAT, MIRRORED, Report, Shot, calibrate_from_shots
from calibration.targets import CARD_IDS
from hardware.cameras import Feed
from hardware.cameras.errors import DamagedImageError
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

_LOOK_EVERY_S = 0.2
_STILL = 0.0008  # of the picture's width
_NEW_PLACE = 0.04  # likewise

log = logging.getLogger(__name__)


def _points(shot: Shot) -> dict[object, Array]:
    sheet = zip(map(tuple, shot.sheet.corners_mm), shot.sheet.corners_px, strict=True) if shot.sheet else ()
    return dict(sheet) or {card: at for card, at in shot.cards.items() if len(shot.cards) == len(CARD_IDS)}


def _apart(first: Shot, second: Shot) -> float:
    """How far the same targets lie from each other in two shots, as a share of the width."""
    ours, theirs = _points(first), _points(second)
    gaps = [math.dist(ours[key], theirs[key]) for key in ours.keys() & theirs.keys()]
    return float(np.percentile(gaps, 80)) / first.size_px[0] if gaps else math.inf


class Waving:
    def __init__(self, feed: Feed, size_mm: Point, height_mm: float | None) -> None:
        self._feed, self._size_mm, self._height_mm = feed, size_mm, height_mm
        self.cards: Shot | None = None
        self.sheets: list[Shot] = []
        self.report: Report | None = None
        self.advice = "Lay cards 1 to 4 flush in the mat's corners, counter-clockwise, with 1 and 2 on a long edge."
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="calibration", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        frame, before = None, None
        while not self._stop.wait(_LOOK_EVERY_S):
            if newer := self._feed.after(frame, 0.2):
                frame = newer
                try:
                    shot = Shot.of(f"view {len(self.sheets) + 1}", frame.picture)
                    if shot.mirrored:
                        self.advice = MIRRORED
                    elif before and self._capture(shot, before):
                        self._solve()
                    before = shot
                except DamagedImageError:
                    continue
                except Exception:
                    log.exception("Could not calibrate")
                    self.advice = "Those views could not be fitted. Add another, or start again."

    def _capture(self, shot: Shot, before: Shot) -> bool:
        cards, sheet = replace(shot, sheet=None), replace(shot, cards={}, photo=None)
        laid = _apart(cards, replace(before, sheet=None)) < _STILL and not (
            self.cards and _apart(cards, self.cards) < _STILL
        )
        held = _apart(sheet, before) < _STILL and all(_apart(sheet, old) > _NEW_PLACE for old in self.sheets)
        if laid:
            self.cards = cards
        if held:
            self.sheets = [*self.sheets, sheet][-MAX_SHEETS:]
        return laid or held

    def _solve(self) -> None:
        if not self.cards:
            return
        if len(self.sheets) < MIN_FLAT:
            self.advice = "Lay the sheet flat near each corner and the middle of each long edge, and let go each time."
            return
        try:
            self.report = calibrate_from_shots([self.cards, *self.sheets], self._size_mm, self._height_mm)
            self.advice = "That is enough. More views make it finer."
        except BadInputError as error:
            self.report, self.advice = None, str(error)

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
