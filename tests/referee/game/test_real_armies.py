"""Leaders, transports, garrisons, flyers and the rest, played with as few taps as each allows."""

import pytest

from referee.game import commands
from referee.game.commands import EditUnit, FieldArmies, Fielded, FinishUnit, JumpTo, NextPhase, Reread, Sight
from referee.rules.core.house import HouseRules
from referee.rules.core.units import Unit
from tabletop.shapes import Base, inches
from tests.support.games import INCH, Table, at, block, cited, dice


def listed(name, side, *places, kind="infantry", move=6, rules=(), waiting=0, **rest):
    unit = Unit(name, side, kind, inches(move), rules)
    return Fielded(unit=unit, standing=[at(*place) for place in places], waiting=[INCH] * waiting, **rest)


def match(rules, *units, terrain=(), round=2):
    """Units and tracks count from 1, in the order given. Red has a squad at (30, 40) besides."""
    table, units = Table(*terrain, rules=rules), (*units, listed("Enemy", 1, (30, 40), (31.5, 40)))
    table.put(*((place.x / 25.4, place.y / 25.4) for unit in units for place in unit.standing))
    table.do(FieldArmies(units=units))
    table.do(JumpTo(round=round, side=0, phase="movement"))
    return table


def left(table, unit):
    return table.state.squad(unit).size


def captain(*places, rules=(), **rest):
    return listed("Captain", 0, *places, rules=("Leader", "Independent Character", *rules), leads=0, **rest)


def test_a_captain_advances_with_his_squad_on_one_roll():
    table = match("w10", listed("Squad", 0, (10, 10), (11.5, 10)), captain((13, 10)))
    table.act("advance", 1, dice(3))
    table.move(t1=(10, 19), t2=(11.5, 19))
    table.move(t3=(13, 19))
    table.do(FinishUnit())
    assert (table.state.faults, table.did(1), table.did(2)) == ([], ["advance"], [])


def test_a_captain_scatters_with_his_squad():
    squad = listed("Squad", 0, waiting=2, rules=("Deep Strike",))
    table = match("w7", squad, captain(waiting=1, rules=("Deep Strike",)))
    (lead,) = table.put((10, 10))
    table.answer(dice(1, 2, arrow=0))
    table.move(**{f"t{lead}": (13, 10)})
    table.put((14.01, 10), (11.99, 10))
    assert (len(table.state.models_of(1)), table.state.counts.rolls, table.state.faults) == (3, 1, [])


@pytest.mark.parametrize("together", [True, False])
def test_a_captain_in_reserve_is_known_to_lead_the_squad_that_he_lands_with(together):
    alone = listed("Captain", 0, waiting=1, rules=("Commander", "Deep Strike"))
    table = match("li", listed("Squad", 0, waiting=3, rules=("Deep Strike",)), alone)
    table.do(commands.Arrive(unit=1, way="deep_strike"))
    table.put((10, 10))
    table.answer(dice(1, arrow=0, hit=True))
    others = [(11.2, 10), (8.8, 10), (10, 11.2)]
    for places in [others] if together else [others[:2], others[2:]]:
        table.put(*places)
    assert (table.state.host_of(2), len(table.state.models_of(1))) == (1, 4)
    assert (table.state.procedure, table.state.arriving, table.state.faults) == (None, None, [])


def test_a_leader_without_deep_strike_holds_his_squad_back():
    table = match("w10", listed("Squad", 0, waiting=2, rules=("Deep Strike",)), captain(waiting=1))
    table.put((20, 20), (21.5, 20), (23, 20))
    assert table.broken == {"W10-26"}


def test_one_model_confers_slow_and_purposeful_and_know_no_fear():
    slow = captain((11.5, 10), rules=("Slow and Purposeful", "And They Shall Know No Fear"))
    table = match("w7", listed("Squad", 0, (10, 10)), slow)
    table.move(t1=(10, 21), t2=(11.5, 21))
    table.do(Reread(act=table.state.latest_act(1).id, kind="move_and_run"))
    assert table.broken == {"W7-SP-1"}
    assert "survives" in table.act("caught", 1).text


