"""Tells a base from part of the model beside it: shoulders, a head, a banner, a giant's body or an oval's end."""

from __future__ import annotations

import math
from collections.abc import Iterable

import cv2
import numpy as np
import shapely

from calibration.camera import Camera
from tabletop.shapes import Array, Footprint
from vision.detect.bases import Found, as_seen
from vision.detect.edges import VAGUE_MM
from vision.detect.paint import spread_over
from vision.detect.sizes import LARGE_MM
from vision.overhead import cells_in, cells_under

# In lengths of a model's base:
_SHOULDERS = (0.6, 1.5)  # how high the bulk of its figure is
_TALLEST = 5  # how high a banner or a giant's head may be
_IN_LINE = 0.2  # how far to one side. A squadmate is seldom so well in line
_BODY, _BODY_IN_LINE = (0.3, 2.5), 0.45  # the same for a monster or a giant, whose wings and arms spread wider
_BULK, _RIGHT_OVER = (0.4, 1.2), 0.12  # the same for the middle of its body, which must be over its base to stay up
_FAR_VAGUER = 1.4  # times the doubt in the rim of the base that it stands on
_SPREAD = 2  # times its base: the span of its arms or wings
_HIGHEST = 0.5  # of the camera's own height. Nothing on a table comes nearer to it
_SURELY_NO_SHOULDERS, _SURELY_NO_HEAD = 0.8, 0.9  # chances of a base with a figure on it
_A_MOULDED_RIM = 0.97  # confidence. A low stand of small-scale infantry has more, and no figure leans from it
_NEARLY_AS_SURE = 0.7  # share of its end's confidence that an oval needs, since its rider hides more of the whole
_JOINED_MM = 6  # from rim to rim. A head that showed further off would be seen to stand apart
_UNBROKEN = 0.8  # share of the line from a base to its body that is covered. The ground shows between its legs
_BUT_FOR_A_STAND = 0.65  # the same for a flying model, whose stand is too thin to cover much
_NO_RIDER_MM = 100  # on shorter bases, models stand in files
_A_BODY_MM = 60  # the bulk of a monster passes for no smaller base
_NO_MOULDING_MM = 0.8  # doubt in a rim. A large base that is in view has less
_PAST_THE_RIM_MM, _NO_FIGURE = 3, 0.25  # with less than this share covered just there, no figure leans from a base
_FIGURE_MM, _ASTRAY_MM = (15, 50), 10  # the heights of a trooper's body, and how far it reaches to each side


def _up_the_figure(seen: Footprint, foot: Footprint, camera: Camera) -> tuple[float, float]:
    """How high over a base's centre a thing would be, to show where this does; and how far to one side."""
    x, y, height = camera.eye_mm
    lean, apart = complex(foot.x - x, foot.y - y) / height, complex(seen.x - foot.x, seen.y - foot.y)
    if not lean:
        return math.inf, abs(apart)
    up = apart / lean
    return up.real, abs(up.imag * lean)


def lies_on_the_figure(seen: Footprint, foot: Footprint, camera: Camera) -> bool:
    """Roughly. That is too little to doubt a base by, but it explains a faint one."""
    up, aside = _up_the_figure(seen, foot, camera)
    return _FIGURE_MM[0] < up < _FIGURE_MM[1] and aside < _ASTRAY_MM


def _has_a_figure(seen: Footprint, covered: Array, camera: Camera) -> bool:
    """A squadmate's own figure leans on beyond its rim, and nothing leans on from a head."""
    away = np.exp(1j * np.angle(complex(*seen.centre) - complex(*camera.eye_mm[:2])))
    across = np.linspace(-1, 1, 7) * seen.base.width / 3
    past = complex(*seen.centre) + away * (seen.base.reach + _PAST_THE_RIM_MM + 1j * across)
    return bool(cells_under(np.column_stack([past.real, past.imag]), covered).mean() >= _NO_FIGURE)


def _is_the_same_oval(found: Found, model: Found) -> bool:
    """Riders stand in files, and nothing on one of them has the shape of its base."""
    shows_as_an_oval = not (found.measured.round or found.measured.hull)
    return shows_as_an_oval and not model.footprint.base.round and found.footprint.base == model.footprint.base


