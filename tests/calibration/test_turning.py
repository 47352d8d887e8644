"""A phone that points down tags each photo and video with any rotation, or turns the pixels themselves."""

import json
from contextlib import closing

import av
import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from calibration.rig import Rig
from calibration.table import Calibration, table_corners
from hardware.virtual.mats import any_mat
from hardware.virtual.table import VirtualTable
from referee.cli.main import run
from referee.cli.table import photos_for
from referee.session.game_night import GameNight
from referee.session.remembered.table import KnownCamera
from referee.session.setup.preparation import Preparation
from referee.session.setup.table import TableSetup
from tests.support.tables import true_calibration
from tests.support.yard import SIZE, WEBCAM

TAGS = (1, 8, 3, 6)  # EXIF's, for each number of quarter turns counter-clockwise
CORNERS = true_calibration(WEBCAM, SIZE).camera.to_pixels(table_corners(SIZE))


def saved(path, picture, turns=0):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = TAGS[turns]
    image = Image.fromarray(np.ascontiguousarray(picture[..., ::-1]))
    if path.suffix == ".heic":
        pillow_heif.from_pillow(image).save(path, exif=exif.tobytes(), enc_params={"preset": "ultrafast"})
    else:
        image.save(path, exif=exif, quality=95)
    return path


def filmed(path, picture, turns):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", 10, width=picture.shape[1], height=picture.shape[0], bit_rate=10**7)
        stream.set_display_rotation(90 * turns)
        for frame in [*(av.VideoFrame.from_ndarray(picture, "bgr24") for _ in range(8)), None]:
            container.mux(stream.encode(frame))
    return path


def is_like(picture, other):
    return (
        picture.shape == other.shape and cv2.absdiff(*(cv2.blur(each, (9, 9)) for each in (picture, other))).max() < 20
    )


@pytest.fixture(scope="module")
def table():
    return VirtualTable(SIZE, any_mat(np.random.default_rng(3), SIZE, 1.5), WEBCAM)


@pytest.fixture(scope="module")
def calibrated(table, tmp_path_factory):
    """From a photo that is shown on its side, with its corners picked as it is shown."""
    folder = tmp_path_factory.mktemp("turned")
    corners = " ".join(f"{WEBCAM.size_px[1] - 1 - y},{x}" for x, y in CORNERS)
    photo, out = saved(folder / "empty.jpg", table.photo(), 3), folder / "table.json"
    assert run(["calibrate", str(photo), "--corners", corners, "--size", "900x560mm", "--out", str(out)]) == 0
    return out


def photo_for(calibration, path):
    return photos_for(Rig.of(calibration), [path])[0]


def test_an_unlikely_height_is_warned_of(table, tmp_path, capsys):
    photo, corners = saved(tmp_path / "empty.jpg", table.photo(), 0), " ".join(f"{x},{y}" for x, y in CORNERS)
    options = ["--corners", corners, "--size", "900x560mm", "--out", str(tmp_path / "table.json"), "--json"]
    for height, warned in (("500mm", True), ("1050mm", False)):
        assert run(["calibrate", str(photo), *options, "--height", height]) == 0
        assert ("A height of" in capsys.readouterr().err) == warned


def test_corners_are_picked_as_the_photo_is_shown(calibrated):
    assert Calibration.read(calibrated).camera.to_table(CORNERS) == pytest.approx(table_corners(SIZE), abs=2)


@pytest.mark.parametrize(("name", "turns"), [("a.jpg", 0), ("a.jpg", 1), ("a.jpg", 2), ("a.jpg", 3), ("a.heic", 2)])
@pytest.mark.parametrize("knows_its_way", [True, False])
def test_a_photos_tag_makes_no_difference(table, calibrated, tmp_path, name, turns, knows_its_way):
    calibration = Calibration.read(calibrated).model_copy(update={"ignores_tags": knows_its_way})
    assert is_like(photo_for(calibration, saved(tmp_path / name, table.photo(), turns)), table.photo())


@pytest.mark.parametrize("turns", [1, 3])
def test_turned_pixels_are_turned_back(table, calibrated, tmp_path, turns):
    path = saved(tmp_path / "a.jpg", np.rot90(table.photo(), turns))
    assert is_like(photo_for(Calibration.read(calibrated), path), table.photo())


def test_an_older_calibration_from_tagged_photos_still_takes_them(table, calibrated, tmp_path):
    older = json.loads(calibrated.read_text())
    del older["ignores_tags"]
    path = saved(tmp_path / "a.jpg", np.rot90(table.photo(), 2), 2)
    assert is_like(photo_for(Calibration.model_validate_json(json.dumps(older)), path), table.photo())


def test_a_folder_of_photos_may_be_any_way_round(table, referee, tmp_path):
    for number, (name, photo) in enumerate(table.calibration_photos()):
        turns = (number + 1) % 4
        saved(tmp_path / f"{name}.jpg", *((photo, turns) if number < 5 else (np.rot90(photo, turns), 0)))
    referee("calibrate", tmp_path, "--size", "900x560mm", "--out", tmp_path / "table.json")
    camera = Calibration.read(tmp_path / "table.json").camera
    assert camera.to_table(CORNERS) == pytest.approx(table_corners(SIZE), abs=1)


def test_a_videos_tag_makes_no_difference(table, calibrated, referee, tmp_path):
    for turns in (2, 1):
        film = filmed(tmp_path / "a.mp4", table.photo(), turns)
        with closing(Preparation(str(film), handed_in=[KnownCamera(Calibration.read(calibrated))])) as playing:
            assert is_like(playing.cameras.with_key().frame(), table.photo())
    options = ["--calibration", calibrated, "--empty", calibrated.with_name("empty.jpg"), "--json"]
    assert json.loads(referee("track", film, *options))["models"] == []
    assert json.loads(referee("review", film, *options))["faults"] == []


@pytest.mark.parametrize("was_open", [False, True])
def test_a_film_is_turned_for_the_calibration_that_a_game_brings(table, calibrated, tmp_path, was_open):
    setup = TableSetup(Rig.read(calibrated), (), (table.photo(),))
    with closing(GameNight(Preparation(str(filmed(tmp_path / "a.mp4", table.photo(), 2))))) as night:
        if was_open:
            night.preparation.cameras.with_key().feed()
        night.begin(setup, None, ())
        assert is_like(night.preparation.cameras.with_key().frame(), table.photo())


def test_play_turns_its_photos_though_the_rest_is_left_to_the_page(table, calibrated, referee, tmp_path, monkeypatch):
    photo, tables = saved(tmp_path / "a.jpg", table.photo(), 2), []
    monkeypatch.setattr(
        "referee.cli.playing.night_dashboard", lambda night, _: tables.extend(night.preparation.cameras.known)
    )
    monkeypatch.setattr("referee.cli.playing.show", lambda *_: None)
    referee("play", "--calibration", calibrated, "--empty", photo, "--terrain", photo, "--port", 0)
    (kept,), middle = tables, np.s_[250:750, 400:1200]  # the room is blacked out
    assert is_like(kept.empty[middle], table.photo()[middle]) and is_like(kept.terrain[middle], table.photo()[middle])
