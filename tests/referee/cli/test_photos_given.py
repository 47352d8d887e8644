"""Photos and videos that are given in the wrong order, or with a player in them."""

import io

import cv2
import numpy as np
import pytest

from calibration.files import from_stored
from calibration.mat import packed
from calibration.rig import Rig
from referee.cli.table import films_for, photos_for
from tests.support.preparing import SIZE, STANDS, seen_from, with_a_player
from tests.support.tables import true_calibration

ENDS = ("west", "east")


def rig_on(plain):
    def calibrated(stand):
        calibration = true_calibration(STANDS[stand], SIZE)
        mat = packed(from_stored(seen_from(stand, "bare", plain)), calibration.camera, SIZE)
        return calibration.model_copy(update={"mat": mat})

    return Rig.of(*map(calibrated, ENDS))


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("given", [ENDS, ENDS[::-1]])
def test_each_file_goes_to_the_camera_that_took_it(tmp_path, capfd, plain, given):
    rig, photos = rig_on(plain), [from_stored(seen_from(stand, "deployed", plain)) for stand in ENDS]
    for stand, photo in zip(ENDS, photos, strict=True):
        cv2.imwrite(str(tmp_path / f"{stand}.png"), photo)
        film = cv2.VideoWriter(str(tmp_path / f"{stand}.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 2, photo.shape[1::-1])
        film.write(photo)
        film.release()
    assert np.array_equal(photos_for(rig, [tmp_path / f"{stand}.png" for stand in given]), photos)
    with films_for(rig, [tmp_path / f"{stand}.avi" for stand in given], "Reading") as frames:
        assert [cv2.absdiff(each.frame(), photos[each.camera]).mean() < 4 for each in frames] == [True, True]
    told = capfd.readouterr().err
    assert ["west.png is camera 1's" in told, "east.avi is camera 2's" in told] == [given != ENDS] * 2


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_photo_with_a_player_in_it_is_stored_only_if_that_is_said_to_be_terrain(
    tmp_path, monkeypatch, refusal, capfd
):
    (photo := tmp_path / "a.jpg").write_bytes(with_a_player("terrain", from_the_side=True))
    monkeypatch.setattr("sys.stdin", Terminal("\ny\n"))
    assert "a.jpg again" in refusal("calibrate", photo, "--size", "760x560mm", "--out", tmp_path / "table.json")
    assert not (tmp_path / "table.json").exists()
    rig = Rig.of(rig_on(plain=False).calibrations[0])
    assert photos_for(rig, [photo], to_store=True)
    assert "only terrain?" in capfd.readouterr().err
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert photos_for(rig, [photo], to_store=True)
    assert "leaning over the table in" in capfd.readouterr().err
