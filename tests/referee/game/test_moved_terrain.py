"""What players have drawn goes where its piece goes."""

from dataclasses import replace

import pytest
import shapely
from shapely import affinity

from referee.game.commands import DeletePiece, DescribePiece, Sight
from referee.rules.core.board import Terrain
from tests.support.games import Table

SEEN = shapely.Polygon([(300, 300), (500, 300), (500, 360), (380, 360), (380, 440), (300, 440)])
DRAWN = SEEN.buffer(-6, join_style="mitre")
WALL = shapely.LineString([(305, 305), (495, 305)])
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


def test_walls_count_once_players_confirm_them_and_go_with_their_ruin():
    def walls():
        return [thing.shape for piece in table.state.board(None).terrain for thing in piece.wall_things]

    table, ruin = Table(rules="w10"), Terrain("ruin", corners(SEEN), 3, guessed_walls=(tuple(WALL.coords),))
    table.do(Sight(terrain=(ruin,)))
    (number,) = table.state.pieces
    table.do(DescribePiece(piece=number, kind="ruin", height=3))
    assert walls() == []
    table.do(DescribePiece(piece=number, kind="ruin", height=3, seen_walls=True))
    assert walls() == [WALL]
    table.do(Sight(terrain=(replace(ruin, outline=corners(moved(SEEN)), guessed_walls=()),)))
    assert shapely.hausdorff_distance(walls(), moved(WALL)) < 1
    table.do(DescribePiece(piece=number, kind="ruin", height=3, seen_walls=False))
    assert walls() == []
