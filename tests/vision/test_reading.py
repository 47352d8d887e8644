import numpy as np
import pytest

from vision import network
from vision.detect.reading import looked_at_again, read
from vision.overhead import shrunk


class Lopsided:
    """Takes brightness for a base, and thinks less of whatever lies to the right of the camera or below it."""

    def read(self, picture, _reference, corner, eye):
        bright = shrunk(np.ascontiguousarray(picture[..., 0]), network.CELL_PX) > 100
        lean = network.cell_centres(*bright.shape) + corner - eye[:2]
        return np.array([np.where(bright, 1 - lean.sum(axis=2) / 100, -9)] * network.OUTPUTS)


def test_a_second_look_in_mirrors_cancels_the_networks_bias():
    picture, eye = np.zeros((256, 320, 3), np.uint8), np.array([101.5, 41.5, 900])
    picture[100:104, 200:204] = 255
    reading = read(Lopsided(), picture, picture, eye, np.ones((64, 80), bool))
    assert reading.answers[network.CENTRE, 25, 50] == pytest.approx(-0.6)
    assert looked_at_again(reading, Lopsided(), picture, picture, eye).answers[network.CENTRE, 25, 50] == pytest.approx(
        1
    )
