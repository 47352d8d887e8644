"""A picture of what a scan found."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from calibration.camera import Camera
from tabletop.shapes import Array, Footprint
from vision.detect.bases import as_seen
from vision.network import CELL_PX
from vision.overhead import MARGIN, cells_in, in_pixels
from vision.terrain.pieces import RUIN, Piece

_ZOOM = 2
_BASE, _TERRAIN, _WALL = (255, 0, 255), (0, 255, 255), (0, 0, 255)


def shaded(picture: Array, hidden: shapely.Geometry) -> Array:
    """With the ground that the camera cannot see darkened."""
    cells = cells_in(hidden, (picture.shape[0] // CELL_PX, picture.shape[1] // CELL_PX))
    return np.where(in_pixels(cells), picture // 2, picture)


def outlined(picture: Array, footprints: Sequence[Footprint], pieces: Sequence[Piece], camera: Camera) -> Array:
    """With y up, as the camera sees it."""
    drawn = cv2.resize(cv2.flip(picture, 0), None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
    shapes = [(np.array(piece.corners), piece.kind, _TERRAIN) for piece in pieces]
    shapes += [(np.array(wall), "", _WALL) for piece in pieces for wall in piece.walls if piece.kind == RUIN]
    shapes += [(as_seen(each, camera).rim(48), str(each.base), _BASE) for each in footprints]
    for outline_mm, label, colour in shapes:
        x, y = ((outline_mm + MARGIN + 0.5) * _ZOOM).T
        outline = np.column_stack([x, len(drawn) - y]) - 0.5
        cv2.polylines(drawn, [np.rint(outline * 16).astype(np.int32)], True, colour, 1, cv2.LINE_AA, shift=4)
        cv2.putText(drawn, label, outline[outline[:, 1].argmin()].astype(int).tolist(), 0, 0.5, colour)
    return drawn
