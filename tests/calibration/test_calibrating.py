import re
import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.optimize import approx_fprime

from calibration import plausibility, solver
from calibration.from_corners import calibrate_from_corners
from calibration.from_photos import Shot, calibrate_from_photos, calibrate_from_shots
from calibration.lens import measure_lens, parse_board, read_lens
from calibration.markers import find_cards, find_markers, find_sheet, in_linear_light
from calibration.table import Calibration, error_grid_points, parse_camera_height, table_corners
from calibration.targets import CARD_IDS, targets_pdf
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_mat
from hardware.virtual.table import VirtualTable
from tabletop.errors import BadInputError
from tests.support.crowds import tripod
from tests.support.tables import true_calibration

SIZE = (1100, 760)
WEBCAM = Webcam((1920, 1080), 1500, (520, 260, 1300), (550, 375), roll=-1.2, barrel=0.12)
CORNERS = WEBCAM.to_pixels(np.pad(table_corners(SIZE), ((0, 0), (0, 1))))


@pytest.fixture(scope="module")
def table():
    return VirtualTable(SIZE, any_mat(np.random.default_rng(3), SIZE, 1.5), WEBCAM)


@pytest.fixture(scope="module")
def photos(table):
    return list(table.calibration_photos())


@pytest.fixture(scope="module")
def beside_the_table():
    webcam = Webcam((960, 540), 750, (550, -150, 650), (550, 330), barrel=0.02)
    table = VirtualTable(SIZE, any_mat(np.random.default_rng(3), SIZE, 1), webcam)
    return true_calibration(webcam, SIZE).camera, table.photo()


def errors_of(calibration):
    grid = error_grid_points(SIZE)
    return np.linalg.norm(calibration.camera.to_table(WEBCAM.to_pixels(np.pad(grid, ((0, 0), (0, 1))))) - grid, axis=1)


def test_photos_give_the_true_camera_within_the_stated_error(table, photos):
    report = calibrate_from_photos([("bare", table.photo()), *reversed(photos)], SIZE)
    errors = errors_of(report.calibration)
    assert (report.flat_views, report.held_views, report.unused) == (6, 3, ["bare"])
    assert errors.max() < 0.5
    assert (errors < np.ravel(report.calibration.error_mm)).all()
    assert report.calibration.camera.eye_mm == pytest.approx(WEBCAM.eye, abs=8)
    assert report.left_out_error_mm < 0.2


def test_a_folder_calibrates_with_no_picture_of_the_mat_if_someone_leans_over_the_cards(tmp_path, referee, photos):
    (_, cards), *sheets = photos
    shoulders = WEBCAM.to_pixels(np.array([(330, -80, 0), (770, -80, 0), (770, 150, 0), (330, 150, 0)], float))
    cv2.imwrite(str(tmp_path / "0.bmp"), cv2.fillPoly(cards.copy(), [shoulders.astype(np.int32)], (60, 60, 60)))
    for number, (_, photo) in enumerate(sheets, 1):
        cv2.imwrite(str(tmp_path / f"{number}.bmp"), photo)
    referee("calibrate", tmp_path, "--size", "1100x760mm", "--out", tmp_path / "table.json")
    assert not Calibration.read(tmp_path / "table.json").mat


@pytest.mark.parametrize(
    ("kept", "size", "mend"),
    [
        (range(1, 10), SIZE, "all four corner cards"),
        ([0, 1, 2], SIZE, "found in 2 photos"),
        ([0, 1, 2, 3, 4, 7, 8, 9], SIZE, "lying flat at the .*right"),
        ([0, 1, 2, 3, 4, 5, 6], SIZE, "held up and tilted"),
        (range(10), (1100, 800), "Measure the mat again"),
        (range(7), (1100, 860), "Measure the mat again"),
    ],
)
def test_a_set_that_cannot_give_a_millimetre_is_refused_with_its_mend(photos, kept, size, mend):
    with pytest.raises(BadInputError, match=mend):
        calibrate_from_photos([photos[index] for index in kept], size)


@pytest.mark.parametrize("known_lens", [False, True])
def test_the_solvers_slopes_are_those_of_its_misfits(photos, known_lens):
    cards, *sheets = (Shot.of(*photo) for photo in (photos[0], photos[1], photos[4], photos[8]))
    evidence = solver.Evidence(
        SIZE, WEBCAM.size_px, np.array([*cards.cards.values()]), 35, 0.4, [s.sheet for s in sheets]
    )
    fit = solver.solve(evidence)
    assert fit.flat == [True, True, False]
    problem = solver._Problem(replace(evidence, lens=fit.camera.lens if known_lens else None), [3, 3, 6])
    nudged = approx_fprime(fit.unknowns, problem.misfits, 1e-7 * np.maximum(1, np.abs(fit.unknowns)))
    assert (np.abs(problem.slopes(fit.unknowns) - nudged) <= 1e-3 * np.abs(nudged).max(axis=0)).all()


