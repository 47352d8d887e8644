import json

import pytest

from calibration.camera import Camera, Lens
from calibration.rig import Rig
from calibration.table import ERROR_GRID, Calibration
from tabletop.errors import BadInputError


def calibration_at(x):
    lens = Lens(size_px=(640, 480), focal_px=(500, 500), centre_px=(320, 240))
    camera = Camera(lens=lens, eye_mm=(x, 500, 1100), turn=(3, 0, 0))
    errors = [[1] * ERROR_GRID[1]] * ERROR_GRID[0]
    return Calibration(size_mm=(1524, 1118), camera=camera, error_mm=errors, height_doubt=0.01, mat=b"\xff\xd8")


def test_a_rig_is_read_as_it_was_written(tmp_path):
    rig = Rig.of(calibration_at(-200), calibration_at(1700))
    rig.write(tmp_path / "rig.json")
    assert Rig.read(tmp_path / "rig.json") == rig


def test_format_1_is_a_rig_of_one(tmp_path):
    calibration_at(700).write(tmp_path / "table.json")
    rig = Rig.read(tmp_path / "table.json")
    assert rig.calibrations == (calibration_at(700),)
    assert rig.as_file() == (tmp_path / "table.json").read_bytes()


def test_cameras_at_different_tables_are_no_rig(tmp_path):
    stored = json.loads(Rig.of(calibration_at(-200), calibration_at(1700)).as_file())
    stored["calibrations"][1]["size_mm"] = [900, 900]
    (tmp_path / "rig.json").write_text(json.dumps(stored))
    with pytest.raises(BadInputError, match="one table"):
        Rig.read(tmp_path / "rig.json")
