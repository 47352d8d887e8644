"""Pieces that a walk has measured are kept for later layouts."""

from dataclasses import replace

from referee.follow.records import PieceOfTerrain
from referee.rules.core.board import Terrain
from referee.session.remembered.memory import data_folder, remember
from referee.session.remembered.pieces import keep_pieces, known_pieces
from vision.terrain.notes import PieceNote


def block(x, side=100, height=50, **more):
    outline = ((x, 0), (x + side, 0), (x + side, side), (x, side))
    return PieceNote(kind="structure", at=(x + 1, 1), height=height, outline=outline, **more)


def test_each_piece_is_kept_once_whatever_its_layout_and_a_rough_one_is_not():
    keep_pieces([block(0), block(200, side=150), block(500, side=60, partial=True)])
    keep_pieces([block(300, side=101, height=51)])
    assert known_pieces() == (block(300, side=101, height=51), block(200, side=150))


def test_what_players_said_of_a_piece_stays_with_it_and_not_with_its_place():
    keep_pieces([block(0)])
    seen = Terrain("structure", block(0).outline, 50)
    remember(pieces=(PieceOfTerrain(1, seen, replace(seen, kind="hill", height=30)),))
    keep_pieces([block(400, side=150)])
    remember(pieces=(PieceOfTerrain(1, seen, replace(seen, kind="wood")),))
    assert [(note.kind, note.height) for note in known_pieces()] == [("structure", 50), ("hill", 30)]


def test_a_damaged_file_only_costs_a_walk():
    (data_folder() / "pieces.json").write_text('{"last": [{"ki')
    assert known_pieces() == ()
    keep_pieces([block(0)])
    assert known_pieces() == (block(0),)
