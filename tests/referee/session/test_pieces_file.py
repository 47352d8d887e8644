import json

import pytest

from referee.session.setup.pieces_file import read_pieces
from tabletop.errors import BadInputError


def read(folder, *pieces):
    (path := folder / "pieces.json").write_text(json.dumps([{"kind": k, "at": at, "height": 3} for k, at in pieces]))
    return [(note.kind, note.at) for note in read_pieces(path)]


def test_plurals_and_places_with_their_unit(tmp_path):
    pieces = [("Ruins", ["10in", '20"']), ("Difficult terrain", [40, 40])]
    assert read(tmp_path, *pieces) == [("ruin", (254, 508)), ("difficult", (40, 40))]


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [([("hill", [55, 30]), ("wood", [12, 8])], "look like inches"), ([("swamp", [300, 300])], "no kind of terrain")],
)
def test_pieces_that_would_count_for_nothing_are_refused(tmp_path, pieces, cause):
    with pytest.raises(BadInputError, match=cause):
        read(tmp_path, *pieces)
