"""What players have drawn goes where its piece goes."""

import pytest
import shapely
from shapely import affinity

from referee.game.commands import DeletePiece, DescribePiece, Sight
from referee.rules.board import Terrain
from tests.support.games import Table

SEEN = shapely.Polygon([(300, 300), (500, 300), (500, 360), (380, 360), (380, 440), (300, 440)])
DRAWN = SEEN.buffer(-6, join_style="mitre")
ELSEWHERE = shapely.box(900, 100, 1000, 200)


def corners(shape):
    return tuple(shape.exterior.coords[:-1])


def moved(shape):
    return affinity.translate(affinity.rotate(shape, 30, SEEN.centroid), 250, 200)


def drawn_outlines(table):
    return [piece.said.polygon for piece in table.state.pieces.values() if piece.redrawn]


@pytest.mark.parametrize("how", ["mended", "drawn over it", "deleted and drawn"])
def test_an_outline_follows_its_piece_and_others_stay(how):
    table = Table(rules="w10")
    table.do(Sight(terrain=(Terrain("terrain", corners(SEEN), error=5),)))
    (number,) = table.state.pieces
    if how == "deleted and drawn":
        table.do(DeletePiece(piece=number))
    table.do(DescribePiece(piece=number if how == "mended" else None, kind="wood", outline=corners(DRAWN)))
    table.do(DescribePiece(kind="crater", outline=corners(ELSEWHERE)))
    pieces_before = len(table.state.board(None).terrain)
    table.do(Sight(terrain=(Terrain("terrain", corners(moved(SEEN)), error=5),)))
    wood, crater = drawn_outlines(table)
    assert shapely.hausdorff_distance(wood, moved(DRAWN)) < 1
    assert crater.equals(ELSEWHERE)
    assert len(table.state.board(None).terrain) == pieces_before
