"""Rough guesses at where a picture has gone, after a knock too large to follow. Each is a homography, to be checked."""

from __future__ import annotations

import cv2
import numpy as np

from tabletop.shapes import Array
from vision.overhead import shrunk
from vision.register.landmarks import detail_of

_AGREE_PX = 4
_LEAST_AGREEING = 15
_PATCH, _REACH = 19, 110  # at half size: a patch fits in a glimpse, and is looked for a hand's span away
_MOST_PATCHES, _FAINTEST = 150, 1.5  # the second is of 128. What was blurred has less
_COARSE = 8  # pixels to one, where only the mat's outline and the terrain still show


def _agreed_by(pairs: Array) -> Array | None:
    """Each pair is a point of the reference and one of the picture, both at half size."""
    if len(pairs) < _LEAST_AGREEING:
        return None
    before, now = pairs.swapaxes(0, 1) * 2 + 0.5
    homography, agree = cv2.findHomography(before, now, cv2.USAC_DEFAULT, _AGREE_PX, maxIters=10_000)
    return homography if homography is not None and agree.sum() >= _LEAST_AGREEING else None


def by_features(reference: Array, picture: Array) -> Array | None:
    """Finds a print, terrain or models, however they are turned."""
    orb = cv2.ORB.create(3000, nlevels=3, fastThreshold=4)
    (before, known), (now, seen) = (
        orb.detectAndCompute(shrunk(detail_of(each), 2), None) for each in (reference, picture)
    )
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(known, seen) if before and now else []
    return _agreed_by(np.array([(before[match.queryIdx].pt, now[match.trainIdx].pt) for match in matches]))


def by_patches(reference: Array, picture: Array) -> Array | None:
    """Finds a print of which the reference has only glimpses, too small for features, if it is not turned far."""
    before, now = (shrunk(detail_of(each), 2) for each in (reference, picture))
    boldness = cv2.blur(cv2.absdiff(before, np.full_like(before, 128)).astype(np.float32), (_PATCH, _PATCH))
    peaks = np.argwhere((boldness == cv2.dilate(boldness, np.ones((3 * _PATCH, 3 * _PATCH)))) & (boldness > _FAINTEST))
    pairs = []
    for y, x in peaks[:: len(peaks) // _MOST_PATCHES + 1].tolist():
        left, top = max(x - _REACH, 0), max(y - _REACH, 0)
        patch = cv2.getRectSubPix(before, (_PATCH, _PATCH), (x, y))
        scores = cv2.matchTemplate(now[top : y + _REACH, left : x + _REACH], patch, cv2.TM_CCOEFF_NORMED)
        pairs.append(((x, y), np.add(cv2.minMaxLoc(scores)[3], (left, top)) + _PATCH // 2))
    return _agreed_by(np.array(pairs, float))


def _outlines(picture: Array) -> Array:
    light = np.log(shrunk(picture, _COARSE) + np.float32(10))
    slope = np.hypot(cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1))
    return np.asarray(np.sqrt(slope.sum(axis=2)))


def by_outlines(reference: Array, picture: Array) -> Array | None:
    """Finds a mat with no print, as long as it is not turned far."""
    before, now = _outlines(reference), _outlines(picture)
    (x, y), _ = cv2.phaseCorrelate(before - before.mean(), now - now.mean())
    warp: Array = np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float32)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-4)
    try:
        for blur in (6, 2):
            soft = (cv2.GaussianBlur(each, (0, 0), blur) for each in (before, now))
            warp = cv2.findTransformECC(next(soft), next(soft), warp, cv2.MOTION_HOMOGRAPHY, until)[1]
    except cv2.error:  # its way of saying that the pictures are unlike
        return None
    enlarged = np.array([[_COARSE, 0, (_COARSE - 1) / 2], [0, _COARSE, (_COARSE - 1) / 2], [0, 0, 1]])
    return np.asarray(enlarged @ warp @ np.linalg.inv(enlarged))
