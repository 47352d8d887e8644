"""Cameras on stands find the mat by themselves, among terrain, books and players."""

import json
from functools import cache

import cv2
import numpy as np
import pytest

from calibration.from_mat import (
    HeightNeededError,
    MatNotFoundError,
    MatShot,
    OtherMatError,
    WrongSizeError,
    calibrate_from_mat,
    joined,
    turned_to_rig,
)
from calibration.mat import without_the_room
from calibration.outline import find_outline
from calibration.rig import Rig
from calibration.table import table_corners
from hardware.virtual.lens import Webcam
from referee.cli.main import run
from tests.support.rooms import Room, errors_of
from tests.support.tables import true_calibration

SIZE, SIZE_PX = (1524.0, 1118.0), (1040, 780)


@cache
def photos(plain):
    """Each with its true camera. The print is seen from both ends; the cloth twice from one end, and from above."""
    room = Room.any(21 if plain else 16, SIZE, plain)
    stands = [("west", 0), ("west", 260), ("overhead", 0)] if plain else [("west", 0), ("east", 0)]
    return [room.photo_from(stand, SIZE_PX, askew_mm) for stand, askew_mm in stands]


def assert_true(calibration, camera):
    errors, stated = errors_of(calibration, camera)
    assert np.median(errors) < 1
    assert (errors < stated).all()
    assert calibration.camera.eye_mm[2] == pytest.approx(camera.eye_mm[2], rel=calibration.height_doubt)


def saved(folder, views):
    paths = [str(folder / f"{number}.png") for number in range(len(views))]
    for path, (photo, _) in zip(paths, views, strict=True):
        cv2.imwrite(path, photo)
    return ["calibrate", *paths, "--size", "60x44", "--out", str(folder / "rig.json")]


@pytest.fixture(scope="module")
def ends():
    shares = []
    report = calibrate_from_mat([MatShot(photo) for photo, _ in photos(plain=False)], SIZE, shares.append)
    return report, shares


