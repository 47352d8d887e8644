"""Today's vision on a game's stored pictures, against what the players confirmed by ending each phase."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from referee.game.state import State
from referee.record.replay import Replay
from referee.session.play.terrain import brief
from referee.session.setup.table import TableSetup
from tabletop.shapes import Array, Footprint
from vision.overhead import uncropped
from vision.scanner import Scanner
from vision.track.fusing import believed
from vision.track.views import View

_SAME_MM = 8  # a base that is read this near to where it was is the same one, however small its error


@dataclass
class Rescan:
    tables: int = 0
    confirmed: int = 0
    found: int = 0
    differences: list[dict[str, object]] = field(default_factory=list)

    def differ(self, step: int, what: str, footprint: Footprint, **more: object) -> None:
        self.differences.append({"step": step, "what": what, **footprint.as_json(), **more})


def _compare(result: Rescan, step: int, state: State, seen: list[Footprint]) -> None:
    """Bases in no unit, and those that were hidden or placed by hand, confirm nothing either way."""
    for model in (m for m in state.models.values() if m.status in ("on_table", "dismissed")):
        assert model.track
        then = model.track.footprint
        now = min(seen, key=lambda each: math.dist(each.centre, then.centre), default=None)
        shift = math.dist(now.centre, then.centre) if now else math.inf
        there = now if now and shift < max(_SAME_MM, then.error + now.error) else None
        seen = [each for each in seen if each is not there]
        if model.status == "dismissed" and there:
            result.differ(step, "dismissed", there)
        elif model.unit and not (model.track.hidden or model.track.by_hand):
            result.confirmed, result.found = result.confirmed + 1, result.found + bool(there)
            if not there:
                result.differ(step, "missed", then)
            elif there.base != then.base or shift > then.error + there.error:
                result.differ(step, "changed", there, was=then.as_json())
    for extra in (each for each in seen if not state.is_beyond_a_sideline(each.centre)):
        result.differ(step, "extra", extra)


def _view(scanner: Scanner, picture: Array, state: State) -> View:
    scanner.bases = sorted({*scanner.bases, *(model.base for model in state.models.values())})
    whole = uncropped(picture, scanner.survey.reference)
    brief(scanner, state)
    scan = scanner.scan(whole)
    return View.of_a_scan(scanner, scanner.scan(whole) if brief(scanner, state) else scan)


def rescan(replay: Replay, progress: Callable[[list[int]], Iterable[int]] = iter) -> Rescan:
    scanners, result = TableSetup.from_stored(replay.file.setup()).scanners(), Rescan()
    last: tuple[object, Mapping[int, Array]] = (None, {})
    for step in progress(replay.ends_of("turn", "phase")):
        state, pictures = replay.state_after(step), replay.pictures_after(step)
        same_pictures = all(np.array_equal(last[1].get(camera, []), each) for camera, each in pictures.items())
        if not pictures or (last[0] == state.models and same_pictures):
            continue
        for camera, eye in replay.file.eyes_by(step).items():
            scanners[camera].hang_at(eye)
        views = {camera: _view(scanners[camera], picture, state) for camera, picture in pictures.items()}
        _compare(result, step, state, [each.footprint for each in believed(views) if not each.flat])
        result.tables, last = result.tables + 1, (state.models, pictures)
    return result
