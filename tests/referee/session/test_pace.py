from itertools import count

import cv2
import numpy as np
import pytest

from calibration.files import as_jpeg
from hardware.cameras import Frame
from hardware.cameras.focus import BLURRED, Sharpness
from hardware.cameras.images import Jpeg
from referee.session.play.pace import Pace
from tests.support.yard import RED, Yard


@pytest.fixture(scope="module")
def yard():
    yard = Yard()
    for n in range(8):
        yard.add(100 + 90 * n, 100 + 30 * n, livery=RED)
    return yard


def looks(yard, scene, seconds):
    """The times of the frames that are offered and of those that are looked at, at 15 a second."""
    pace, offered, looked = Pace(), [], []
    for t in np.arange(0, seconds, 1 / 15):
        if t >= pace.next_at:
            offered.append(t)
            if pace.wants(frame := Frame(Jpeg(as_jpeg(scene(t))), t), t):
                looked.append(t)
                pace.looked_at(frame, yard.setup.rig.calibrations[0])
    return offered, looked


def test_a_resting_table_is_seldom_decoded_whatever_the_exposure_and_the_room_do(yard):
    steps = count()

    def scene(_t):
        picture = cv2.multiply(yard.table.photo(), (1 + 0.1 * (next(steps) % 2),) * 3 + (0,))
        picture[:, :40] = yard.rng.integers(255)
        return picture

    offered, looked = looks(yard, scene, 5)
    assert (len(offered), len(looked)) == (15, 3)


def test_a_model_that_is_nudged_is_looked_at_in_the_next_frame_offered(yard):
    before = yard.table.photo()
    yard.table.put(0, (103, 100))
    _, looked = looks(yard, lambda t: before if t < 0.7 else yard.table.photo(), 1.5)
    assert looked == pytest.approx([0, 1])


def test_every_frame_is_looked_at_for_a_while_after_something_happens(yard):
    pace, image = Pace(), Jpeg(as_jpeg(yard.table.photo()))
    pace.stir(0)
    for t in np.arange(0, 1.4, 1 / 15):
        assert t >= pace.next_at and pace.wants(Frame(image, t), t)
        pace.looked_at(Frame(image, t), yard.setup.rig.calibrations[0])


def test_blur_is_told_from_light_noise_and_play(yard):
    sharp = Sharpness.of(yard.table.photo())
    for n in range(8):
        yard.table.put(n, (120 + 90 * n, 300 - 25 * n))
    yard.table.hold_hand((450, 300))
    played = yard.table.photo()
    yard.table.hold_hand(None)
    dim = cv2.add(played // 2, yard.rng.normal(0, 4, played.shape).astype(np.int8), dtype=cv2.CV_8U)
    assert [Sharpness.of(each).share_of(sharp) for each in (played, dim)] == pytest.approx([1, 1], abs=0.1)
    assert Sharpness.of(cv2.GaussianBlur(played, (0, 0), 1.5)).share_of(sharp) < BLURRED
    assert Sharpness.of(np.zeros_like(played)).share_of(sharp) == 1