def test_the_cameras_height_stands_in_for_tilted_views(photos):
    assert errors_of(calibrate_from_photos(photos[:7], SIZE, height_mm=1300).calibration).max() < 0.6


def test_four_corners_learn_the_lens_from_the_mats_edges(table):
    picked = CORNERS + np.random.default_rng(0).normal(0, 1, (4, 2))
    calibration = calibrate_from_corners(table.photo(), picked, SIZE, 1300)
    assert errors_of(calibration).max() < 2
    assert (errors_of(calibration) < np.ravel(calibration.error_mm)).all()


def test_four_corners_own_up_when_no_edge_shows():
    calibration = calibrate_from_corners(np.full((1080, 1920, 3), 90, np.uint8), CORNERS, SIZE, 1300)
    assert errors_of(calibration).max() > 3
    assert (errors_of(calibration) < np.ravel(calibration.error_mm)).all()


@pytest.mark.parametrize(("guessed_px", "within_mm"), [(0, 1.5), (8, 8)])
def test_corners_outside_the_picture_are_taken_as_guesses(beside_the_table, guessed_px, within_mm):
    camera, photo = beside_the_table
    corners = camera.to_pixels(table_corners(SIZE))
    assert corners[0, 0] < -0.15 * photo.shape[1]
    corners[0] += guessed_px
    calibration, grid = calibrate_from_corners(photo, corners, SIZE, camera.eye_mm[2]), error_grid_points(SIZE)
    errors = np.linalg.norm(calibration.camera.to_table(camera.to_pixels(grid)) - grid, axis=1)
    assert np.median(errors) < within_mm
    assert (errors < np.ravel(calibration.error_mm)).all()


def test_a_photo_cropped_to_the_mat_takes_no_line_in_its_print_for_an_edge():
    photo = np.full((760, 1100, 3), 150, np.uint8)
    along = np.linspace(0, 1, 200)
    bowed = np.column_stack([1100 * along, 2 + 56 * along * (1 - along)])
    cv2.polylines(photo, [bowed.round().astype(np.int32)], False, (30, 30, 30), 3, cv2.LINE_AA)
    corners = np.array([(1, 758), (1098, 758), (1098, 1), (1, 1)], float)
    printed, blank = (calibrate_from_corners(each, corners, SIZE, 1300) for each in (photo, np.full_like(photo, 150)))
    assert printed.camera.lens == blank.camera.lens


def test_corners_from_a_much_larger_photo_are_refused(table):
    with pytest.raises(BadInputError, match="far outside"):
        calibrate_from_corners(table.photo(), CORNERS * 4, SIZE, 1300)


@pytest.mark.parametrize(("order", "cause"), [([3, 2, 1, 0], "out of order"), ([1, 2, 3, 0], "long edge")])
def test_corners_in_the_wrong_order_are_refused(table, order, cause):
    with pytest.raises(BadInputError, match=cause):
        calibrate_from_corners(table.photo(), CORNERS[order], SIZE, 1300)


def test_the_printed_targets_are_found_at_their_true_size(program, tmp_path):
    (tmp_path / "targets.pdf").write_bytes(targets_pdf())
    subprocess.run([program("pdftoppm"), "-r", "127", "-png", tmp_path / "targets.pdf", tmp_path / "page"], check=True)
    first, second = (in_linear_light(cv2.imread(str(page))) for page in sorted(tmp_path.glob("*.png")))
    sheet = find_sheet(first, find_markers(first), "sheet")
    assert len(sheet.corners_px) == 24
    assert np.ptp(sheet.corners_px, axis=0) / 5 == pytest.approx((180, 108), abs=0.2)
    assert list(find_cards(second, find_markers(second))) == [46, 47, 48, 49]


def test_the_lens_alone(photos):
    measured = measure_lens((photo for _, photo in photos), parse_board("CharUco: 7x5 : 0.75 : 4x4_50"))
    assert measured.lens.focal_px[0] == pytest.approx(1500, rel=0.015)


def test_flat_views_give_no_lens(photos):
    with pytest.raises(BadInputError, match="tilted"):
        measure_lens((photo for _, photo in photos[:7]), parse_board("charuco:7x5:0.75:4X4_50"))


