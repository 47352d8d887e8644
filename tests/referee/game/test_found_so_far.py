"""Players are told what one roll came to before they are asked for the next."""

from referee.dashboard.view import view
from tests.referee.game.test_real_armies import listed, match
from tests.support.games import block, dice


def test_a_mishap_roll_is_asked_for_with_its_cause():
    drop = listed("Drop", 0, waiting=1, rules=("Deep Strike",))
    table = match("w7", drop, terrain=[block("impassable", 44, 18, 49, 23)])
    table.put((46, 15))
    assert view(table.state)["question"]["so_far"] == ""
    table.answer(dice(3, 3, arrow=90))
    assert 'it scatters 6". A mishap. Overlaps the impassable' in view(table.state)["question"]["so_far"]
