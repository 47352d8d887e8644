"""Photos as phones save them."""

import struct
import subprocess
import sys

import cv2
import numpy as np
import pillow_heif
import pytest

from calibration import files
from calibration.files import photos_in, read_photo
from tabletop.errors import BadInputError

BLUE, RED = (200, 40, 40), (40, 40, 200)


@pytest.fixture
def heic(tmp_path):
    picture = np.full((64, 128, 3), BLUE, np.uint8)
    picture[:, 64:] = RED
    pillow_heif.from_bytes("BGR", (128, 64), picture.tobytes()).save(path := tmp_path / "IMG_0001.HEIC", quality=95)
    return path


def test_an_iphones_photo_is_found_and_read(heic):
    (photo,) = map(read_photo, photos_in(heic.parent))
    assert photo.shape == (64, 128, 3)
    assert np.abs(photo[32, [10, 118]].astype(int) - [BLUE, RED]).max() < 8


def test_one_that_is_cut_short_or_too_large_is_refused(heic, monkeypatch):
    monkeypatch.setattr(files, "MAX_MEGAPIXELS", 0.001)
    with pytest.raises(BadInputError, match="megapixels"):
        read_photo(heic)
    monkeypatch.undo()
    whole = heic.read_bytes()
    for length in (0, 20, 200, len(whole) - 40):
        heic.write_bytes(whole[:length])
        with pytest.raises(BadInputError, match="not a picture"):
            read_photo(heic)


def test_a_photo_of_200_megapixels_is_refused_in_a_line(tmp_path):
    jpeg = cv2.imencode(".jpg", np.zeros((123, 456, 3), np.uint8))[1].tobytes()
    (tmp_path / "1.jpg").write_bytes(jpeg.replace(struct.pack(">HH", 123, 456), struct.pack(">HH", 12240, 16320)))
    command = [sys.executable, "-m", "referee", "lens", tmp_path, "--board", "chess:9x6"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines()), "120 megapixels" in result.stderr) == (2, 1, True)