@pytest.mark.parametrize(("header", "tag"), [("%YAML:1.0\n---\n", " !!opencv-matrix"), ("\ufeff", "")])
def test_opencv_and_ros_lens_files(tmp_path, header, tag):
    text = f"""{header}image_width: 640\nimage_height: 480
camera_matrix:{tag}\n  rows: 3\n  data: [5.0e+02, 0., 320, 0, 510, 240, 0, 0, 1.]
distortion_coefficients:{tag}\n  data: [-0.2, 0.1, 0, 0, 0]\n"""
    (tmp_path / "lens.YML").write_bytes(text.replace("\n", "\r\n").encode())
    lens = read_lens(tmp_path / "lens.YML")
    assert (lens.focal_px, lens.centre_px, lens.distortion[0]) == ((500, 510), (320, 240), -0.2)
    with pytest.raises(BadInputError, match="640x480"):
        lens.at_size((1920, 1080))


@pytest.mark.parametrize("slip", [(0, 12), (0, -12), (12, 0)])
def test_a_side_typed_a_little_wrong_goes_into_the_stated_error(table, slip):
    calibration = calibrate_from_corners(table.photo(), CORNERS.round(), tuple(np.add(SIZE, slip).tolist()), 1300)
    assert errors_of(calibration).max() < 17
    assert (errors_of(calibration) < np.ravel(calibration.error_mm) + 0.5).all()


def test_a_side_typed_far_wrong_is_refused_with_the_depth_that_shows(table):
    with pytest.raises(BadInputError, match=r"about 7(59|60|61) mm deep"):
        calibrate_from_corners(table.photo(), CORNERS, (1100, 800), 1300)


@pytest.mark.parametrize("height", [1300 * 2.54, 1300 / 2.54])
def test_a_height_in_the_wrong_unit_is_refused(table, photos, height):
    with pytest.raises(BadInputError, match="height"):
        calibrate_from_corners(table.photo(), CORNERS, SIZE, height)
    with pytest.raises(BadInputError, match="A height of"):
        calibrate_from_photos(photos, SIZE, height)


@pytest.mark.parametrize("height", [560, 700])
def test_a_wrong_height_that_no_picture_could_show_does_not_bend_the_mat(table, height):
    assert errors_of(calibrate_from_corners(table.photo(), CORNERS, SIZE, height)).max() < 2


@pytest.mark.parametrize("height", [560, 600, 700, 2000])
def test_a_height_that_takes_an_unusual_lens_is_doubted_by_name(table, height):
    camera = calibrate_from_corners(table.photo(), CORNERS, SIZE, height).camera
    assert re.match(rf"A height of {height} mm .* about 1[23]00 mm up", plausibility.doubt_about_height(height, camera))


def test_a_height_is_doubted_with_flat_sheets_too_and_the_true_one_is_not(photos):
    assert "A height of 650 mm" in calibrate_from_photos(photos[:7], SIZE, 650).doubt
    assert not calibrate_from_photos(photos[:7], SIZE, 1300).doubt


def test_from_a_slant_a_wrong_height_is_named_beside_the_depth():
    webcam = tripod(SIZE, WEBCAM.size_px)
    photo = VirtualTable(SIZE, any_mat(np.random.default_rng(3), SIZE, 1.5), webcam).photo()
    corners = webcam.to_pixels(np.pad(table_corners(SIZE), ((0, 0), (0, 1))))
    with pytest.raises(BadInputError, match=r"height is not 600 mm, but about (9\d|10\d)0"):
        calibrate_from_corners(photo, corners, SIZE, 600)
    with pytest.raises(BadInputError, match=r"about 7[56]\d mm deep"):
        calibrate_from_corners(photo, corners, (1100, 860), webcam.eye[2])


def test_an_odd_lens_is_believed_once_tilted_sheets_show_it_as_the_refusal_says(table, photos, monkeypatch):
    monkeypatch.setattr(plausibility, "_VIEW_DEGREES", (45, 60))
    with pytest.raises(BadInputError, match="held up and tilted"):
        calibrate_from_corners(table.photo(), CORNERS, SIZE, 1300)
    assert errors_of(calibrate_from_photos(photos, SIZE, 1300).calibration).max() < 0.5


def test_a_bare_height_is_inches_only_where_that_is_likely():
    assert [parse_camera_height(text) for text in ("60", "148 cm", "100in")] == pytest.approx([1524, 1480, 2540])
    assert parse_camera_height("148") == 1480


def test_a_mirrored_picture_is_named(photos):
    with pytest.raises(BadInputError, match="mirrored"):
        calibrate_from_photos([(name, cv2.flip(photo, 1)) for name, photo in photos], SIZE)


def test_cards_1_and_2_on_a_short_edge_are_named(photos):
    cards, *sheets = (Shot.of(*photo) for photo in photos)
    moved_on = dict(zip(CARD_IDS, np.roll([cards.cards[card] for card in CARD_IDS], -1, axis=0), strict=True))
    with pytest.raises(BadInputError, match="on a short edge"):
        calibrate_from_shots([replace(cards, cards=moved_on), *sheets], SIZE)