def test_a_character_joins_the_unit_that_it_ends_its_move_beside():
    table = match("w7", listed("Squad", 0, (10, 10)), listed("Captain", 0, (16, 10), rules=("Independent Character",)))
    table.move(t2=(12, 10))
    table.do(FinishUnit())
    assert (table.state.host_of(2), cited(table.last)) == (1, {"W7-C-11"})


def rhinos():
    hulls = listed("Rhinos", 0, *((10 + 2.5 * n, 10) for n in range(4)), kind="vehicle", rules=("Transport (2)",))
    return match("li", hulls, listed("Squad", 0, waiting=8, aboard=0, rules=("Save (4+)",)))


def test_only_the_passengers_of_the_rhino_that_dies_get_out():
    table = rhinos()
    table.lift(4)
    table.put((18.5, 11), (18.5, 9))
    table.move(t5=(30, 36), t6=(31.5, 36))
    assert (len(table.state.models_of(2)), left(table, 2), left(table, 1), table.broken - {"LI-C-5"}) == (
        2,
        8,
        3,
        set(),
    )


def test_passengers_that_never_leave_a_dead_transport_are_lost_with_it():
    table = rhinos()
    table.do(commands.MarkCasualties(models=(table.model(4).id,)))
    table.do(JumpTo(round=3, phase="movement"))
    assert left(table, 2) == 6


def test_passengers_are_lost_with_a_transport_that_a_mishap_destroys():
    pod = listed("Raider", 0, waiting=1, kind="vehicle", rules=("Deep Strike", "Transport (10)"))
    table = match("w7", pod, listed("Squad", 0, waiting=3, aboard=0))
    table.do(commands.Arrive(unit=1, way="deep_strike"))
    table.put((2, 20))
    table.answer(dice(6, 6, arrow=180), dice(1))
    assert (left(table, 1), left(table, 2)) == (0, 0)


def test_a_drop_pod_stops_short_and_its_passengers_must_get_out_at_once():
    pod = listed("Drop Pod", 0, waiting=1, kind="vehicle", rules=("Transport (10)",))
    table = match("w7", pod, listed("Squad", 0, waiting=2, aboard=0), round=1)
    (track,) = table.put((30, 34))
    table.answer(dice(3, 3, arrow=90))
    assert table.landing.lead.y == pytest.approx(inches(37.99), abs=1)
    table.move(**{f"t{track}": (30, 37.95)})
    table.do(NextPhase())
    assert table.broken == {"W7-C-12"}
    table.put((29, 36.5), (31, 36.5))
    assert (len(table.state.models_of(2)), table.broken) == (2, set())


@pytest.mark.parametrize("rules", ["li", "w7", "oa"])
def test_a_garrison_goes_in_and_comes_out_with_no_tap_and_takes_casualties(rules):
    squad = listed("Squad", 0, (10, 18.5), (11.5, 18.5), (13, 18.5))
    table = match(rules, squad, terrain=[block("structure", 9, 20, 14, 25)])
    table.lift(1, 2, 3)
    table.move(t4=(30, 36), t5=(31.5, 36))
    assert (left(table, 1), table.state.sheet(1).posting.building) == (3, 1)
    table.act("lose_models", 1, 1)
    table.do(JumpTo(round=3, side=0, phase="movement"))
    table.put((10, 26), (11.5, 26))
    assert (table.did(1), left(table, 1), table.state.faults) == (["leave"], 2, [])


def test_a_garrison_checks_morale_and_projects_its_dread_aura():
    squad = listed("Squad", 0, (30, 30), rules=("Dread Aura (6)", "Morale (3+)"))
    table = match("li", squad, terrain=[block("structure", 28, 32, 33, 36)])
    table.lift(1)
    assert "it holds" in table.act("morale_check", 1, dice(3)).text
    assert "LI-DA-1" in cited(table.act("morale_check", 2, 3, dice(3)))


