"""Sums up a model's colours, to tell it from others on the same base."""

from __future__ import annotations

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.sampling import sampled
from calibration.shapes import Array, Footprint
from calibration.tracks import Paint
from vision.overhead import MARGIN


def spread_over(footprint: Footprint) -> Array:
    """Points that cover a footprint evenly."""
    shares = np.sqrt(np.linspace(0.03, 0.85, 8))[:, None, None]
    return np.asarray((footprint.rim(24) - footprint.centre) * shares + footprint.centre).reshape(-1, 2)


def paint_of(footprint: Footprint, picture: Array, camera: Camera) -> Paint:
    """Dark, middling and light values of each Lab channel, which change little as a model turns."""
    points = camera.leant(spread_over(footprint), footprint.z + min(footprint.base.width / 4, 8)) + MARGIN
    colours = sampled(picture, points[None])
    lab = cv2.cvtColor(colours, cv2.COLOR_BGR2Lab)[0] * (0.5, 1.5, 1.5)
    return tuple(np.percentile(lab, (12, 50, 88), axis=0).round().astype(int).ravel().tolist())
