"""An army that is sent again corrects the one in the game."""

import pytest

from referee.armies.roster import read_roster
from referee.game.commands import Assign, Muster, NextPhase, TakeAction, Undo
from referee.game.profiles import Listed
from tabletop.errors import BadInputError
from tabletop.shapes import Base, in_inches
from tests.support.games import Table

SQUAD, CAPTAIN = ({"name": n, "models": m, "base": "25.4", "move_inches": 6} for n, m in (("Squad", 3), ("Captain", 1)))


def mustered(*units, rules="w10"):
    table = Table(rules=rules)
    table.put()
    table.do(Muster(side=0, units=units))
    return table


def army(table):
    return [(s.unit.name, len(s.standing), len(s.waiting)) for s in table.state.squads if s.size]


def test_the_same_army_twice_is_one_army():
    table = mustered(SQUAD, SQUAD, CAPTAIN)
    table.do(Muster(side=0, units=[SQUAD, SQUAD, CAPTAIN]))
    assert army(table) == [("Squad", 0, 3), ("Squad", 0, 3), ("Captain", 0, 1)]
    table.do(Muster(side=1, units=[SQUAD], corrects=[1], dropped=[3]))
    assert (len(army(table)), table.state.units[1].side) == (4, 0), "one side cannot change the other's"


def test_a_correction_leaves_what_is_on_the_table_and_is_undone_whole():
    table = mustered(SQUAD, CAPTAIN)
    table.put((10, 5), (12, 5), (14, 5))
    better = SQUAD | {"name": "Veterans", "models": 5, "move_inches": 7}
    table.do(Muster(side=0, units=[better, SQUAD], corrects=[1, None], dropped=[2]))
    assert army(table) == [("Veterans", 3, 2), ("Squad", 0, 3)]
    assert (in_inches(table.state.units[1].move), table.state.sheet(1).to_deploy) == (pytest.approx(7), True)
    with pytest.raises(BadInputError, match="3 models on the table"):
        table.do(Muster(side=0, units=[better | {"models": 2}]))
    table.do(Undo())
    assert army(table) == [("Squad", 3, 0), ("Captain", 0, 1)]


def test_trimming_a_unit_and_changing_its_base():
    table = mustered(SQUAD)
    table.do(Muster(side=0, units=[SQUAD | {"models": 2, "base": "40"}]))
    assert table.state.squad(1).bases_waiting == [Base(40, 40)] * 2


def asked(table):
    return [call for call in table.state.standing.values() if "give_move" in call.offers]


def test_a_guessed_move_is_never_ruled_on_and_is_asked_for_once_when_the_unit_first_moves():
    table = mustered(*[CAPTAIN | {"guessed": ["move_inches"]}] * 2)
    (first,), (second,) = table.put((10, 5)), table.put((30, 5))
    table.do(NextPhase())
    assert not asked(table)
    table.move(**{f"t{first}": (10, 25)})
    table.move(**{f"t{second}": (30, 24)})
    assert (table.state.faults, [call.unit for call in asked(table)]) == ([], [1])
    table.do(TakeAction(action="give_move", unit=1))
    table.answer(6)
    assert ([in_inches(unit.move) for unit in table.state.units.values()], asked(table)) == (pytest.approx([6, 6]), [])
    assert [fault.unit for fault in table.state.faults] == [2], "the unit that is still moving is ruled on"
    table.do(Undo())
    assert (table.state.units[2].move, table.state.faults) == (None, [])


def test_nobody_is_asked_where_the_rules_give_the_move():
    table = mustered(CAPTAIN | {"guessed": ["move_inches"]}, rules="w7")
    (track,) = table.put((10, 5))
    table.do(NextPhase())
    table.move(**{f"t{track}": (10, 9)})
    assert (table.did(1) != [], asked(table)) == (True, [])


def test_a_leader_joins_only_a_unit_that_it_may_lead():
    table = mustered(CAPTAIN | {"base": "40", "rules": ["Leader", "May lead (Hounds/Guard)"]}, SQUAD)
    table.put((10, 5), (12, 5), (14, 5))
    table.put((16, 5, Base(40, 40)))
    table.do(NextPhase())
    assert (len(table.state.models_of(1)), table.state.host_of(1)) == (1, 1)


def test_a_pasted_leader_joins_the_unit_that_it_is_deployed_beside():
    table = mustered(*read_roster(b"Char1: 1x Warden (95 pts)\n2x Pickets (60 pts)").units)
    for unit, places in ((1, [(10, 5)]), (2, [(12, 5), (14, 5)])):
        table.put(*places)
        table.do(Assign(models=[model.id for model in table.state.models_of(None)], unit=unit))
    table.do(NextPhase())
    assert table.state.host_of(1) == 2


def test_leaders_that_start_in_reserve_join_the_units_that_their_list_names():
    def listed(name, models, *rules):
        return Listed(name=name, models=models, base="32", move_inches=5, rules=("Deep Strike", *rules))

    table, warden = Table(rules="w10"), listed("Warden", 1, "Leader (Iron Pickets)")
    army = [warden, warden, listed("Iron Pickets", 5), listed("Iron Pickets", 5), listed("Seer", 1, "Leader")]
    table.do(Muster(side=0, units=army))
    table.do(NextPhase())
    assert [table.state.sheet(unit).joined for unit in (1, 2, 5)] == [3, 4, None]
