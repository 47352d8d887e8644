"""A surveyed piece is taken as it is given."""

import json

import numpy as np
import pytest
import shapely

from hardware.virtual.lens import Webcam
from referee.session.play.terrain import as_terrain
from referee.session.setup.pieces_file import read_pieces
from tabletop.errors import BadInputError
from tests.support.tables import true_calibration
from vision.terrain.notes import PieceNote
from vision.terrain.pieces import Piece, floors_under, heights_at, hidden_shares

CAMERA = true_calibration(Webcam((800, 600), 600, (400, -300, 1000), (400, 300)), (800, 600)).camera
RUIN = {
    "kind": "ruin",
    "at": (400, 300),
    "height": 3,
    "floors": [80],
    "outline": [(250, 220), (550, 220), (550, 380), (250, 380)],
    "decks": [{"height": 80, "outline": [(260, 280), (400, 280), (400, 370), (260, 370)]}],
    "walls": [{"ends": [(260, 370), (500, 370)], "tops": [110, 110, 40]}],
}
PIECE = Piece.surveyed(PieceNote(**RUIN), CAMERA)


def shown(x, y, z):
    return CAMERA.leant(np.array(shapely.Point(x, y).buffer(10, 3).exterior.coords[:-1]), z)


@pytest.mark.parametrize(("at", "heights"), [((300, 320), [3, 80]), ((480, 300), [3]), ((600, 300), [0])])
def test_a_base_can_stand_upstairs_only_where_there_is_a_deck(at, heights):
    assert heights_at(at, 32, [PIECE]) == heights


@pytest.mark.parametrize("place", [(330, 320, 80), (480, 300, 3), (330, 250, 3), (640, 300, 0)])
def test_a_base_in_plain_view_has_one_floor(place):
    assert floors_under(shown(*place), 32, [PIECE], CAMERA) == [place[2]]


def test_a_floor_hides_solidly_and_a_wall_may_have_windows():
    assert hidden_shares(shown(330, 355, 3), 3, [PIECE]) == (1, 1)
    assert hidden_shares(shown(480, 385, 0), 0, [PIECE]) == (0, 1)
    assert hidden_shares(shown(330, 320, 80), 80, [PIECE]) == (0, 0)


def test_a_corrected_floor_keeps_its_deck_and_a_struck_one_loses_it():
    higher, gone = (PIECE.described("building", 3, floors, CAMERA) for floors in ((120,), ()))
    assert (heights_at((300, 320), 32, [higher]), heights_at((480, 300), 32, [higher])) == ([3, 120], [3])
    assert (gone.floors, gone.outline, gone.walls) == ((), PIECE.outline, PIECE.walls)


def test_measured_walls_count_without_being_ticked():
    assert as_terrain([PIECE], CAMERA)[0].walls == (((260, 370), (500, 370)),)


@pytest.mark.parametrize(
    ("fault", "words"),
    [({"outline": [(0, 0), (99, 99), (99, 0), (0, 99)]}, "cross itself"), ({"outline": []}, "needs its outline")],
)
def test_a_faulty_shape_is_refused(tmp_path, fault, words):
    (tmp_path / "pieces.json").write_text(json.dumps([RUIN | fault]))
    with pytest.raises(BadInputError, match=words):
        read_pieces(tmp_path / "pieces.json")
