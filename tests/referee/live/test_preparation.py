from contextlib import closing

import numpy as np
import pytest

from calibration.errors import BadInputError
from calibration.table import table_corners
from hardware.virtual.mats import printed_mat
from hardware.virtual.table import VirtualTable
from referee.live.preparation import Preparation
from tests.support.tables import true_calibration
from tests.support.webcam import webcam
from tests.support.yard import SIZE, WEBCAM, Yard


def test_a_remembered_calibration_is_not_used_on_another_mat():
    yard, other = Yard(), printed_mat(np.random.default_rng(5), SIZE, 1.5, (np.full(3, 0.5),) * 2, "cobbles", 0.1)
    corners = true_calibration(WEBCAM, SIZE).camera.to_pixels(table_corners(SIZE))
    with webcam(yard.table.photo) as camera:
        with closing(Preparation()) as first:
            first.choose_camera(camera.url)
            first.tap_corners(corners[::-1], SIZE, 1050)
            first.take_empty()
        assert first.calibration.camera.eye_mm == pytest.approx(WEBCAM.eye, abs=15)
        camera.scene = VirtualTable(SIZE, other, WEBCAM).photo
        with closing(Preparation()) as later:
            assert (later.calibration, later.empty[:8, :8].max() < 5) == (first.calibration, True)
            with pytest.raises(BadInputError, match="another mat"):
                later.take_empty()


def test_a_calibration_from_the_command_line_outlasts_choosing_the_camera():
    setup = (yard := Yard()).setup
    with webcam(yard.table.photo) as camera, closing(Preparation(None, setup.calibration, setup.empty)) as table:
        table.choose_camera(camera.url)
        assert table.setup(setup.bases).calibration == setup.calibration
