import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from calibration.table import table_corners
from hardware.virtual.mats import printed_mat
from hardware.virtual.table import VirtualTable
from referee.session.remembered.memory import data_folder
from referee.session.remembered.table import known_cameras
from referee.session.setup.calibrating import DoubtError
from referee.session.setup.preparation import Preparation
from referee.session.setup.previews import advice_on
from referee.session.setup.terrain_layout import setup_of
from tabletop.errors import BadInputError
from tests.support import preparing
from tests.support.preparing import only, seen_from
from tests.support.tables import true_calibration
from tests.support.usb import Camera, Computer
from tests.support.webcam import webcam
from tests.support.yard import SIZE, WEBCAM, Yard

CORNERS = true_calibration(WEBCAM, SIZE).camera.to_pixels(table_corners(SIZE))
SMALL, LARGE = ("MJPG", WEBCAM.size_px, 8), ("MJPG", (3840, 2160), 8)


@pytest.fixture(scope="module")
def bare():
    return Yard().setup.empty[0]


def calibrated(source):
    with closing(Preparation()) as table:
        table.cameras.choose(source)
        table.calibrating.tap_corners(only(table), CORNERS, SIZE, 1050)
        table.take_empty()
        return only(table).calibration


def test_an_unlikely_height_is_kept_only_when_the_players_insist(bare):
    with webcam(lambda: bare) as camera, closing(Preparation()) as table:
        table.cameras.choose(camera.url)
        with pytest.raises(DoubtError, match="A height of 500 mm"):
            table.calibrating.tap_corners(only(table), CORNERS, SIZE, 500)
        assert not only(table).calibration
        table.calibrating.tap_corners(only(table), CORNERS, SIZE, 500, sure=True)
        assert only(table).calibration.camera.eye_mm[2] == pytest.approx(500, abs=10)


def test_a_remembered_calibration_is_not_used_on_another_mat():
    yard, other = Yard(), printed_mat(np.random.default_rng(5), SIZE, 1.5, (np.full(3, 0.5),) * 2, "cobbles", 0.1)
    corners = true_calibration(WEBCAM, SIZE).camera.to_pixels(table_corners(SIZE))
    with webcam(yard.table.photo) as camera:
        with closing(Preparation()) as first:
            first.cameras.choose(camera.url)
            first.calibrating.tap_corners(only(first), corners[::-1], SIZE, 1050)
            first.take_empty()
        assert only(first).calibration.camera.eye_mm == pytest.approx(WEBCAM.eye, abs=15)
        camera.scene = VirtualTable(SIZE, other, WEBCAM).photo
        with closing(Preparation()) as later:
            assert (only(later).calibration, only(later).empty[:8, :8].max() < 5) == (only(first).calibration, True)
            with pytest.raises(BadInputError, match="another mat"):
                later.take_empty()


def test_a_calibration_from_the_command_line_outlasts_choosing_the_camera():
    setup = (yard := Yard()).setup
    with (
        webcam(yard.table.photo) as camera,
        closing(Preparation(handed_in=known_cameras(setup.rig, setup.empty))) as table,
    ):
        table.cameras.choose(camera.url)
        assert setup_of(table.terrain.ready(), setup.bases, ()).rig.calibrations[0] == setup.rig.calibrations[0]


