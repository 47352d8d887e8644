"""10th and 11th editions, by row, as written situations. Every base is 1" across unless it says otherwise."""

import pytest

from referee.rules.core.house import HouseRules
from referee.rules.core.ruling import breaches, verdict_of
from referee.rules.written.situation import Situation
from referee.rules.written.verdicts import judge

TANK = {"type": "vehicle", "base": "hull:100x50"}
RAMP = {"rules": ["Transport (10)", "Assault Ramp"], "side": 0, **TANK}


def unit(name, *places, side=1, base="25.4", **more):
    models = [{"base": base, "at": place} for place in places] or [{"base": base}]
    return {"name": name, "side": side, "move": 6, "models": models} | more


def ours(*places, **more):
    return unit("Ours", *places, side=0, **more)


def box(kind, left, bottom, right, top, **more):
    return {"kind": kind, "outline": [[left, bottom], [right, bottom], [right, top], [left, top]]} | more


def ruled(edition, action, *units, **more):
    written = {"rules": f"w{edition}", "table": [60, 44], "units": units, "action": {"unit": "Ours"} | action} | more
    return judge(Situation.model_validate(written), HouseRules())


def broken(edition, order, to, *units, angles=None, **more):
    """The numbers of the rows that a move breaks."""
    rulings, _ = ruled(edition, {"do": "move", "order": order, "to": to, "angles": angles}, *units, **more)
    assert verdict_of(rulings) != "too_close"
    return {ruling.rule.removeprefix(f"W{edition}-") for ruling in breaches(rulings)}


def screen(y, name="Screen", **more):
    """A wall of models, right across any way round."""
    return unit(name, *((x, y) for x in range(18, 43)), **more)


def test_14_a_desperate_escape_still_goes_round_big_friends():
    foe, escaping = unit("Foe", (30, 22.2)), ours((30, 20), **TANK)
    assert broken(10, "fall_back", [(30, 14.5)], escaping, foe, screen(17.5), dice=[6]) == set()
    assert broken(10, "fall_back", [(30, 14.5)], escaping, foe, screen(17.5, side=0, type="walker"), dice=[6]) == {"13"}


@pytest.mark.parametrize(("rules", "y", "lost"), [(["Fly", "Hover"], 15, 0), (["Fly"], 15, 1), (["Titanic"], 15, 1)])
def test_14_in_eleventh_a_flier_may_escape_on_foot_and_a_titanic_model_rolls(rules, y, lost):
    action = {"do": "move", "order": "fall_back", "to": [(30, y)]}
    rulings, findings = ruled(11, action, ours((30, 20), rules=rules), screen(19), dice=[1])
    assert (verdict_of(rulings), findings["destroyed"]) == ("legal", lost)


def test_15_in_eleventh_a_tank_crosses_troops_freely_but_not_as_it_falls_back():
    action = {"do": "move", "order": "fall_back", "to": [(30, 14.2)]}
    _, findings = ruled(11, action, ours((30, 19.9), **TANK), screen(18), dice=[1])
    assert findings["destroyed"] == 1
    assert broken(11, "normal", [(30, 13)], ours((30, 23), move=12, **TANK), screen(18)) == set()


@pytest.mark.parametrize(("edition", "rows"), [(10, {"24"}), (11, set())])
def test_16_a_pile_in_pays_for_its_pivot(edition, rows):
    assert broken(edition, "pile_in", [(30, 22)], ours((30, 20), **TANK), unit("Foe", (30, 24.6)), angles=[90]) == rows


@pytest.mark.parametrize(
    ("edition", "kind", "height", "who", "is_legal"),
    [
        (11, "wood", 5, TANK, False),
        (11, "wood", 5, {}, True),
        (11, "wood", None, TANK, True),
        (10, "wood", 5, TANK, True),
        (10, "barricade", 3, {}, False),
        (10, "barricade", 2, {}, True),
        (11, "barricade", 3, TANK, True),
    ],
)
def test_17_what_must_be_climbed(edition, kind, height, who, is_legal):
    terrain = [box(kind, 10, 12.5, 50, 13, height=height)]
    assert (not broken(edition, "normal", [(30, 15.5)], ours((30, 10), **who), terrain=terrain)) == is_legal


