"""Takes the players out of a picture of the table. A phone at one end sees the face of whoever leans over the other."""

from __future__ import annotations

import cv2
import numpy as np

from tabletop.shapes import Array
from vision.detect.reading import differing
from vision.overhead import from_outside, grown, patched
from vision.scanner import Scan, Scanner

_HEAD_MM = 90  # across, at least. Being nearer to the camera than the mat is, it looks broader still
_SURE = 0.8  # confidence in a base
_MODELS_SHARE = 0.15  # of a broad patch. If bases explain this much, it is a squad or a monster
_GAPS_MM = 24  # skin or hair that has the mat's colour is not told from it, so gaps this wide are closed
_FRINGE_MM = 16


def _closed(cells: Array) -> Array:
    return grown(grown(cells, _GAPS_MM / 2), -_GAPS_MM / 2)


def _as_broad_as_a_head(cells: Array) -> Array:
    return grown(grown(_closed(cells), -_HEAD_MM / 2), _HEAD_MM / 2)


def _patches(cells: Array) -> list[Array]:
    count, numbers = cv2.connectedComponents(cells.astype(np.uint8))
    return [numbers == number for number in range(1, count)]


def people_in(scan: Scan, scanner: Scanner) -> Array:
    """The cells of arms, and of bodies that lean in from beyond the table.

    The network takes a broad, plain shirt for a shadow. So a body is any broad difference that has a head in it."""
    people = scan.arms.copy()
    if not (broad := _as_broad_as_a_head(scan.reading.covered)).any():
        return people
    models = scanner.cells_of([each.footprint for each in scan.found if each.confidence > _SURE])
    heads = [patch for patch in _patches(broad) if models[patch].mean() < _MODELS_SHARE]
    if not heads:
        return people
    unlike = differing(scan.picture, scanner.survey.reference)
    for body in _patches(from_outside(_as_broad_as_a_head(unlike))):
        if any(body[head].any() for head in heads):
            people |= grown(body, _HEAD_MM / 2) & unlike
    return people


def painted_out(picture: Array, cells: Array, earlier: Array) -> Array:
    """In and just around these cells, the table is as the earlier picture shows it."""
    if not cells.any():
        return picture
    return patched(picture, grown(_closed(cells), _FRINGE_MM), earlier)
