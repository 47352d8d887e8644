"""Abilities that break the turn order or bend a move: typed in a list, or named with one tap."""

import pytest

from referee.game.commands import AddRule, FinishUnit, Reread
from referee.game.queries.abilities import abilities_that_would_do
from referee.rules.abilities.effects import EFFECTS
from referee.rules.abilities.writing import abilities_in
from referee.rules.core.ability import UseLimit
from tests.referee.game.test_real_armies import left, listed, match
from tests.support.games import BLUE, block

SQUADS = [(10, 10), (20, 10), (30, 10), (40, 10)]


def armies(rules="w10", red=(), blue=(), round=2, **rest):
    """Units and tracks 1 to 4 are Blue's. Unit 5 is Red's, with tracks 5 to 7, and stands 12" from the first."""
    squads = (listed(f"Squad {n}", 0, place, rules=blue) for n, place in enumerate(SQUADS))
    return match(rules, *squads, listed("Reds", 1, (10, 22), (11.5, 22), (13, 22), rules=red, **rest), round=round)


def reds_go_to(table, y):
    table.move(t5=(10, y), t6=(11.5, y), t7=(13, y))


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("Extra Move (6)", {"does": "move", "when": "any_time", "amount": "6"}),
        ("Extra Move", {"does": "move", "amount": "6"}),
        (' SKULK:  Move D6" when an enemy ends a move within 9" ', {"name": "SKULK", "amount": "d6", "within": 9}),
        ("move 6 after shooting but cannot charge", {"when": "after_shooting", "forbids": ("charge",)}),
        ("Surge D6+2 when shot", {"does": "surge", "most": 8}),
        ('+2" Move', {"does": "add_move", "most": 2}),
        ("Charge after advancing once per battle", {"waives": ("advanced",), "limit": UseLimit(1, "battle", "unit")}),
        ("Arrive more than 3 from enemies", {"does": "set_up", "beyond": 3}),
        ("Back into reserves when an enemy ends a move within 9", {"does": "to_reserves", "within": 9}),
        ("Returns D3 models", {"does": "return_models", "most": 3}),
    ],
)
def test_plain_words(words, fields):
    (ability,) = abilities_in(words)
    assert {name: getattr(ability, name) for name in fields} == fields


@pytest.mark.parametrize("words", ["Deep Strike", "Move 6 on a Tuesday", "Move Through Cover", ""])
def test_half_understood_words_are_no_ability(words):
    assert not abilities_in(words)


def test_every_suggestion_reads_as_its_own_kind():
    assert all(abilities_in(words)[0].does == does for does, effect in EFFECTS.items() for words in effect.usual)


@pytest.mark.parametrize("rules", ["w7", "w10", "w11"])
@pytest.mark.parametrize(("y", "is_fault"), [(27, False), (31, True)])
def test_a_reactive_move_is_measured_and_leaves_the_turn_alone(rules, y, is_fault):
    table = armies(rules, red=("Move 6 when an enemy ends a move within 9",))
    table.move(t1=(10, 15))
    reds_go_to(table, y)
    table.move(t2=(20, 15))
    assert (table.turn, bool(table.state.faults or table.state.counts.doubts)) == ((2, 0, "movement"), is_fault)


def test_a_surge_follows_losses():
    table = armies(red=("Surge D6+2 when shot",))
    table.move(t1=(10, 12))
    table.lift(7)
    table.move(t5=(10, 17), t6=(11.5, 17))
    assert (table.turn[:2], table.did(5), table.state.faults) == ((2, 0), ["surge"], [])


def test_a_move_bonus_is_no_advance(game):
    table = game("w10", (30, 14), special=("+2 Move",))
    table.move(t2=(30, 22))
    table.move(t2=(30, 28.6))
    assert (table.did(BLUE), table.broken) == (["normal", "charge"], set())


@pytest.mark.parametrize(("special", "is_fault"), [((), True), (("Advance and charge",), False)])
def test_a_charge_after_an_advance(game, special, is_fault):
    table = game("w10", (30, 10), special=special)
    table.move(t2=(30, 21))
    table.move(t2=(30, 28.6))
    assert (table.did(BLUE), bool(table.broken)) == (["advance", "charge"], is_fault)