@pytest.mark.parametrize(("edition", "rows"), [(10, {"17"}), (11, set())])
def test_17_nobody_stops_on_a_barricade(edition, rows):
    assert broken(edition, "normal", [(30, 13)], ours((30, 10)), terrain=[box("barricade", 25, 12.5, 35, 13.5)]) == rows


def test_18_in_eleventh_a_tank_stops_on_no_dense_terrain():
    terrain = [box("structure", 25, 12, 35, 18, height=3)]
    assert broken(11, "normal", [(30, 14, 3)], ours((30, 10), move=12, **TANK), terrain=terrain) == {"18"}


@pytest.mark.parametrize("edition", [10, 11])
@pytest.mark.parametrize(("aim", "is_legal"), [((30, 15), True), ((30, 15, 3), False), ((30, 12), False)])
def test_18_a_tank_lands_neither_upstairs_nor_in_a_wall(edition, aim, is_legal):
    ruin = box("ruin", 25, 12, 35, 18, floors=[3], walls=[[[25, 12], [35, 12]]])
    action = {"do": "deep_strike", "aim": aim, "placed": []}
    rulings, _ = ruled(edition, action, ours(rules=["Deep Strike"], **TANK), terrain=[ruin])
    assert {ruling.rule for ruling in breaches(rulings)} == (set() if is_legal else {f"W{edition}-18"})


@pytest.mark.parametrize("edition", [10, 11])
def test_19_a_super_heavy_walker_rolls_for_a_wall_and_does_not_charge_through_one(edition):
    knight = ours((30, 10), type="walker", rules=["Super-heavy Walker"])
    terrain = [box("ruin", 10, 12, 50, 18, walls=[[[10, 12], [50, 12]]])]
    rulings, _ = ruled(edition, {"do": "move", "to": [(30, 15)]}, knight, terrain=terrain, dice=[1])
    assert (verdict_of(rulings), rulings[-1].text) == ("legal", "Rolled 1: it is Battle-shocked")
    assert broken(edition, "charge", [(30, 15)], knight, unit("Foe", (30, 16)), terrain=terrain, dice=[3, 3]) == {"23"}


@pytest.mark.parametrize("edition", [10, 11])
def test_21_others_cross_an_aircraft_but_end_clear_of_it_and_it_does_not_charge(edition):
    jet = unit("Jet", (30, 12), rules=["Aircraft"])
    assert broken(edition, "normal", [(30, 15.5)], ours((30, 10)), jet) == set()
    assert broken(edition, "normal", [(30, 13.5)], ours((30, 10)), jet) == {"21"}
    assert broken(edition, "charge", [(30, 15)], ours((30, 10), rules=["Aircraft"]), unit("Foe", (30, 16))) == {"21"}


@pytest.mark.parametrize("edition", [10, 11])
def test_21_a_flier_piles_in_on_an_aircraft(edition):
    jet = unit("Jet", (30, 11.9), rules=["Aircraft"])
    assert broken(edition, "pile_in", [(30, 10.8)], ours((30, 10), rules=["Fly"]), jet) == set()


@pytest.mark.parametrize(("y", "rows"), [(30, set()), (30.2, {"GEN-2"})])
def test_21_in_tenth_a_hovering_aircraft_moves_20(y, rows):
    assert broken(10, "normal", [(30, y)], ours((30, 10), rules=["Aircraft", "Hover"], status=["Hovering"])) == rows


def test_22_no_bonus_takes_a_target_past_12():
    swift = ours((30, 10), rules=["+2 to charge rolls"])
    assert broken(11, "charge", [(30, 22)], swift, unit("Foe", (30, 23.5)), dice=[6, 6]) == {"22"}


@pytest.mark.parametrize(("edition", "rows"), [(10, {"23"}), (11, set())])
def test_23_in_tenth_a_charge_keeps_out_of_a_bystanders_range(edition, rows):
    lane = unit("Bystanders", (28.4, 13), (31.6, 13))
    assert broken(edition, "charge", [(30, 17)], ours((30, 10)), unit("Foe", (30, 18)), lane, dice=[4, 3]) == rows


