"""python -m tests.benchmarks.calibrating: the fit after each view of the sheet, beside OpenCV's of the lens alone."""

import time
from contextlib import suppress
from functools import partial

import cv2
import numpy as np

from calibration.from_photos import MIN_FLAT, Shot, calibrate_from_shots
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_mat
from hardware.virtual.table import VirtualTable
from tabletop.errors import BadInputError
from tests.benchmarks.speed import timed

SIZE = (1524, 1118)
# Straight down, where flat sheets say least and the fit is slowest.
WEBCAM = Webcam((2560, 1440), 1700, (770, 545, 1480), (762, 559), roll=0.5, barrel=0.1)


def fit(shots):
    with suppress(BadInputError):  # the advice to add a view takes as long to reach
        calibrate_from_shots(shots, SIZE)


def opencv(shots):
    printed = [np.pad(shot.sheet.corners_mm, ((0, 0), (0, 1))).astype(np.float32) for shot in shots[1:]]
    seen = [shot.sheet.corners_px.astype(np.float32) for shot in shots[1:]]
    cv2.calibrateCamera(printed, seen, WEBCAM.size_px, None, None)


def main():
    table = VirtualTable(SIZE, any_mat(np.random.default_rng(3), SIZE, 1.5), WEBCAM)
    shots = [Shot.of(*photo) for photo in table.calibration_photos()]
    for views in range(MIN_FLAT, len(shots)):
        ours, theirs = (timed(partial(work, shots[: views + 1]), 3, time.process_time) for work in (fit, opencv))
        print(f"{views} views: {ours:.2f} s of CPU. OpenCV's calibrateCamera, with no table or errors: {theirs:.2f} s.")


if __name__ == "__main__":
    main()