def test_a_charge_after_a_move_after_shooting_is_a_fault():
    table = armies(blue=("Move 6 after shooting but cannot charge",))
    table.move(t1=(10, 12), t2=(20, 12), t3=(30, 12), t4=(40, 12))
    table.lift(7)
    table.move(t1=(10, 16))
    table.lift(9)
    table.move(t1=(10, 20.7))
    assert (table.did(1), [fault.unit for fault in table.state.faults]) == (["normal", "extra_move", "charge"], [1])


def test_moving_through_terrain(game):
    wall = block("impassable", 2, 12, 18, 13)
    tables = [game("w10", (10, 10), special=rules, terrain=[wall]) for rules in ((), ("Moves through terrain",))]
    for table in tables:
        table.move(t2=(10, 15))
    assert [bool(table.broken) for table in tables] == [True, False]


def test_going_back_into_reserve_is_no_death():
    table = armies(red=("Goes back into reserves", "Deep Strike"))
    table.move(t1=(10, 12), t2=(20, 12), t3=(30, 12), t4=(40, 12))
    table.lift(5, 6, 7)
    table.move(t8=(30, 36), t9=(31.5, 36))
    assert len(table.state.models_of(5, "reserve")) == 3
    table.put((50, 30), (51.5, 30), (53, 30))
    assert (table.did(5), len(table.state.models_of(5)), table.state.faults) == (["deep_strike"], 3, [])


def test_returned_models_are_the_units_own():
    table = armies(red=("Returns D3 models",))
    table.move(t1=(10, 12), t2=(20, 12), t3=(30, 12), t4=(40, 12))
    table.lift(6, 7)
    table.move(t8=(30, 36), t9=(31.5, 36))
    table.put((10, 23.5), (8.5, 22))
    assert (left(table, 5), table.did(5), table.state.faults) == (3, [], [])


def test_rapid_ingress_leaves_the_turn_alone():
    squads = (listed(f"Squad {n}", 0, place) for n, place in enumerate(SQUADS))
    table = match("w10", *squads, listed("Drop", 1, waiting=3, rules=("Deep Strike",)))
    table.move(t1=(10, 12), t2=(20, 12), t4=(40, 12))
    table.put((50, 30), (51.5, 30), (53, 30))
    table.move(t3=(30, 15))
    table.do(FinishUnit())
    assert (table.turn[:2], table.did(5)) == ((2, 0), ["rapid_ingress"])


def queried():
    table = armies()
    table.move(t1=(10, 15))
    reds_go_to(table, 26)
    assert table.last.asks and table.turn == (2, 0, "movement")
    return table


def test_an_unlisted_ability_costs_one_query_and_one_tap():
    table = queried()
    unit, words = abilities_that_would_do(table.state, table.state.latest_act(5))[0]
    table.do(AddRule(unit=unit, rule=words))
    assert (words, any(call.asks for call in table.state.standing.values())) == (
        "Move 6 when an enemy ends a move",
        False,
    )
    for number, (x, _) in enumerate(SQUADS[1:], 2):
        table.move(**{f"t{number}": (x, 15)})
    table.lift(9)
    table.move(t8=(30, 36))
    reds_go_to(table, 23)
    table.lift(4)
    table.move(t1=(10, 17))
    reds_go_to(table, 27)
    assert (table.turn, table.state.counts.doubts, table.state.faults) == ((3, 0, "movement"), 1, [])


def test_an_unanswered_query_never_costs_the_round():
    table = queried()
    table.move(t2=(20, 15))
    assert (table.turn, table.state.faults) == ((2, 0, "movement"), [])


def test_or_the_players_say_that_the_turn_had_changed():
    table = queried()
    table.do(Reread(act=table.state.latest_act(5).id))
    assert (table.turn, table.did(5)) == ((2, 1, "movement"), ["normal"])


def test_a_monster_does_not_embark_in_a_small_transport():
    rhino = listed("Rhino", 0, (10, 10), kind="vehicle", rules=("Transport (12)",))
    table = match("w10", rhino, listed("Primarch", 0, (12, 10), kind="monster"))
    table.lift(2)
    table.move(t1=(10, 18))
    assert table.state.sheet(2).posting.carrier is None


def test_an_enemy_may_be_held_in_the_fight(game):
    table = game("w10", (30, 28.8), enemy=("Enemies cannot fall back",))
    table.move(t2=(30, 23))
    assert [fault.unit for fault in table.state.faults] == [BLUE]
