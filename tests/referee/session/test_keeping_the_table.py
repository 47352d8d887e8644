"""A mistake in setting up loses nothing, and terrain is described only once."""

import threading
from contextlib import closing, contextmanager

import pytest

from calibration.table import table_corners
from referee.game.commands import DeletePiece, DescribePiece, Sight
from referee.record.game_file import GameFile
from referee.rules.core.board import Terrain
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import Choices, data_folder, new_game_path, remember
from referee.session.remembered.terrain import KeptTerrain
from referee.session.setup.calibrating import DoubtError
from referee.session.setup.preparation import Preparation
from tests.support.preparing import only
from tests.support.tables import true_calibration
from tests.support.usb import Camera, Computer
from tests.support.yard import SIZE, WEBCAM, Yard

CORNERS = true_calibration(WEBCAM, SIZE).camera.to_pixels(table_corners(SIZE))


def square(x, y, side=100):
    return ((x, y), (x + side, y), (x + side, y + side), (x, y + side))


@contextmanager
def game_on(*outlines, restoring=True):
    with closing(GameFile(new_game_path("game"), writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        KeptTerrain(game, restoring)
        game.submit(Sight(terrain=tuple(Terrain("terrain", outline) for outline in outlines)))
        for thread in (each for each in threading.enumerate() if each.name == "terrain"):
            thread.join()
        yield game


def landscape(game):
    return sorted((piece.kind, piece.outline) for piece in game.state.landscape)


def test_drawn_mended_and_deleted_pieces_come_back_even_after_a_game_without_them():
    with game_on(square(0, 0), square(200, 0)) as game:
        game.submit(DescribePiece(piece=1, kind="ruin", height=3, outline=square(0, 0, 80)))
        game.submit(DeletePiece(piece=2))
        game.submit(DescribePiece(kind="crater", outline=square(400, 300)))
        described = landscape(game)
    with game_on(restoring=False) as game:
        assert landscape(game) == []
    with game_on(square(202, 0), square(1, 1)) as game:
        assert landscape(game) == described
        game.submit(DeletePiece(piece=3))
    with game_on(square(600, 0)) as game:
        assert landscape(game) == [("terrain", square(600, 0))], "the crater was deleted, and the rest are not there"


def test_a_friends_game_leaves_our_terrain_as_it_is_remembered():
    with game_on(square(0, 0)) as theirs:
        theirs.submit(DescribePiece(piece=1, kind="ruin", height=3))
        theirs.submit(DescribePiece(kind="wood", outline=square(600, 300)))
    remember(pieces=())
    with game_on(square(0, 0)) as game:
        game.submit(DescribePiece(piece=1, kind="hill", height=1))
        game.submit(DescribePiece(kind="crater", outline=square(400, 300)))
    with closing(GameFile(theirs.file.path, writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        KeptTerrain(game, restoring=False)
        game.submit(DescribePiece(kind="structure", height=2, outline=square(200, 300)))
    assert sorted(piece.said.kind for piece in Choices.recalled().layout) == ["crater", "hill", "structure"]


def test_terrain_that_an_earlier_version_kept_outlasts_a_game_that_sees_none():
    remember(terrain=(hill := Terrain("hill", square(0, 0), 30),))
    with game_on() as game:
        game.submit(DescribePiece(kind="crater", outline=square(400, 300)))
    assert [piece.seen for piece in Choices.recalled().layout] == [None, hill]


@pytest.fixture
def room(monkeypatch):
    """The camera sees the yard's bare mat, until something else is put in `shown`."""
    shown = [(yard := Yard()).setup.empty[0]]
    Computer(monkeypatch, "Linux", Camera(modes=(("MJPG", WEBCAM.size_px, 8),), scene=lambda: shown[-1]))

    def show(picture):
        shown.append(picture)
        table.close()  # so that no earlier frame is waiting

    with closing(Preparation()) as table:
        table.cameras.choose("0")
        table.calibrating.tap_corners(only(table), CORNERS, SIZE, 1050)
        table.take_empty()
        yield yard, table, show


def test_an_empty_mat_with_terrain_on_it_is_doubted_and_can_be_taken_back(room):
    yard, table, show = room
    table.take_empty()
    good = (stored := data_folder() / "empty.jpg").read_bytes()
    show(yard.table.photo())
    with pytest.raises(DoubtError, match="in 2 places"):
        table.take_empty()
    assert stored.read_bytes() == good
    table.take_empty(sure=True)
    assert stored.read_bytes() != good
    table.go_back()
    table.terrain.take()
    assert (stored.read_bytes(), table.terrain.found.pieces) == (good, 2)


def test_a_far_worse_calibration_is_doubted_and_two_of_them_do_not_lose_the_good_one(room):
    _, table, _ = room
    good = only(table).calibration
    finer = tuple(tuple(error / 5 for error in row) for row in good.error_mm)
    only(table).calibration = good.model_copy(update={"error_mm": finer})
    with pytest.raises(DoubtError, match="the one that you have"):
        table.calibrating.tap_corners(only(table), CORNERS, SIZE, 1050)
    assert only(Preparation()).empty is not None
    for _ in range(2):
        table.calibrating.tap_corners(only(table), CORNERS + 2, SIZE, 1050, sure=True)
    assert only(table).calibration != good and only(table).empty is None
    table.go_back()
    assert only(table).calibration == good and only(table).empty is not None


def test_with_models_on_the_table_known_terrain_is_found_and_a_mistaken_photo_is_dropped(room):
    yard, table, show = room
    remember(terrain=tuple(Terrain(p.kind, p.corners, p.height) for p in yard.tracker.scanners[0].pieces))
    yard.add(400, 150)
    show(yard.table.photo())
    table.terrain.take()
    table.terrain.look_among_models()
    assert (only(table).terrain, sorted(note.kind for note in table.terrain.found.notes)) == (
        None,
        ["hill", "structure"],
    )