def test_a_usb_camera_keeps_its_calibration_and_focus_and_another_in_its_place_gets_neither(bare, monkeypatch):
    computer = Computer(monkeypatch, "Windows", ours := Camera(modes=(SMALL,), scene=lambda: bare))
    calibration = calibrated("0")
    computer.unplug(ours)
    computer.plug_in(new := Camera("Logitech BRIO", (0x046D, 0x085E), (SMALL, LARGE)))
    with closing(Preparation()) as table:
        with pytest.raises(BadInputError, match=r"C920\. Plug it in"):
            only(table).frame()
        assert not new.busy
        table.cameras.choose("0")
        assert (only(table).calibration, only(table).frame().shape) == (None, (2160, 3840, 3))
        table.cameras.choose_size(only(table), WEBCAM.size_px)
    with closing(Preparation()) as table:
        assert (only(table).calibration, only(table).frame().shape) == (None, bare.shape)
    assert only(Preparation("0")).calibration is None

    ours.socket, ours.right["focus"] = "another", 23
    computer.plug_in(ours, 1)
    with closing(Preparation()) as table:
        table.cameras.choose("1")
        assert (only(table).calibration, only(table).lock(), ours.values["focus"]) == (calibration, 20, 20)
        with pytest.raises(BadInputError, match="gives 1600x1000 pixels"):
            table.cameras.choose_size(only(table), (1280, 720))
        assert (only(table).calibration, only(table).frame().shape) == (calibration, bare.shape)
    computer.cameras.reverse()
    with closing(Preparation()) as table:
        assert (only(table).calibration, only(table).frame().shape, ours.busy, new.busy) == (
            calibration,
            bare.shape,
            True,
            False,
        )
    computer.plug_in(Camera(modes=(SMALL,), socket="a twin's"))
    ours.socket = "1"
    assert (only(Preparation("0")).calibration, only(Preparation("1")).calibration) == (None, calibration)


def test_a_camera_that_was_remembered_by_its_number_is_known_once_it_has_seen_its_mat(bare, monkeypatch):
    shutil.copytree(Path(__file__).with_name("data-folder-0.2"), data_folder(), dirs_exist_ok=True)
    computer = Computer(monkeypatch, "Linux", Camera(modes=(SMALL, LARGE), scene=lambda: bare))
    with closing(Preparation()) as table:
        table.terrain.take()
    computer.plug_in(Camera("Integrated Camera", (0x04F2, 0xB6D9), socket="9"))
    with closing(Preparation()) as later:
        assert (only(later).calibration, only(later).frame().shape) == (only(table).calibration, bare.shape)
    assert only(table).calibration and only(Preparation("0")).calibration is None


def test_a_phone_keeps_its_calibration_at_a_new_address(bare):
    def warnings(table):
        return [advice.text for advice in advice_on(only(table)) if advice.topic == "Calibration"]

    with webcam(lambda: bare) as phone:
        calibration = calibrated(phone.url.replace("//", "//me:secret@"))
        moved = phone.url.replace("http://127.0.0.1", "localhost")
        phone.scene = lambda: bare[:720, :1280]
        with closing(Preparation()) as table:
            table.cameras.choose(moved)
            assert only(table).calibration is None, "with another size, it is another phone"
        phone.scene = lambda: bare
        assert only(Preparation(moved.replace("/video", "/mjpeg"))).calibration is None
        with closing(Preparation(moved)) as table:
            assert only(table).calibration == calibration
            assert warnings(table) == [f"It is kept from {phone.url}. If this is another camera, calibrate again."]
            table.terrain.take()
        with closing(Preparation()) as table:
            assert (only(table).calibration, warnings(table)) == (calibration, [])


def test_a_size_is_asked_for_only_where_it_can_be_had(monkeypatch, refusal):
    Computer(monkeypatch, "Darwin", Camera(modes=(SMALL, LARGE)))
    with closing(Preparation("0", size_px=WEBCAM.size_px)) as table:
        assert only(table).frame().shape == (1000, 1600, 3)
    assert "only of a USB camera" in refusal("play", "--port", 0, "--camera", "game.mp4", "--camera-size", "1280x720")
    assert "like 1920x1080" in refusal("play", "--port", 0, "--camera", 0, "--camera-size", "4K")


def test_a_webcam_has_its_mat_found_and_a_second_joins_it_and_both_are_remembered():
    with webcam(lambda: seen_from("west", "bare")) as first, webcam(lambda: seen_from("east", "bare")) as second:
        with closing(Preparation(first.url)) as table:
            table.calibrating.find_mat(preparing.SIZE, None, lambda _: None)
            alone = only(table).calibration
            table.cameras.choose(second.url, beside_the_others=True)
            table.calibrating.find_mat(preparing.SIZE, None, lambda _: None)
        west, east = Preparation().cameras
        assert (west.chosen.source, west.calibration) == (first.url, alone)
        assert east.calibration.camera.eye_mm == pytest.approx(preparing.STANDS["east"].eye, abs=20)
        assert only(Preparation(second.url)).calibration == east.calibration
