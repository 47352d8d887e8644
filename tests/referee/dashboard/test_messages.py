"""mypy takes the core's own records on trust where the view passes them on whole, so real views are checked here."""

import json

from pydantic import TypeAdapter

from referee.dashboard import messages
from referee.dashboard.view import view
from referee.game.commands import JumpTo, SetPause
from referee.game.events import after
from referee.game.state import State
from tabletop.shapes import inches
from tests.support.games import Table, block, dice, strike


def test_every_part_of_a_view_is_as_its_type_says():
    table = Table(block("ruin", 40, 30, 46, 36))
    table.unit("Auxilia", 1, (10, 40))
    table.unit("Terminators", 0, reserve=("25.4", "25.4"), rules=("Deep Strike",))
    table.act("place_objective", None, (inches(30), inches(24)))
    table.do(JumpTo(round=2, phase="movement"))
    table.move(t1=(10, 10))
    strike(table, (30, 20), dice(3, arrow=90))
    table.lift(1)
    table.do(SetPause(paused="by_players"))
    table.move(t2=(5, 5))

    adapter, state, filled = TypeAdapter(messages.View), State(), set()
    for _, events in table.steps:
        told = view(state := after(state, events))
        adapter.validate_json(json.dumps(told), strict=True, extra="forbid")
        filled |= {name for name, part in told.items() if part}
    assert filled >= {"arrival", "astray", "markers", "models", "question", "rolls", "rulings", "terrain", "undo"}
