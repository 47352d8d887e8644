"""A tournament mission, with Blue's zone along the near edge."""

from referee.game.commands import Begin, EndTurn, JumpTo, TakeAction
from tabletop.shapes import inches
from tests.support.games import Table, at


def tournament(blue=(), red=(), round=2):
    """In Blue's Movement phase, with a unit of one model at each of those places."""
    table = Table(rules="w11")
    table.do(Begin(size=(inches(60), inches(44))))
    table.put()
    table.do(TakeAction(action="set_up_mission"))
    table.answer("take-and-hold", "take-and-hold")
    table.answer(next(key for key, name in table.state.procedure.question.options if "Dawn of War" in name))
    table.answer(at(30, 1).centre)
    for side, places in enumerate((blue, red)):
        for number, place in enumerate(places):
            table.unit(f"Squad {number}", side, place)
    table.do(JumpTo(round=1, side=0, phase="movement"))
    for side in (0, 1) * (round - 1):
        table.do(EndTurn(side=side))
    table.do(JumpTo(round=round, side=0, phase="movement"))
    return table