@pytest.mark.parametrize(("kind", "faults"), [("infantry", 0), ("vehicle", 1)])
def test_only_infantry_go_through_a_ruins_walls(kind, faults):
    table = match(
        "w10", listed("Unit", 0, (10, 10), kind=kind, move=5), terrain=[block("ruin", 0, 11, 30, 14, height=130)]
    )
    table.act("draw_wall", None, at(0, 11).centre, at(30, 11).centre)
    table.move(t1=(10, 15))
    assert len(table.state.faults) == faults


def test_a_flyer_crosses_everything_and_goes_back_into_reserve():
    flyer = listed("Xiphon", 0, waiting=1, kind="vehicle", move=30, rules=("Flyer",))
    table = match("li", flyer, listed("Squad", 0, (50, 5)), terrain=[block("impassable", 20, 10, 40, 30)])
    (track,) = table.put((30, 25))
    assert (table.did(1), table.state.faults) == (["fly_on"], [])
    table.lift(track)
    table.do(JumpTo(round=3, phase="movement"))
    assert table.state.squad(1).in_reserve


@pytest.mark.parametrize(("special", "faults"), [((), 1), (("Nimble",), 0), (("Jump Packs",), 0)])
def test_nimble_and_jump_packs_pay_nothing_for_difficult_ground(special, faults):
    table = match(
        "li", listed("Unit", 0, (10, 10), kind="cavalry", rules=special), terrain=[block("difficult", 0, 9, 30, 30)]
    )
    table.move(t1=(10, 21.8))
    assert len(table.state.faults) == faults


def test_scouts_move_before_the_game_and_again_in_it():
    table = match("w10", listed("Scouts", 0, (10, 10), rules=('Scouts 6"',)), listed("Squad", 0, (50, 10)), round=1)
    table.move(t1=(10, 16))
    table.move(t2=(50, 15))
    table.move(t1=(10, 22))
    table.move(t3=(30, 36), t4=(31.5, 36))
    assert (table.state.faults, table.turn, table.state.counts.doubts) == ([], (1, 1, "movement"), 0)


def test_an_abilitys_extra_move_is_held_to_its_distance_and_never_to_its_turn():
    table = match("w10", listed("Squad", 0, (10, 10)))
    table.act("extra_move", 2, 3)
    table.move(t2=(30, 35), t3=(31.5, 35))
    assert table.broken == {"W10-38"}
    table.move(t2=(30, 37), t3=(31.5, 37))
    assert (table.turn[:2], table.state.faults) == ((2, 0), [])


def test_battle_shock_is_offered_and_ends_as_its_edition_says():
    table = match("w10", listed("Squad", 0, (10, 10), (11.5, 10), (13, 10), rules=("Leadership (7)",)))
    table.move(t4=(30, 36), t5=(31.5, 36))
    table.lift(2, 3)
    table.move(t1=(10, 14))
    assert table.state.last_call("due", 1).offers == ("shock_test",)
    table.act("shock_test", 1, dice(1, 2))
    assert table.state.squad(1).is_("battle_shocked")
    table.move(t4=(30, 32), t5=(31.5, 32))
    table.move(t1=(10, 18))
    assert not table.state.squad(1).is_("battle_shocked")


def test_a_failed_reserve_roll_keeps_the_unit_off():
    table = match("w7", listed("Squad", 0, waiting=2))
    table.act("reserve_roll", 1, dice(1))
    table.put((10, 2), (11.5, 2))
    assert table.broken == {"W7-C-1"}


def test_a_roll_that_a_move_calls_for_is_not_skipped_silently():
    table = match("w3", listed("Bikes", 0, (10, 10), kind="bike", move=12), terrain=[block("difficult", 0, 12, 30, 30)])
    table.move(t1=(10, 16))
    assert (table.last.amber, table.last.offers) == (True, ("move_losses",))
    assert "1 lost" in table.act("move_losses", 1, dice(1)).text