def is_the_body_of(found: Found, model: Found, covered: Array, camera: Camera) -> bool:
    """Of a model on a large base. From the side, a giant's knees and belly and a monster's wings all pass for bases."""
    if model.flat or model.footprint.base.hull:
        return False
    seen, foot = as_seen(found.footprint, camera), as_seen(model.footprint, camera)
    up, aside = np.divide(_up_the_figure(seen, foot, camera), foot.base.length)
    joined = cells_under(np.linspace(foot.centre, seen.centre, 20), covered).mean() > _UNBROKEN
    another_place = foot.beyond_rim(np.array(seen.centre)) > 0  # and no second reading of the same base
    fainter = found.chance < min(model.chance, _SURELY_NO_HEAD)
    # The network can be sure of an airship's hull, but it finds no moulded rim on one.
    rimless = aside < _IN_LINE and found.rim_doubt_mm > max(VAGUE_MM, _FAR_VAGUER * model.rim_doubt_mm)
    return bool(
        (fainter or rimless) and _BODY[0] < up < _BODY[1] and aside < _BODY_IN_LINE and joined and another_place
    )


def is_the_bulk_of(found: Found, model: Found, covered: Array, camera: Camera) -> bool:
    """Of a model on a large base, however sure the network is. An airship's hull has just the shape of an oval.

    Whatever stood right there would be hidden by that model, so only a crisp rim is believed, or a tank,
    which has none."""
    ours, theirs = found.footprint.base, model.footprint.base
    if ours.hull or theirs.hull or found.rim_doubt_mm < _NO_MOULDING_MM:
        return False
    if ours.length < _A_BODY_MM or theirs.length < _NO_RIDER_MM:
        return False
    seen, foot = as_seen(found.footprint, camera), as_seen(model.footprint, camera)
    up, aside = np.divide(_up_the_figure(seen, foot, camera), foot.base.length)
    joined = cells_under(np.linspace(foot.centre, seen.centre, 20), covered).mean() > _BUT_FOR_A_STAND
    another_place = foot.beyond_rim(np.array(seen.centre)) > 0
    return bool(_BULK[0] < up < _BULK[1] and aside < _RIGHT_OVER and joined and another_place)


def _where_it_leans(foot: Footprint, camera: Camera) -> shapely.Geometry:
    """All that the body of a model on a large base may hide, as it shows."""
    top = min(foot.z + _BODY[1] * foot.base.length, _HIGHEST * camera.eye_mm[2])
    rim = foot.rim(16)
    spread = foot.centre + (rim - foot.centre) * _SPREAD
    return shapely.MultiPoint(np.vstack([camera.leant(rim, foot.z), camera.leant(spread, top)])).convex_hull


def bodies_of(large: Iterable[Footprint], covered: Array, camera: Camera) -> Array:
    """The cells of cover that join on to these bases, and lie where a giant or a monster on one would show."""
    bodies = np.zeros_like(covered)
    for foot in (each for each in large if not each.base.hull):
        _, patches = cv2.connectedComponents(
            (covered & cells_in(_where_it_leans(foot, camera), covered.shape)).view(np.uint8)
        )
        bodies |= (patches > 0) & np.isin(patches, cells_under(spread_over(as_seen(foot, camera)), patches))
    return bodies


def is_part_of(found: Found, model: Found, covered: Array, camera: Camera) -> bool:
    seen, foot = as_seen(found.footprint, camera), as_seen(model.footprint, camera)
    beyond, length = float(foot.beyond_rim(np.array(seen.centre))), foot.base.length
    if beyond < 0 and seen.base.round and not (found.measured.round or foot.base.round):
        return model.confidence > _NEARLY_AS_SURE * found.confidence  # it is the end of that oval
    up, aside = _up_the_figure(seen, foot, camera)
    if (
        model.flat
        or model.confidence < _SURELY_NO_SHOULDERS
        or aside > _IN_LINE * length
        or not _SHOULDERS[0] < up / length < _TALLEST
    ):
        return False
    if found.confidence > _A_MOULDED_RIM or _is_the_same_oval(found, model):
        return False
    if up / length < _SHOULDERS[1] and length <= LARGE_MM and found.chance < _SURELY_NO_SHOULDERS:
        return True
    lesser = seen.base.length <= length and found.chance < min(model.chance, _SURELY_NO_HEAD)
    return lesser and beyond < seen.base.reach + _JOINED_MM and not _has_a_figure(seen, covered, camera)
