"""Rough guesses at where a picture has gone, after a knock too large to follow. Each is a homography, to be checked."""

from __future__ import annotations

import cv2
import numpy as np

from tabletop.shapes import Array
from vision.overhead import shrunk
from vision.register.landmarks import detail_of

_AGREE_PX = 4
_LEAST_AGREEING = 15
_COARSE = 8  # pixels to one, where only the mat's outline and the terrain still show


def by_features(reference: Array, picture: Array) -> Array | None:
    """Finds a print, terrain or models, however they are turned."""
    orb = cv2.ORB.create(3000, nlevels=3, fastThreshold=4)
    (before, known), (now, seen) = (
        orb.detectAndCompute(shrunk(detail_of(each), 2), None) for each in (reference, picture)
    )
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(known, seen) if before and now else []
    if len(matches) < _LEAST_AGREEING:
        return None
    pairs = np.array([(before[match.queryIdx].pt, now[match.trainIdx].pt) for match in matches]) * 2 + 0.5
    homography, agree = cv2.findHomography(pairs[:, 0], pairs[:, 1], cv2.USAC_DEFAULT, _AGREE_PX, maxIters=10_000)
    return homography if homography is not None and agree.sum() >= _LEAST_AGREEING else None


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
