"""One small table is surveyed from a walk, and then rearranged."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from calibration.rig import Rig
from hardware.virtual import scenery
from hardware.virtual.mats import printed_mat
from hardware.virtual.solids import Paint
from hardware.virtual.table import on_a_table
from referee.cli.main import run
from referee.session.setup.pieces_file import read_pieces
from tests.support import walks
from tests.support.tables import true_calibration
from vision.scanner import Scanner
from vision.terrain.survey.frames import MOST_USED, best_of
from vision.terrain.survey.levelling import levelled
from vision.terrain.survey.quality import check_walk
from vision.terrain.survey.recognising import as_known
from vision.terrain.survey.surveying import PoorWalkError, Stand, survey
from vision.terrain.survey.views import View
from vision.terrain.surveyed import moved

SIZE = (700, 500)
STONE, EARTH = Paint((0.6, 0.6, 0.6), (0.3, 0.3, 0.34), 5), Paint((0.25, 0.45, 0.65), (0.1, 0.2, 0.35), 5)
MAGENTA = (255, 0, 255)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(3)
    colours = (np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5]))
    mat = on_a_table(printed_mat(rng, SIZE, 1, colours, "blades", 0.1))
    ruin, hill = (
        scenery.storeyed_ruin(rng, (220, 140), 70, STONE, EARTH),
        scenery.hill(rng, (150, 110), 30, STONE, EARTH),
    )
    webcams = walks.on_stands(np.multiply(SIZE, 1), (880, 660))
    webcams = [replace(each, eye=(*each.eye[:2], 700)) for each in webcams]

    def photos(layout):
        return [walks.photo(rng, webcam, mat, layout) for webcam in webcams]

    layout = [walks.put(ruin, (220, 290), 20), walks.put(hill, (520, 170), 0)]
    calibrations = [true_calibration(webcam, SIZE) for webcam in webcams]
    return SimpleNamespace(**locals(), empty=photos([]), terrain=photos(layout))


@pytest.fixture(scope="module")
def surveyed(table, tmp_path_factory):
    """By the command. Someone in magenta stands by the table, and one picture is of the ceiling."""
    folder = tmp_path_factory.mktemp("survey")
    (folder / "walk").mkdir()
    for index, webcam in enumerate(walks.walked(table.rng, SIZE, 12, (640, 480))):
        webcam = replace(webcam, eye=(*webcam.eye[:2], webcam.eye[2] + 160))
        photo = walks.photo(table.rng, webcam, table.mat, table.layout)
        photo[:40] = MAGENTA
        cv2.imwrite(str(folder / f"walk/{index:02}.jpg"), photo)
    cv2.imwrite(str(folder / "walk/ceiling.jpg"), np.full((480, 640, 3), 200, np.uint8))
    Rig.of(*table.calibrations).write(folder / "rig.json")
    words = ["survey", folder / "walk", "--calibration", folder / "rig.json", "--out", folder / "pieces.json"]
    for name in ("empty", "terrain"):
        for camera, photo in enumerate(getattr(table, name)):
            cv2.imwrite(str(folder / f"{name}{camera}.png"), photo)
            words += [f"--{name}", folder / f"{name}{camera}.png"]
    assert run([*map(str, words), "--draw", str(folder / "plan.png")]) == 0
    return SimpleNamespace(notes=read_pieces(folder / "pieces.json"), plan=cv2.imread(str(folder / "plan.png")))


def assert_describes(layout, notes, outline=0.9):
    marks = walks.marks(layout, notes)
    assert (len(notes), marks["kind"], marks["height"], marks["storeys"]) == (len(layout), 1, 1, 1), marks
    assert marks["outline"] > outline, marks
    assert min(marks["decks"], marks["walls found"], marks["walls true"]) > 0.75, marks


def test_a_walk_gives_outlines_kinds_floors_and_walls(table, surveyed):
    assert_describes(table.layout, surveyed.notes)
    assert not any(note.partial for note in surveyed.notes)


def test_the_plan_shows_the_table_and_nobody_by_it(surveyed):
    blue, green, red = cv2.split(surveyed.plan.astype(int))
    assert surveyed.plan.shape[1::-1] == SIZE
    assert not (np.minimum(blue, red) - green > 60).any()


@pytest.fixture(scope="module")
def rearranged(table):
    layout = [walks.put(table.ruin, (480, 300), 235), walks.put(table.hill, (170, 150), 70)]
    return layout, table.photos(layout)


def test_a_new_layout_needs_no_walk_and_keeps_the_players_names(table, surveyed, rearranged):
    layout, photos = rearranged
    known = [note.model_copy(update={"kind": "impassable"}) if note.kind == "hill" else note for note in surveyed.notes]
    shares = []
    found = survey(
        (), [Stand(*each) for each in zip(table.calibrations, table.empty, photos, strict=True)], shares.append, known
    )
    assert (found.recognised, found.unmeasured, found.doubts) == (2, 0, [])
    assert_describes([layout[0], replace(layout[1], kind="impassable")], found.notes, 0.85)
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_a_second_walk_keeps_corrections_but_not_for_a_taller_piece(surveyed):
    ruin = next(note for note in surveyed.notes if note.floors)
    corrected, again = ruin.model_copy(update={"kind": "building", "floors": (76.2,)}), moved(ruin, (400, 100), 160)
    kept = as_known(again, [corrected])
    assert (kept.kind, kept.floors, kept.walls) == ("building", (76.2,), again.walls)
    assert as_known(again.model_copy(update={"top": ruin.top + 70}), [corrected]) is None


def test_with_no_walk_two_stands_say_that_they_are_unsure(table):
    found = survey((), [Stand(*each) for each in zip(table.calibrations, table.empty, table.terrain, strict=True)])
    marks = walks.marks(table.layout, found.notes)
    assert (found.unmeasured, marks["height"], marks["outline"] > 0.8) == (2, 1, True), marks
    assert all(note.partial and note.error > 10 and not note.walls for note in found.notes)
    assert "With no walk" in found.doubts[0]


def test_a_nudged_piece_keeps_its_floor_and_walls(table, surveyed):
    scanner = Scanner(table.calibrations[0], (), table.empty[0], table.terrain[0], surveyed.notes)
    layout = [walks.put(table.ruin, (245, 270), 29), table.layout[1]]
    scanner.scan(scanner.look(walks.photo(table.rng, table.webcams[0], table.mat, layout)))
    assert all(piece.is_whole for piece in scanner.pieces)
    assert_describes(layout, [piece.survey for piece in scanner.pieces])


def test_the_pieces_file_of_an_earlier_layout_is_not_believed_over_the_picture(table, surveyed, rearranged):
    layout, photos = rearranged
    scanner = Scanner(table.calibrations[1], (), table.empty[1], photos[1], surveyed.notes)
    assert_describes(layout, [piece.survey for piece in scanner.pieces], 0.8)


def test_pictures_of_something_else_are_refused(table):
    rng = np.random.default_rng(0)
    elsewhere = [cv2.resize(rng.integers(255, size=(24, 32, 3), dtype=np.uint8), (320, 240)) for _ in range(6)]
    with pytest.raises(PoorWalkError, match="Only 0 of the walk's 6 pictures"):
        survey(elsewhere, [Stand(table.calibrations[0], None, table.terrain[0])])


def test_a_film_from_one_spot_and_a_missing_walk_are_refused(table, tmp_path, capsys):
    film = cv2.VideoWriter(str(tmp_path / "walk.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (320, 240))
    for _ in range(20):
        film.write(cv2.resize(table.terrain[0], (320, 240)))
    film.release()
    table.calibrations[0].write(tmp_path / "table.json")
    cv2.imwrite(str(tmp_path / "terrain.png"), table.terrain[0])
    options = [
        f"--{name}={tmp_path / file}"
        for name, file in (("calibration", "table.json"), ("terrain", "terrain.png"), ("out", "pieces.json"))
    ]
    for walk, words in (("walk.avi", "too few different pictures: 1"), ("wlak", "There is nothing at")):
        assert run(["survey", str(tmp_path / walk), *options]) == 2
        assert words in capsys.readouterr().err
    assert not (tmp_path / "pieces.json").exists()


def test_a_walk_along_one_side_is_refused():
    webcams = walks.walked(np.random.default_rng(0), SIZE, 10, share=0.35)
    views = [View(None, true_calibration(webcam, SIZE).camera) for webcam in webcams]
    with pytest.raises(PoorWalkError, match="less than half of the way"):
        check_walk(10, views, [], SIZE)


def test_sharp_frames_are_picked_from_all_along_a_film_with_a_pause_in_it():
    scene = cv2.resize(
        np.random.default_rng(0).integers(255, size=(12, 200, 3), dtype=np.uint8), (2000, 120), None, 0, 0, 0
    )

    def frame(index, at):
        picture = scene[:, at : at + 160].copy() if index % 3 == 0 else cv2.blur(scene[:, at : at + 160], (7, 1))
        picture[0, 0] = (index % 3, at // 10, 0)
        return picture

    places = [0] * 100 + list(range(0, 1800, 10))
    smeared, along, _ = np.array([each[0, 0] for each in best_of(map(frame, range(280), places))], int).T
    assert not smeared.any()
    assert MOST_USED - 3 <= len(set(along)) == len(along) <= MOST_USED
    assert np.diff([0, *along, 180]).max() < 25


def test_a_walk_that_was_placed_askew_is_levelled_by_the_widest_plane():
    rng, tilt = np.random.default_rng(0), Rotation.from_euler("x", 2, degrees=True)
    ground = np.column_stack([rng.uniform(0, 700, (100, 2)), np.zeros(100)])
    roof = np.column_stack([rng.uniform(100, 200, (300, 2)), np.full(300, 70)])
    true = true_calibration(next(walks.walked(rng, SIZE)), SIZE).camera
    turn = (Rotation.from_rotvec(true.turn) * tilt.inv()).as_rotvec()
    askew = true.model_copy(update={"eye_mm": tuple(tilt.apply(true.eye_mm)), "turn": tuple(turn)})
    (view,) = levelled([View(None, askew)], tilt.apply(np.vstack([ground, roof])), np.zeros(400))
    assert np.allclose(view.camera.eye_mm, true.eye_mm, atol=0.5)
    assert np.allclose(view.camera.turn, true.turn, atol=1e-6)
