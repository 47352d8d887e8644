"""Follows a model whose base cannot be seen, by its body, once a player has said where it stands."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.camera import Camera
from tabletop.shapes import Array, Footprint
from tabletop.tracks import Track
from vision.overhead import from_cells

_LEAST_CELLS = 12  # a die covers fewer
_HEIGHTS_MM = range(0, 251, 10)  # at which a body may hang: a flyer's stand is no taller
_LOWER_IS_LIKELIER = 1 / 20  # millimetres off centre that are worth one of height. Under the camera every height fits
_STILL_MM = 3  # a body's middle wanders this far with the light
_ALIKE = 0.5  # in log area: a body leans, and so shows another size in another place
_STIRRED = 0.1  # of a body's cells; a neighbour's shadow changes fewer
# A followed body is out by this much, by this share of its base since it may have been turned, and by this share of
# its move since its height is only a guess.
_LEAST_ERROR_MM, _FOR_A_TURN, _FOR_ITS_HEIGHT = 4, 0.2, 0.04


@dataclass(frozen=True)
class Body:
    """A patch of covered cells that no base explains."""

    cells: Array
    middle: Array

    @property
    def size(self) -> int:
        return int(self.cells.sum())


def bodies_in(cells: Array) -> list[Body]:
    _, patch, figures, middles = cv2.connectedComponentsWithStats(cells.astype(np.uint8))
    large = np.flatnonzero(figures[1:, cv2.CC_STAT_AREA] >= _LEAST_CELLS) + 1
    return [Body(patch == index, from_cells(middles[index])) for index in large]


@dataclass(frozen=True)
class _Hold:
    """A body, the height at which it seems to hang over its base, and how far off centre it hangs."""

    body: Body
    height: float
    off_centre: float

    @classmethod
    def on(cls, footprint: Footprint, bodies: Sequence[Body], camera: Camera) -> _Hold | None:
        holds = [
            cls(b, z, math.dist(camera.lifted(b.middle, z), footprint.centre)) for b in bodies for z in _HEIGHTS_MM
        ]
        best = min(holds, key=lambda hold: hold.off_centre + hold.height * _LOWER_IS_LIKELIER, default=None)
        return best if best and best.off_centre < footprint.base.reach else None

    def follow(self, footprint: Footprint, bodies: Sequence[Body], camera: Camera) -> tuple[_Hold, Footprint] | None:
        alike = [body for body in bodies if abs(math.log(body.size / self.body.size)) < _ALIKE]
        if not alike:
            return None
        body = min(alike, key=lambda each: math.dist(each.middle, self.body.middle))
        shift = camera.lifted(body.middle, self.height) - camera.lifted(self.body.middle, self.height)
        turned = 2 * self.off_centre + footprint.base.reach * _FOR_A_TURN
        error = _LEAST_ERROR_MM + turned + _FOR_ITS_HEIGHT * float(np.linalg.norm(shift))
        moved = replace(footprint.at(tuple(footprint.centre + shift)), error=max(error, footprint.error))
        return replace(self, body=body), moved


class Holds:
    """The body of each track that was placed by hand. One that is hidden behind terrain has none."""

    def __init__(self) -> None:
        self._holds: dict[int, _Hold | None] = {}

    def has_body(self, track: Track) -> bool:
        return self._holds.get(track.id) is not None

    def follow(
        self, tracks: Sequence[Track], bodies: Sequence[Body], changed: Array, hidden: Array, camera: Camera
    ) -> Iterator[Track]:
        """Those that still stand, where they now are."""
        moved = [body for body in bodies if changed[body.cells].mean() > _STIRRED]
        for track in tracks:
            if track.id not in self._holds:
                self._holds[track.id] = _Hold.on(track.footprint, bodies, camera)
            hold = self._holds[track.id]
            if not hold or changed[hold.body.cells].mean() < _STIRRED or hidden[hold.body.cells].any():
                yield track
            elif followed := hold.follow(track.footprint, moved, camera):
                if math.dist(followed[1].centre, track.footprint.centre) > _STILL_MM:
                    self._holds[track.id], track = followed[0], replace(track, footprint=followed[1])
                yield track
