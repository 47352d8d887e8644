from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.support.tables import true_calibration
from tests.support.yard import SIZE, WEBCAM, Yard
from vision.advice import advise


@pytest.fixture(scope="module")
def photo():
    return Yard().table.photo()


def glaring(photo):
    return cv2.circle(photo.copy(), (800, 500), 90, (255, 255, 255), -1)


@pytest.mark.parametrize(
    ("spoil", "webcam", "wrong"),
    [
        (np.copy, WEBCAM, []),
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 2.5), WEBCAM, ["Focus"]),
        (glaring, WEBCAM, ["Glare"]),
        (lambda photo: photo // 4, WEBCAM, ["Glare"]),
        (np.copy, replace(WEBCAM, aim=(560, 275)), ["Coverage"]),
        (np.copy, replace(WEBCAM, focal_px=700), ["Detail"]),
    ],
)
def test_each_fault_of_the_camera_gets_its_own_advice(photo, spoil, webcam, wrong):
    assert [each.topic for each in advise(spoil(photo), true_calibration(webcam, SIZE)) if each.ok is False] == wrong