def test_two_phones_share_a_frame_whose_x_runs_away_from_the_first(ends):
    report, shares = ends
    for calibration, (_, camera) in zip(report.rig.calibrations, photos(plain=False), strict=True):
        assert_true(calibration, camera)
    assert report.tied_by_print
    assert not report.doubts
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_on_a_plain_cloth_the_terrain_says_who_stands_where(tmp_path, capsys):
    whole, near, overhead = views = photos(plain=True)
    assert not near[1].shows(table_corners(SIZE)).all()
    assert run([*saved(tmp_path, views), "--height", f"3={overhead[1].eye_mm[2]:.0f}mm", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["height"] == pytest.approx(whole[1].eye_mm[2], rel=0.03)
    assert not printed.err
    for calibration, (_, camera) in zip(Rig.read(tmp_path / "rig.json").calibrations, views, strict=True):
        assert_true(calibration, camera)


def test_the_height_is_asked_of_a_camera_that_looks_straight_down():
    with pytest.raises(HeightNeededError):
        calibrate_from_mat([MatShot(photos(plain=True)[2][0])], SIZE)


def test_a_late_phone_joins_by_sloppy_taps_in_any_order_and_on_its_side(ends):
    photo, camera = photos(plain=False)[1]
    taps = camera.to_pixels(table_corners(SIZE))[[2, 0, 1, 3]] + [(2, 1), (-2, 2), (1, -2), (0, 2)]
    on_its_side = np.column_stack([taps[:, 1], photo.shape[1] - 1 - taps[:, 0]])
    rig = Rig.of(ends[0].rig.calibrations[0])
    late = joined(rig, MatShot(np.rot90(photo).copy(), corners_px=on_its_side))
    assert late.camera.eye_mm == pytest.approx(camera.eye_mm, abs=30)
    assert turned_to_rig(rig, late.half_turned()).camera.eye_mm == pytest.approx(late.camera.eye_mm)


def test_a_phone_at_another_mat_does_not_join(ends):
    with pytest.raises(OtherMatError):
        joined(ends[0].rig, MatShot(photos(plain=True)[0][0]))


def test_a_mistyped_size_is_refused_or_doubted():
    with pytest.raises(WrongSizeError, match=r"about 11\d\d mm deep"):
        calibrate_from_mat([MatShot(photos(plain=True)[2][0])], (1524, 1219))
    # From straight down the table any depth fits, but only with an odd lens.
    square_on = true_calibration(Webcam(SIZE_PX, 750, (-300, 559, 1150), (570, 559), -90), SIZE).camera
    outline = np.rint(square_on.to_pixels(table_corners(SIZE))).astype(np.int32)
    shot = MatShot(cv2.fillConvexPoly(np.full((*SIZE_PX[::-1], 3), 90, np.uint8), outline, (60, 140, 60), cv2.LINE_AA))
    assert not calibrate_from_mat([shot], SIZE).doubts
    assert "measure the mat again" in calibrate_from_mat([shot], (1524, 1219)).doubts[0]


def dark_mat_on_a_dark_table(margins_mm, askew_mm=0):
    """On a pale floor. The table reaches so far beyond the mat's west, south, east and north edges."""
    camera = true_calibration(Webcam((1600, 1200), 1130, (-300, 600, 1200), (570, 559), -90), SIZE).camera
    west, south, east, north = margins_mm
    table = table_corners(SIZE) + np.array([(-west, -south), (east, -south), (east, north), (-west, north + askew_mm)])
    photo = np.full((2400, 3200, 3), 215, np.uint8)
    for corners, colour in ((table, (54, 54, 56)), (table_corners(SIZE), (42, 58, 52))):
        cv2.fillConvexPoly(photo, np.rint(32 * camera.to_pixels(corners) + 8).astype(np.int32), colour, shift=4)
    return cv2.GaussianBlur(cv2.resize(photo, (1600, 1200), interpolation=cv2.INTER_AREA), (0, 0), 0.7), camera


@pytest.mark.parametrize(("margins_mm", "askew_mm"), [((200, 60, 22, 10), 0), ((40, 60, 200, 16), -10)])
def test_the_bold_edge_of_a_table_is_not_taken_for_that_of_the_mat_beside_it(margins_mm, askew_mm):
    photo, camera = dark_mat_on_a_dark_table(margins_mm, askew_mm)
    report = calibrate_from_mat([MatShot(photo)], SIZE)
    assert errors_of(report.rig.calibrations[0], camera)[0].max() < 3
    assert not report.doubts


def test_a_strip_that_may_be_the_table_or_a_border_is_doubted_and_taps_settle_it():
    photo, camera = dark_mat_on_a_dark_table((0, 0, 20, 0))
    assert "pick the mat's corners" in calibrate_from_mat([MatShot(photo)], SIZE).doubts[0]
    tapped = calibrate_from_mat([MatShot(photo, corners_px=camera.to_pixels(table_corners(SIZE)))], SIZE)
    assert errors_of(tapped.rig.calibrations[0], camera)[0].max() < 3
    assert not tapped.doubts


def test_a_photo_with_no_mat_is_named(tmp_path, capsys):
    photo = photos(plain=False)[0][0]
    assert run(saved(tmp_path, [(photo, None), (photo[250:550, 350:700], None)])) != 0
    message = " ".join(capsys.readouterr().err.split())
    assert "1.png" in message
    assert '--corners "2=' in message
    assert not (tmp_path / "rig.json").exists()


def test_an_option_among_several_photos_must_say_whose_it_is(capsys):
    assert run(["calibrate", "a.jpg", "b.jpg", "--size", "60x44", "--out", "rig.json", "--height", "1600mm"]) != 0
    assert "1=1600mm" in capsys.readouterr().err


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 4000, 3), (480, 640, 3)])
def test_a_blank_picture_has_no_outline(shape):
    assert find_outline(np.full(shape, 90, np.uint8)) is None


def test_taps_in_a_line_are_no_mat():
    shot = MatShot(photos(plain=False)[0][0], corners_px=np.array([(10, 10), (20, 20), (30, 30), (40, 40)], float))
    with pytest.raises(MatNotFoundError):
        calibrate_from_mat([shot], SIZE)


def test_the_room_is_blacked_out_even_where_the_margin_passes_behind_the_camera():
    photo, camera = photos(plain=False)[0]
    low = camera.model_copy(update={"eye_mm": (50, 500, 300)})
    for each in (camera, low):
        kept = without_the_room(np.full_like(photo, 255), each, SIZE, 400)[::7, ::7, 0] > 0
        ground = each.to_table(np.dstack(np.indices(photo.shape[:2])[::-1])[::7, ::7]).reshape(*kept.shape, 2)
        beyond = (np.abs(ground - np.divide(SIZE, 2)) - np.divide(SIZE, 2)).max(axis=2)
        assert kept[beyond < 395].all()
        assert not kept[beyond > 405].any()
