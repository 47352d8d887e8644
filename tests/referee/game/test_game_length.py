"""In some games a roll decides whether there is another round. Only players end a game, and none has to answer."""

import pytest

from referee.dashboard.view import view
from referee.game.commands import EndTurn, JumpTo, SetRules, Undo
from referee.rules.core.house import HouseRules
from tests.referee.game.test_following import two_a_side
from tests.support.games import dice


def at_the_end_of(round, rules="w7", side=1):
    table = two_a_side(rules)
    table.move(t1=(20, 14))
    table.do(JumpTo(round=round, side=side, phase="assault"))
    return table


@pytest.mark.parametrize(
    ("rules", "round", "side", "need"),
    [("w7", 4, 1, None), ("w7", 5, 0, None), ("w7", 5, 1, 3), ("w7", 6, 1, 4), ("w7", 7, 1, None), ("oa", 6, 1, 3)],
)
def test_the_roll_is_foretold_and_asked_for(rules, round, side, need):
    table = at_the_end_of(round, rules, side)
    assert view(table.state)["game"]["goes_on_with"] == need
    table.do(EndTurn(side=side))
    asked = table.state.dice_awaited
    assert (asked and asked.text) == (need and f"Does the battle go on? It does on a {need}+")


@pytest.mark.parametrize("rules", ["w7", "oa"])
@pytest.mark.parametrize(
    ("answers", "then"),
    [([dice(3)], (6, "movement")), ([dice(2), False], (6, "movement")), ([dice(2), True], (5, "over"))],
)
def test_a_failed_roll_ends_the_game_if_the_players_say_so(rules, answers, then):
    (table := at_the_end_of(5, rules)).do(EndTurn(side=1))
    table.answer(*answers)
    while table.state.procedure:  # of the secondary objectives
        question = table.state.procedure.question
        table.answer(question.options[0][0] if question.options else False)
    assert (table.state.turn.round, table.state.phase) == then


def test_an_ending_can_be_undone():
    (table := at_the_end_of(5)).do(EndTurn(side=1))
    table.answer(dice(1), True)
    table.do(Undo(agreed=True))
    assert table.turn == (5, 1, "assault")


@pytest.mark.parametrize("rules", ["w7", "oa"])
@pytest.mark.parametrize("first", ["nothing", "a tap", "a tap and a stray die"])
def test_playing_on_answers_it(rules, first):
    table = at_the_end_of(5, rules)
    if "tap" in first:
        table.do(EndTurn(side=1))
    if "die" in first:
        table.throw(1)
    table.move(t1=(20, 18))
    table.move(t2=(40, 14))
    assert (table.turn, table.state.procedure) == ((6, 0, "movement"), None)
    assert not any("go on" in call.text for call in table.state.calls)


def test_a_house_rule_fixes_the_length():
    (table := at_the_end_of(5)).do(SetRules(house=HouseRules(w7={"sure_rounds": 7})))
    table.do(EndTurn(side=1))
    assert table.turn == (6, 0, "movement")
