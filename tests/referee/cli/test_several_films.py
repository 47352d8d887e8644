"""A video or a photo from each of two cameras."""

import cv2
import numpy as np
import pytest

from calibration.rig import Rig
from hardware.virtual.lens import Webcam
from referee.cli.table import films_for, photos_for
from tabletop.errors import BadInputError
from tests.support.games import SIZE
from tests.support.tables import true_calibration

SIZES_PX = ((96, 64), (128, 96))
RIG = Rig.of(*(true_calibration(Webcam(size, 80, (760, 500, 1800), (760, 600), 0, 0), SIZE) for size in SIZES_PX))


def grey(camera):
    return np.full((*SIZES_PX[camera][::-1], 3), 120, np.uint8)


def film(folder, camera, seconds):
    writer = cv2.VideoWriter(
        str(path := folder / f"{camera}.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 2, SIZES_PX[camera]
    )
    for _ in range(2 * seconds):
        writer.write(grey(camera))
    writer.release()
    return path


@pytest.mark.parametrize(("seconds", "is_told"), [(5, True), (28, False)])
def test_a_phone_that_stopped_filming_early_is_named(tmp_path, capfd, seconds, is_told):
    with films_for(RIG, [film(tmp_path, 0, 30), film(tmp_path, 1, seconds)], "Reading"):
        assert (f"1.avi ends after {seconds} s of 30 s" in capfd.readouterr().err) == is_told


def test_files_in_the_wrong_order_do_not_blame_the_camera(tmp_path):
    for camera in (0, 1):
        cv2.imwrite(str(tmp_path / f"{camera}.png"), grey(camera))
    with pytest.raises(BadInputError, match="calibration's order"):
        photos_for(RIG, [tmp_path / "1.png", tmp_path / "0.png"])
    films = films_for(RIG, [film(tmp_path, 1, 1), film(tmp_path, 0, 1)], "Reading")
    with pytest.raises(BadInputError, match="calibration's order"), films as frames:
        next(iter(frames)).frame()
