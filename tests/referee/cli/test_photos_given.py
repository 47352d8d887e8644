"""Photos and videos that are given in the wrong order, or with a player in them."""

from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.files import from_stored, read_photo
from calibration.from_mat import MatShot, joined
from calibration.from_mat.matching import Flattened
from calibration.mat import packed, unpacked, where_the_table_is
from calibration.rig import Rig
from calibration.vouching import rig_with_only_the_mat, vouched_for
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import printed_mat
from hardware.virtual.table import VirtualTable
from referee.cli.clearing import without_people
from referee.cli.main import run
from referee.cli.table import films_for, photos_for
from referee.record.game_file import GameFile
from referee.session.remembered.table import KnownCamera
from referee.session.setup.borrowed_mat import rig_to_join
from referee.session.setup.table import TableSetup
from tabletop.errors import BadInputError
from tests.support.preparing import HOUSE_AT, SIZE, STANDS, seen_from, shows_a_face, with_a_head, with_a_player
from tests.support.tables import true_calibration
from vision.register.registration import found_on_its_mat

ENDS = ("west", "east")
LARGE, WIDE = (1524, 1118), Webcam((1280, 960), 1150, (762, 559, 1300), (762, 559), 0)  # it sees none of the edges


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


def photo_of(scene, **player):
    return from_stored(with_a_player(scene, **player) if player else seen_from("west", scene))