def test_a_squad_in_reserve_splits_into_combat_squads():
    table = Table(rules="w7")
    table.unit("Tacticals", 0, reserve=(INCH,) * 10, rules=("Combat Squads",))
    table.act("split", 1)
    assert [squad.size for squad in table.state.squads] == [5, 5]


def test_a_unit_is_edited_in_mid_game_and_its_fault_is_ruled_on_again():
    table = match("w10", listed("Squad", 0, (10, 10)))
    table.move(t1=(10, 24))
    assert len(table.state.faults) == 1
    table.do(EditUnit(unit=1, name="Jump squad", move_inches=14, rules=("Fly", "Feel No Pian")))
    assert table.state.faults == []
    assert any(call.text.endswith("Left for you to apply: Feel No Pian") for call in table.state.calls)


@pytest.mark.parametrize("written", ["Orbital Defense", "orbital  defence", "ORBITAL DEFENCE"])
def test_rules_are_known_however_they_are_spelt(written):
    assert Unit("Gun", 0, "infantry", 0, (written,)).has("Orbital Defence")


def test_an_id_that_names_no_rule_is_pointed_out():
    table = Table(rules="w10")
    table.do(commands.SetRules(house=HouseRules.model_validate({"core": {"off": ["W10-99"]}})))
    assert "W10-99, but the referee knows no such rule" in table.last.text


def test_a_hull_pays_for_its_pivot_in_tenth_edition_only():
    costs = []
    for rules in ("w10", "w11"):
        table, hull = Table(rules=rules), Base(120, 75, hull=True)
        table.put((10, 10, hull))
        table.do(commands.FormUnit(name="Rhino", side=0, type="vehicle", move_inches=12, models=(1,)))
        table.do(Sight(tracks=(commands.Track(1, at(10, 18, hull, angle=90)),)))
        costs.append(table.last.rulings[0].measured)
    assert costs == pytest.approx([inches(10), inches(8)])


def test_an_independent_sub_unit_charges_while_the_core_marches_and_is_pinned_alone():
    table = match(
        "li", listed("Core", 0, (33, 22), move=5), listed("Sub", 0, (30, 30), rules=("Independent",), leads=0)
    )
    table.move(t1=(33, 35), t2=(30, 39))
    table.do(JumpTo(round=3, phase="movement"))
    table.move(t1=(35, 37))
    assert table.state.faults == []
    table.move(t2=(30, 35))
    assert table.broken == {"LI-C-15"}


def test_independent_models_deep_strike_beside_friends_with_no_scatter():
    table = match("li", listed("Core", 0, (10, 10)), listed("Sub", 0, waiting=2, rules=("Independent", "Deep Strike")))
    table.put((14, 12), (15.2, 12))
    assert (cited(table.last), table.state.procedure, table.state.faults) == ({"LI-C-25"}, None, [])


@pytest.mark.parametrize(("height", "offers"), [(130, ("move_losses",)), (90, ())])
def test_a_super_heavy_walker_rolls_for_striding_over_tall_terrain(height, offers):
    knight = listed("Knight", 0, (10, 10), kind="walker", move=10, rules=("Super-heavy Walker",))
    table = match("w10", knight, terrain=[block("building", 5, 12, 15, 15, height=height)])
    table.move(t1=(10, 18))
    assert (table.state.faults, table.last.offers) == ([], offers)
    if offers:
        table.act("move_losses", 1, dice(1))
        assert table.state.squad(1).is_("battle_shocked")


def test_a_garrison_saves_when_its_building_falls_and_stands_in_the_footprint():
    squad = listed("Squad", 0, (10, 18.5), (11.5, 18.5), rules=("Save (5+)",))
    table = match("li", squad, terrain=[block("structure", 9, 20, 14, 25)])
    table.lift(1, 2)
    table.do(JumpTo(round=3, phase="first_fire"))
    table.act("building_falls", 1, dice(2, 6))
    table.put((11, 22))
    assert (len(table.state.models_of(1)), left(table, 1), table.state.faults) == (1, 1, [])
