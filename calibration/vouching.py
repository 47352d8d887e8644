"""Cuts a calibration's picture down to what is known to be the mat, for a photo that nobody watched being taken.

Nothing here looks for a person. Whatever cannot be shown to be the table is blurred."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.from_mat.matching import Flattened
from calibration.leaning import ways_in
from calibration.mat import blurred, on_the_mat, packed, where_the_table_is
from calibration.rig import Rig
from calibration.sampling import sampled
from calibration.table import Calibration
from tabletop.shapes import Array, Point

_WINDOW_PX = 21  # of a flattened mat: about 30 mm, in which a face has little but an eye
_ALIKE = 0.55  # in correlation. Chance gives under half of this
_SHADING_PX = 3  # broader detail is left out, since a cheek is shaded alike wherever it sways to
_BROAD_PX = 31  # more than a window, all of which one line can make agree
_FAINTEST = 0.002  # detail, in log lightness, so that two blanks do not agree
_ELSEWHERE_MM = 100  # from nearer than this, two cameras may see a head against the same ground
SHEETS_AGREEING = 3  # one may be the photo itself, and a player may by chance stand just so for another
_RIM_MM = 20  # on each side of the mat's edge
_SMEAR_MM = range(-60, 61, 6)  # about the breadth of a face
_PEEPHOLE_MM, _APART_MM = 40, 160  # one holds a few marks of the print, and all of them under a tenth of a head


def _agreed(ours: Flattened, theirs: Flattened) -> Array:
    """Where two pictures have the same detail. A head is never in one place in both, and is higher than the mat."""

    def nearby(values: Array) -> Array:
        return cv2.blur(values, (_WINDOW_PX, _WINDOW_PX))

    one, other = (each.detail - cv2.GaussianBlur(each.detail, (0, 0), _SHADING_PX) for each in (ours, theirs))
    strength = np.sqrt((nearby(one**2) + _FAINTEST**2) * (nearby(other**2) + _FAINTEST**2))
    alike = (nearby(one * other) > _ALIKE * strength) & theirs.in_view
    cores = cv2.erode(alike.view(np.uint8), np.ones((_BROAD_PX, _BROAD_PX), np.uint8))
    # A window agrees while any of it has the print, so half a window round each patch may be a head.
    return cv2.dilate(cores, np.ones((_BROAD_PX - _WINDOW_PX + 1,) * 2, np.uint8))


def _in_peepholes(places_mm: Array, size_mm: Point) -> Array:
    from_a_corner = places_mm - np.array(size_mm, np.float32) / 2 + _PEEPHOLE_MM / 2
    return np.asarray((from_a_corner % _APART_MM < _PEEPHOLE_MM).all(axis=2))


def _blurred_but_for_the_edge(photo: Array, camera: Camera, size_mm: Point) -> Array:
    """The mat's rim is smeared only lengthways, so that a camera can still be followed by it."""
    kept, middle = blurred(photo, photo.shape[1]), np.divide(size_mm, 2)
    outer, inner = (where_the_table_is(photo.shape[:2], camera, size_mm, mm) for mm in (_RIM_MM, -_RIM_MM))
    pixels = np.argwhere(rim := outer & ~inner)[:, ::-1]
    if not len(pixels):
        return kept
    places = on_the_mat(photo.shape[:2], camera, size_mm)[rim]
    along = np.eye(2)[(np.abs(places - middle) - middle).argmin(axis=1)]
    steps = camera.to_pixels(places + along) - camera.to_pixels(places)
    total = np.zeros((len(pixels), 3))
    for mm in _SMEAR_MM:
        x, y = np.rint(pixels + mm * steps).clip(0, np.subtract(photo.shape[1::-1], 1)).astype(int).T
        total += photo[y, x]
    kept[rim] = total / len(_SMEAR_MM)
    return kept


def vouched_for(calibration: Calibration, photo: Array, others: Iterable[Flattened], least: int = 1) -> Array:
    """A mask of the photo. Nobody is over a mat whose edge shows all round, so all of that is kept.

    Any other is kept where at `least` so many pictures agree with it, and elsewhere only in glimpses."""
    camera, size_mm = calibration.camera, calibration.size_mm
    if not ways_in(photo, camera, size_mm).any():
        return np.ones(photo.shape[:2], bool)
    ours, places_mm = Flattened.of(photo, camera, size_mm), on_the_mat(photo.shape[:2], camera, size_mm)
    votes = sum((_agreed(ours, theirs) for theirs in others), np.zeros(ours.detail.shape, np.uint8))
    agreed = sampled(votes, places_mm / ours.mm_per_px - 0.5, cv2.INTER_NEAREST) >= least
    return np.asarray(agreed | _in_peepholes(places_mm, size_mm))


def _with_only_the_mat(calibration: Calibration, photo: Array, others: Iterable[Flattened], least: int) -> Calibration:
    if (sharp := vouched_for(calibration, photo, others, least)).all():
        return calibration
    kept = cv2.copyTo(
        photo, sharp.view(np.uint8), _blurred_but_for_the_edge(photo, calibration.camera, calibration.size_mm)
    )
    mat = packed(kept, calibration.camera, calibration.size_mm)
    return calibration.model_copy(update={"mat": mat, "mat_in_part": True})


def rig_with_only_the_mat(rig: Rig, photos: Sequence[Array]) -> Rig:
    """Each camera's photo is vouched for by those of the others."""
    shots = [*zip(rig.calibrations, photos, strict=True)]

    def from_elsewhere(camera: Camera) -> Iterator[Flattened]:
        apart = ((each, photo) for each, photo in shots if math.dist(each.camera.eye_mm, camera.eye_mm) > _ELSEWHERE_MM)
        return (Flattened.of(photo, each.camera, rig.size_mm) for each, photo in apart)

    return Rig.of(*(_with_only_the_mat(each, photo, from_elsewhere(each.camera), 1) for each, photo in shots))


def sheet_with_only_the_mat(calibration: Calibration, cards_photo: Array, photos: Iterable[Array]) -> Calibration:
    """The photo of the cards is vouched for by others in its folder, unless it has been left out altogether."""
    if not calibration.mat:
        return calibration
    others = (Flattened.of(photo, calibration.camera, calibration.size_mm) for photo in photos)
    return _with_only_the_mat(calibration, cards_photo, others, SHEETS_AGREEING)
