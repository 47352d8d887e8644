"""An ability that no list named costs one tap, however the referee first read the move that it allowed."""

import pytest

from referee.game.commands import AddRule, Assign, FieldArmies, JumpTo, Reread, Undo
from referee.game.queries.abilities import abilities_that_would_do
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import listed, match
from tests.support.games import Table

WHOLE_TURNS = ["w7", "oa", "w3", "w10", "w11"]
FILES = range(6, 54, 6)


def offered(table, act):
    return [words for _, words in abilities_that_would_do(table.state, act)]


def deployed(rules):
    """Eight units of one model a side, none of which has moved. Blue's are units and tracks 1 to 8."""
    units = [listed(f"Squad {side} {x}", side, (x, y)) for side, y in enumerate((8, 40)) for x in FILES]
    table = Table(rules=rules, guided=False)
    table.put(*((x, y) for y in (8, 40) for x in FILES))
    table.do(FieldArmies(units=units))
    return table


def forward(table, *tracks, by=4):
    for track in tracks:
        place = table.model(track).footprint
        table.move(**{f"t{track}": (place.x / 25.4, place.y / 25.4 + (by if track <= 8 else -by))})


def a_charge_after_eight_inches():
    table = match("w10", listed("Squad", 0, *row(30, 24, count=2)), listed("Others", 0, (50, 5)))
    carry(table, 1, row(30, 32, count=2))
    table.move(t3=(50, 9))
    carry(table, 1, row(30, 38.95, count=2))
    assert table.last.text == "It cannot charge after an Advance"
    return table


def test_a_charge_is_allowed_by_the_move_bonus_that_was_taken_for_an_advance():
    table = a_charge_after_eight_inches()
    assert offered(table, table.state.latest_act(1)) == ["+2 Move", "Charge after advancing", "+3 Move"]
    table.do(AddRule(unit=1, rule="+2 Move"))
    assert (table.did(1), table.state.faults) == (["normal", "charge"], [])


def test_abilities_are_still_offered_when_a_model_of_an_opening_move_has_been_handed_over():
    held = listed("Held", 0, waiting=3)
    table = match("w10", listed("Riders", 0, *row(10, 8, count=3)), listed("Squad", 0, (30, 8)), held, round=1)
    carry(table, 1, row(10, 19, count=3))
    table.move(t4=(30, 21.5))
    table.do(Assign(models=(table.model(3).id,), unit=3))
    assert "+2 Move" in offered(table, table.state.latest_act(2))


def test_a_greater_bonus_is_offered_beside_the_least_that_would_do():
    table = match("w3", listed("Squad", 0, (30, 10)))
    table.move(t1=(30, 16.8))
    assert offered(table, table.state.latest_act(1)) == ["+1 Move", "+2 Move"]


def test_namesakes_share_the_ability_and_one_undo_takes_it_from_all():
    squads = (listed(name, 0, (x, 10)) for name, x in (("Hounds", 10), ("Hounds", 20), ("Guard", 30)))
    table = match("w3", *squads, listed("Hounds", 1, (50, 40)))
    table.move(t1=(10, 18))
    table.do(AddRule(unit=1, rule="+2 Move"))
    assert [bool(table.state.units[unit].rules) for unit in (1, 2, 3, 4)] == [True, True, False, False]
    table.do(Undo())
    assert not any(unit.rules for unit in table.state.units.values())


@pytest.mark.parametrize("rules", WHOLE_TURNS)
def test_a_unit_that_moves_again_in_the_first_turn_had_scouted_however_many_moved_between(rules):
    table = deployed(rules)
    forward(table, 1, 2, 3, 4, 5, by=6)
    forward(table, 1, by=6)
    scouting, move = table.state.acts_of(1)
    assert (scouting.turn.first, move.turn.index, table.state.faults) == (None, 0, [])
    assert "Move 6 before the battle" in offered(table, scouting)
    table.do(AddRule(unit=1, rule="Move 6 before the battle"))
    assert not any(call.asks for call in table.state.standing.values())
    assert table.turn == (1, 0, "movement")


@pytest.mark.parametrize("rules", ["li", *WHOLE_TURNS])
def test_a_first_move_along_its_own_line_that_is_too_long_for_a_move_is_taken_for_redeploying(rules):
    table = deployed(rules)
    table.move(t1=(26, 5))
    assert (table.state.faults, table.state.turn.first) == ([], None)
    assert offered(table, table.state.latest_act(1)) == ["Redeploy"]


def test_moves_are_not_taken_back_to_before_the_battle_once_there_are_casualties():
    table = deployed("w10")
    table.do(JumpTo(round=1, side=0, phase="movement"))
    forward(table, 1, 2, 3, by=6)
    table.lift(9)
    table.lift(10)
    forward(table, 1, by=6)
    assert all(act.turn.first == 0 for act in table.state.acts.values())


def test_saying_that_it_is_legal_is_the_only_answer_that_is_needed():
    table = deployed("w3")
    forward(table, 2)
    forward(table, 1, by=8)
    act = table.state.latest_act(1)
    assert table.state.call_on(act).asks and not act.unlisted
    table.do(Reread(act=act.id, at_fault=False))
    assert (table.state.last_call("move", 1).asks, table.state.faults) == (False, [])


@pytest.mark.parametrize("by_the_header", [False, True])
def test_once_players_say_that_the_battle_had_begun_they_are_not_asked_again(by_the_header):
    table = deployed("w10")
    forward(table, 1, by=6)
    if by_the_header:
        table.do(JumpTo(round=1, side=1, phase="movement"))
    forward(table, 9, by=6)
    if not by_the_header:
        table.do(Reread(act=1))
    forward(table, 10, 11, 9, by=6)
    assert all(act.turn.first == 0 for act in table.state.acts.values())