def how_plain_the_eyes_are(picture):
    """In grey levels, where a player who leans in from the side has them."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(int)
    return min(abs(grey[460, 700] - grey[460, x]) for x in (675, 725))


def test_a_calibration_keeps_no_face(tmp_path, referee):
    (photo := tmp_path / "a.jpg").write_bytes(with_a_player("terrain", from_the_side=True))
    referee("calibrate", photo, "--size", "760x560mm", "--out", tmp_path / "table.json")
    (calibration,) = Rig.read(tmp_path / "table.json").calibrations
    kept = unpacked(calibration.mat, calibration.camera.lens.size_px)
    assert how_plain_the_eyes_are(kept) < 10 < how_plain_the_eyes_are(read_photo(photo)) / 4


def test_a_camera_that_has_moved_is_found_by_glimpses_of_the_print():
    whole = true_calibration(WIDE, LARGE)
    mat = printed_mat(np.random.default_rng(5), LARGE, 1, (np.full(3, 0.3), np.full(3, 0.6)), "cobbles", 0.1)
    table = VirtualTable(LARGE, mat, WIDE, 0, [moved := replace(WIDE, eye=(800, 500, 1300), aim=(820, 470), roll=2)])
    (calibration,) = rig_with_only_the_mat(Rig.of(whole), [table.photo(0)]).calibrations
    assert calibration.mat_in_part
    assert found_on_its_mat(table.photo(1), calibration)[0].camera.eye_mm == pytest.approx(moved.eye, abs=3)


def test_a_phone_joins_by_the_empty_mat_where_a_calibration_kept_little_of_the_print():
    whole = Rig.of(rig_on(plain=False).calibrations[0])
    (calibration,) = rig_with_only_the_mat(whole, [photo_of("terrain", from_the_side=True)]).calibrations
    assert calibration.mat_in_part
    rig = rig_to_join([KnownCamera(calibration, photo_of("bare"))])
    late = joined(rig, MatShot(from_stored(seen_from("east", "terrain")), "late"), near=calibration)
    assert late.camera.eye_mm == pytest.approx(STANDS["east"].eye, abs=20)


def test_two_cameras_keep_the_print_that_they_agree_on_and_no_face():
    west, east = rig_on(plain=False).calibrations
    other = Flattened.of(from_stored(seen_from("east", "bare")), east.camera, SIZE)
    photo = photo_of("bare", from_the_side=True)
    alone, agreed = (vouched_for(west, photo, others) for others in ([], [other]))
    mat = where_the_table_is(photo.shape[:2], west.camera, SIZE, -30)
    assert alone[mat].mean() < 0.1 < 0.6 < agreed[mat].mean()
    assert agreed[380:520, 640:760].mean() < 0.1


def test_the_print_beside_a_head_does_not_vouch_for_the_rim_of_that_head():
    west, bare = rig_on(plain=False).calibrations[0], photo_of("bare", from_the_side=True)
    head = cv2.circle(np.zeros(bare.shape[:2], np.uint8), (420, 520), 70, (1,), -1) > 0
    photo = np.where(head[..., None], bare[head].mean(axis=0).astype(np.uint8), bare)
    alone, agreed = (vouched_for(west, photo, others) for others in ([], [Flattened.of(bare, west.camera, SIZE)]))
    assert agreed[head].mean() - alone[head].mean() < 0.02


@pytest.mark.parametrize("leant_over", ["bare", "terrain"])
@pytest.mark.parametrize("frames", [0, 1])
def test_a_player_is_taken_out_of_a_photo_for_a_game_and_the_terrain_stays(leant_over, frames, capfd):
    given = (
        photo_of(scene, **({"from_the_side": True} if scene == leant_over else {})) for scene in ("bare", "terrain")
    )
    known = KnownCamera(rig_on(plain=False).calibrations[0], *given)
    (kept,) = without_people([known], [[photo_of("deployed")] * frames])
    assert not shows_a_face(kept.empty)
    assert not shows_a_face(kept.terrain)
    assert "may be a person" in capfd.readouterr().err
    x, y = known.calibration.camera.to_pixels(np.array([HOUSE_AT], float))[0].astype(int)
    assert np.array_equal(
        kept.terrain[y - 20 : y + 20, x - 20 : x + 20], known.terrain[y - 20 : y + 20, x - 20 : x + 20]
    )


def test_a_photo_is_no_witness_to_itself():
    photo, calibration = photo_of("terrain", from_the_side=True), rig_on(plain=False).calibrations[0]
    with pytest.raises(BadInputError, match="no other picture shows"):
        without_people([KnownCamera(calibration, photo, photo.copy())], [[]])
    (kept,) = without_people([KnownCamera(calibration, photo)], [[photo, photo_of("terrain"), photo_of("terrain")]])
    assert not shows_a_face(kept.empty)


def film_of(path, pictures):
    film = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 1, pictures[0].shape[1::-1])
    for picture in pictures:
        film.write(picture)
    film.release()
    return path


@pytest.fixture
def options(tmp_path):
    """With a player in the photo of the terrain."""
    Rig.of(rig_on(plain=False).calibrations[0]).write(tmp_path / "table.json")
    (tmp_path / "empty.jpg").write_bytes(seen_from("west", "bare"))
    (tmp_path / "terrain.jpg").write_bytes(with_a_player("terrain", from_the_side=True))
    names = {"--calibration": "table.json", "--empty": "empty.jpg", "--terrain": "terrain.jpg"}
    return [word for option, name in names.items() for word in (option, tmp_path / name)]


def test_a_reviewed_game_stores_no_face_from_its_photos(tmp_path, referee, options):
    film = film_of(tmp_path / "game.avi", [photo_of("deployed")] * 4)
    referee("review", film, *options, "--game", tmp_path / "a.game")
    with closing(GameFile(tmp_path / "a.game")) as file:
        setup = TableSetup.from_stored(file.setup())
    assert not any(map(shows_a_face, [*setup.empty, *setup.terrain]))


def test_terrain_that_hides_the_edge_is_kept_once_a_player_says_that_nobody_is_there(tmp_path, refusal, monkeypatch):
    monkeypatch.setattr("referee.cli.playing.show", lambda *_: None)
    calibration, photo = rig_on(plain=False).calibrations[0], photo_of("terrain")
    corners = calibration.camera.to_pixels(np.array([(0, 0), (SIZE[0], 0)], float)).astype(int)
    cv2.line(photo, *corners.tolist(), (90, 90, 90), 60)  # a wall along one edge
    Rig.of(calibration).write(tmp_path / "table.json")
    cv2.imwrite(str(tmp_path / "empty.png"), photo)
    words = ["play", "--port", "0", "--calibration", f"{tmp_path}/table.json", "--empty", f"{tmp_path}/empty.png"]
    assert "--nobody-there" in refusal(*words)
    assert run([*words, "--nobody-there"]) == 0
    (kept,) = without_people([KnownCamera(calibration, photo)], [[]], nobody_there=True)
    mat, around = (where_the_table_is(photo.shape[:2], calibration.camera, SIZE, mm) for mm in (0, 150))
    assert np.array_equal(kept.empty[mat], photo[mat])
    assert photo[~around].any()
    assert not kept.empty[~around].any()


def test_no_face_is_drawn(tmp_path, referee, options):
    (tmp_path / "now.jpg").write_bytes(with_a_player("deployed"))
    referee("scan", tmp_path / "now.jpg", *options[:4], "--draw", tmp_path / "scan.png")
    eyes = cv2.inRange(read_photo(tmp_path / "scan.png"), (215, 0, 215), (255, 60, 255))
    assert not cv2.erode(eyes, np.ones((7, 7))).any()  # the outlines of bases are drawn in that colour too
    referee("survey", *options, "--out", tmp_path / "pieces.json", "--draw", tmp_path / "plan.png")
    assert not cv2.inRange(read_photo(tmp_path / "plan.png"), (120, 0, 120), (255, 50, 255)).any()


def test_a_photo_that_is_taken_shows_only_the_table_unless_it_is_wanted_whole(tmp_path, referee):
    film = film_of(tmp_path / "a.avi", [from_stored(with_a_head("bare", sway)) for sway in (0, 4, 8)])
    for words, shown in (((), False), (("--whole",), True)):
        told = referee("photo", tmp_path / "a.png", "--camera", film, *words)
        assert ("All but the mat is blurred" in told) != shown
        assert shows_a_face(read_photo(tmp_path / "a.png")) == shown
