"""Notices a player who leans over the table, in a picture that has no earlier one to be compared with.

Nobody can bring their head over the mat without hiding a long stretch of its edge. Terrain seldom hides as much."""

from __future__ import annotations

from itertools import groupby

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from calibration.camera import Camera
from calibration.lines import along_of
from calibration.mat import where_the_table_is
from calibration.sampling import sampled
from calibration.table import table_corners
from tabletop.shapes import Array, Point

_SHOULDERS_MM = 330  # of edge, at least. A book over a corner hides less
_ALONG_MM, _STRETCH_MM = 2, 60  # colours are taken this far apart, and averaged over this
_ACROSS_PX = np.arange(-20, 21)
_EDGE_PX = 2  # on each side of a change of colour, which a lens blurs
_OUT_OF_LINE_PX = 4  # a mat's edge wanders, and a knocked camera is placed no better
_SHARP = 2.5  # times the usual change of colour near it
_LEAST_CONTRAST = 6  # grey levels, or a plain shirt's noise would pass for an edge
_LEAST_SHOWN = 0.5  # of all the edges. With less, this mat is the colour of its table, and nothing can be told
_HEAD_MM, _MOSTLY = 140, 0.5  # a stretch this long, with this share hidden, would let a head by. Stripes show the rest
_DOOR_PX = 12


def _hidden_along(photo: Array, camera: Camera, start: Array, end: Array) -> tuple[Array, Array]:
    """The pixels of this edge that are in the picture, and for each whether no line shows there."""
    points = np.linspace(start, end, int(np.linalg.norm(end - start) / _ALONG_MM))
    pixels = camera.to_pixels(points)
    across = along_of(np.gradient(pixels, axis=0))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    colours = sampled(photo, pixels[:, None] + across[:, None] * _ACROSS_PX[:, None]).astype(np.float32)
    colours = uniform_filter1d(colours, _STRETCH_MM // _ALONG_MM, axis=0)
    changes = np.linalg.norm(colours[:, 2 * _EDGE_PX :] - colours[:, : -2 * _EDGE_PX], axis=2)
    at_the_edge = changes[:, np.abs(_ACROSS_PX[_EDGE_PX:-_EDGE_PX]) <= _OUT_OF_LINE_PX].max(axis=1)
    hidden = at_the_edge < _SHARP * np.median(changes, axis=1) + _LEAST_CONTRAST
    clear_of_the_border = np.minimum(pixels, camera.lens.size_px - pixels).min(axis=1) > 2 * _OUT_OF_LINE_PX
    in_view = camera.shows(points) & clear_of_the_border
    return pixels[in_view], hidden[in_view]


def _hidden_round(photo: Array, camera: Camera, size_mm: Point) -> tuple[Array, Array]:
    corners = table_corners(size_mm)
    sides = zip(corners, np.roll(corners, -1, axis=0), strict=True)
    pixels, hidden = zip(*(_hidden_along(photo, camera, *ends) for ends in sides), strict=True)
    return np.concatenate(pixels), np.concatenate(hidden)


def ways_in(photo: Array, camera: Camera, size_mm: Point) -> Array:
    """A mask of where a head could have come over the mat: where its edge is hidden, or is out of the picture."""
    pixels, hidden = _hidden_round(photo, camera, size_mm)
    doors = where_the_table_is(photo.shape[:2], camera, size_mm, 0).astype(np.uint8)
    doors[_DOOR_PX:-_DOOR_PX, _DOOR_PX:-_DOOR_PX] = 0
    wide_enough = uniform_filter1d(hidden.astype(float), _HEAD_MM // _ALONG_MM, mode="wrap") > _MOSTLY
    for pixel in pixels[wide_enough].astype(int).tolist():
        cv2.circle(doors, pixel, _DOOR_PX, (1,), -1)
    return doors > 0


def is_leant_over(photo: Array, camera: Camera, size_mm: Point) -> bool:
    _, hidden = _hidden_round(photo, camera, size_mm)
    if (~hidden).sum() <= _LEAST_SHOWN * len(hidden):
        return False
    twice_round = np.tile(hidden, 2)  # since a player may stand at the first corner
    return any(is_hidden and len([*run]) * _ALONG_MM > _SHOULDERS_MM for is_hidden, run in groupby(twice_round))