@pytest.mark.parametrize(("edition", "rows"), [(10, {"24"}), (11, set())])
def test_24_in_eleventh_a_pile_in_ignores_a_nearer_bystander(edition, rows):
    units = ours((20, 20), (20, 17.2)), unit("Foe", (20, 21.9)), unit("Bystander", (20, 14))
    assert broken(edition, "pile_in", [(20, 20.8), (20, 18.2)], *units) == rows


def test_24_in_eleventh_a_model_does_not_leave_its_foe_for_another():
    units = ours((20, 20)), unit("Foe", (20, 21.8)), unit("Other", (20, 16))
    assert broken(11, "pile_in", [(20, 17.1)], *units) == {"24"}


@pytest.mark.parametrize(("y", "rows"), [(26, set()), (26.2, {"24"})])
def test_24_in_eleventh_an_unengaged_unit_piles_in_from_5(y, rows):
    assert broken(11, "pile_in", [(20, 23)], ours((20, 20)), unit("Foe", (20, y))) == rows


def test_24_in_eleventh_a_model_stays_engaged_with_both_its_foes():
    units = ours((20, 20)), unit("Foe", (20, 22.5)), unit("Other", (20, 17.2))
    assert [broken(11, "pile_in", [(20, y)], *units) for y in (20.1, 21.4)] == [set(), {"24"}]


@pytest.mark.parametrize(("edition", "y", "rows"), [(11, 24, set()), (11, 24.5, {"25"}), (10, 24.5, set())])
def test_25_in_eleventh_the_enemy_must_be_within_3(edition, y, rows):
    assert broken(edition, "consolidate", [(20, 22.9)], ours((20, 20)), unit("Foe", (20, y))) == rows


@pytest.mark.parametrize(
    ("edition", "objective", "foe", "rows"),
    [(11, 24, 5, set()), (11, 26, 5, {"25"}), (10, 26, 5, set()), (11, 24, 16.5, {"25"})],
)
def test_25_onto_an_objective(edition, objective, foe, rows):
    units, markers = (ours((20, 20)), unit("Foe", (20, foe))), [{"kind": "objective", "at": [20, objective]}]
    assert broken(edition, "consolidate", [(20, 22.5)], *units, markers=markers) == rows


@pytest.mark.parametrize(("y", "rows"), [(22.5, set()), (21, {"25"})])
def test_25_into_a_terrain_objective_itself(y, rows):
    more = {"terrain": [box("ruin", 15, 22.5, 25, 30)], "markers": [{"kind": "objective", "at": [20, 28]}]}
    assert broken(11, "consolidate", [(20, y)], ours((20, 20)), **more) == rows


@pytest.mark.parametrize("edition", [10, 11])
def test_28_only_its_own_transports_assault_ramp_frees_a_unit(edition):
    units = ours((30, 10), status=["Rode"]), unit("Foe", (30, 16))
    plain = unit("Rhino", (30, 8), **RAMP | {"rules": ["Transport (10)"]})
    assert broken(edition, "charge", [(30, 15)], *units, unit("Raider", (30, 8), **RAMP)) == set()
    assert broken(edition, "charge", [(30, 15)], *units, plain, unit("Raider", (35, 10), **RAMP)) == {"28"}
    assert broken(edition, "charge", [(30, 15)], *units, unit("Raider", (50, 8), **RAMP)) == {"28"}


@pytest.mark.parametrize(("edition", "rows"), [(10, {"29"}), (11, set())])
def test_29_in_tenth_survivors_do_not_move(edition, rows):
    assert broken(edition, "normal", [(30, 12)], ours((30, 10), status=["Bailed out"])) == rows


def test_31_a_scout_move_needs_scouts():
    assert [broken(10, "scout", [(30, 15)], ours((30, 10), rules=r)) for r in (["Scouts 6"], [])] == [set(), {"31"}]


@pytest.mark.parametrize(("edition", "holder"), [(10, None), (11, 0)])
def test_47_a_terrain_objective_is_held_at_any_height_and_anywhere_in_it(edition, holder):
    more = {"terrain": [box("ruin", 15, 20, 25, 30)], "markers": [{"kind": "objective", "at": [20, 28]}]}
    assert ruled(edition, {"do": "objectives"}, ours((16, 21, 9)), **more)[1] == {"holders": [holder]}
