"""What a game keeps, and what it counts, when the referee has been down."""

import pytest

from referee.game.commands import AddScore, GiveOrder, SetPause, Sight, Undo
from tabletop.errors import BadInputError
from tabletop.tracks import Track
from tests.support.games import Table, at


@pytest.fixture
def resumed(recorded, played_on):
    """Blue has scored, and has moved 4" of its 5"."""

    def resume(**moved_meanwhile):
        table = Table()
        table.unit("Tactical", 0, (10, 10), move=5)
        table.unit("Auxilia", 1, (10, 40), move=5)
        table.do(GiveOrder(unit=1, order="advance"))
        table.do(AddScore(side=0, points=3))
        table.move(t1=(10, 14))
        game = played_on(recorded(table))
        game.submit(SetPause(paused="resumed"))
        game.submit(Sight(tracks=[Track(int(name[1:]), at(*to), (0,)) for name, to in moved_meanwhile.items()]))
        game.submit(SetPause(paused=""))
        return game

    return resume


def test_undo_goes_on_where_it_left_off(resumed):
    (game := resumed()).submit(Undo())
    assert game.state.score == [0, 0]


def test_the_rest_of_a_move_counts(resumed):
    assert [fault.text for fault in resumed(t1=(10, 17)).state.faults] == ['Moved 7", 2" over the 5" allowed']


def test_a_table_that_was_set_out_again_is_no_move_and_empties_undo(resumed):
    game = resumed(t1=(10, 17), t2=(14, 40))
    assert (game.state.faults, game.state.acts_of(2)) == ([], [])
    with pytest.raises(BadInputError, match="nothing to undo"):
        game.submit(Undo())
