"""10th and 11th editions, by row, as they are played. Red is at (30, 30)."""

import pytest

from referee.game.commands import FinishUnit, JumpTo, NextPhase
from referee.rules.movement.kinds import Trip
from tabletop.shapes import Base
from tests.support.games import BLUE, INCH, RED, at, cited, dice, strike

TANK = Base.parse("hull:100x50")


def loaded(game, edition, at=(30, 10), passengers=(INCH,), special=(), **more):
    """Blue is the transport, and track 2. Its passengers are unit 3."""
    table = game(
        edition, (*at, TANK), type="vehicle", special=("Transport (10)", *special), phase="deployment", round=1
    )
    table.act("embark", table.unit("Riders", 0, reserve=passengers, **more), str(BLUE))
    table.do(JumpTo(round=2, phase="movement"))
    return table


def asked_on_starting(table):
    table.do(NextPhase())
    return table.state.procedure and table.state.procedure.question.text


def test_14_in_eleventh_a_battle_shock_test_follows_a_desperate_escape(game):
    table = game("w11", (30, 31.2), (31.2, 31.2))
    table.unit("Screen", 1, *((x, 30) for x in (*range(20, 30), *range(31, 41))))
    table.move(t2=(30, 26), t3=(31.2, 26))
    assert "and then a Battle-shock test" in table.state.last_call("move", BLUE).text
    assert table.act("move_losses", BLUE, dice(2, 5)).text == "Desperate Escape: 1 mortal wound"
    assert table.state.last_call("due", BLUE).offers == ("shock_test",)


@pytest.mark.parametrize(("rules", "status"), [("w10", ("hovering",)), ("w11", ())])
def test_21_an_aircraft_starts_in_reserve_unless_it_hovers(game, rules, status):
    table = game(rules, (10, 10), special=("Aircraft", "Hover"), round=1, phase="deployment")
    assert bool(asked_on_starting(table)) != bool(status)
    assert table.state.sheet(BLUE).status == status


@pytest.mark.parametrize(("rules", "need"), [("w10", "a 7+"), ("w11", "an 8+")])
def test_22_in_eleventh_the_roll_must_cover_the_whole_gap(game, rules, need):
    table = game(rules, (30, 21.2), phase="charge")
    table.move(t2=(30, 28.1))
    assert table.state.last_call("move", BLUE).text.endswith(f"which needs {need}")


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_27_a_unit_embarks_after_an_advance_but_not_on_arriving(game, rules):
    table = game(rules, (30, 10, TANK), type="vehicle", special=("Transport (10)",))
    runner = table.unit("Runner", 0, (17, 10))
    assert table.act("embark", runner, str(BLUE)).verdict == "legal"
    late = table.unit("Late", 0, reserve=(INCH,), rules=("Deep Strike",))
    strike(table, (30, 12), unit=late)
    assert table.act("embark", late, str(BLUE), False).text == "It has only just arrived"


@pytest.mark.parametrize(("y", "rows"), [(13.5, set()), (15.5, {"W10-5"})])
def test_28_a_model_too_large_to_be_wholly_within_3_stands_within_1(game, y, rows):
    table = loaded(game, "w10", passengers=(large := Base(90, 90),))
    strike(table, (30, y, large), unit=3, way="disembark")
    assert table.broken == rows


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_28_a_combat_disembark(game, rules):
    table = loaded(game, rules, at=(30, 28))
    table.put((31.5, 30.5))
    table.do(FinishUnit())
    if rules == "w10":
        assert table.last.text.startswith('0.58" from Red; it must be more than 1"')
        return
    assert (table.did(3), table.broken) == (["combat_disembark"], set())
    assert table.state.board(3).squad.is_("battle_shocked")
    assert table.act("combat_disembark_roll", 3, dice(2)).text == "It takes 1 mortal wound, and is Battle-shocked"


def test_28_a_combat_disembark_engages_only_its_transports_foes(game):
    table = loaded(game, "w11", at=(30, 28))
    table.unit("Other", 1, (37, 28))
    strike(table, (35, 28), unit=3, way="combat_disembark")
    assert table.broken == {"W11-28"}


@pytest.mark.parametrize(("rules", "rows"), [("w10", set()), ("w11", {"W11-7"})])
def test_28_in_eleventh_passengers_keep_to_the_edge_that_their_transport_came_by(game, rules, rows):
    table = game(rules, type="vehicle", reserve=1, special=("Transport (10)",), phase="deployment", round=1)
    table.act("embark", table.unit("Riders", 0, reserve=(INCH,)), str(BLUE))
    table.do(JumpTo(round=2, phase="movement"))
    strike(table, (10, 5), way="strategic_reserves")
    strike(table, (10, 7.5), unit=3, way="disembark")
    assert table.broken == rows


@pytest.mark.parametrize(
    ("rules", "words"),
    [("w10", 'take 0 mortal wounds (1 if they cannot get out within 3")'), ("w11", "take 3 mortal wounds,")],
)
def test_29_the_roll_for_getting_out_of_a_wreck(game, rules, words):
    table = loaded(game, rules, type="walker", rules=("Wounds (8)",))
    assert words in table.act("transport_destroyed", BLUE, dice(2)).text


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_29_survivors_are_battle_shocked_with_no_tap(game, rules):
    table = loaded(game, rules)
    table.do(JumpTo(round=2, side=1, phase="shooting"))
    table.lift(2)
    table.put((30, 10))
    assert (table.did(3), table.state.board(3).squad.is_("battle_shocked")) == (["escape"], True)


@pytest.mark.parametrize(("rules", "rows"), [("w10", set()), ("w11", {"W11-31"})])
def test_31_in_eleventh_scouts_start_in_their_own_zone(game, rules, rows):
    table = game(rules, (10, 15), special=("Scouts (6)", "Infiltrators"), round=1, phase="deployment")
    table.act("set_zones", None, "long_edges", 12)
    table.do(JumpTo(round=1, phase="command"))
    table.act("scout", BLUE)
    table.move(t2=(10, 20))
    assert table.broken == rows


def test_31_a_transport_with_scouts_of_its_own_scouts_whoever_is_aboard(game):
    table = loaded(game, "w10", special=("Scouts (9)",))
    assert table.act("scout", BLUE).text == 'Scout move: up to 9"'


@pytest.mark.parametrize(("rules", "is_shocked"), [("w10", True), ("w11", False)])
def test_33_only_in_eleventh_does_a_pass_end_battle_shock(game, rules, is_shocked):
    table = game(rules, (10, 10), special=("Leadership (7)",))
    table.act("shock_test", BLUE, dice(1, 1))
    table.act("shock_test", BLUE, dice(6, 6))
    assert table.state.squad(BLUE).is_("battle_shocked") == is_shocked


def charged(game, edition, **more):
    """Blue has charged Red, and Red's unit 3, track 3, stands 4 from Blue."""
    table = game(edition, (30, 24), phase="charge")
    table.unit("Hero", 1, (25, 29), **more)
    table.move(t2=(30, 29))
    table.do(FinishUnit())
    return table


@pytest.mark.parametrize(
    ("rules", "special", "may"), [("w10", "Character", False), ("w11", "Character", True), ("w10", "Walker", True)]
)
def test_36_which_vehicles_intervene(game, rules, special, may):
    table = charged(game, rules, type="vehicle", rules=(special,))
    table.act("heroic_intervention", 3, dice(3, 3))
    table.move(t3=(29, 28.9))
    assert table.broken == (set() if may else {f"{rules.upper()}-36"})


def test_33_a_battle_shocked_unit_does_not_intervene(game):
    table = charged(game, "w10")
    table.act("set_status", 3, "battle_shocked")
    table.act("heroic_intervention", 3, dice(3, 3))
    table.move(t3=(29, 28.9))
    assert table.broken == {"W10-33"}


def test_36_in_tenth_only_the_unit_that_charged_is_met(game):
    table = charged(game, "w10")
    table.unit("Bystander", 0, (20, 29))
    table.act("heroic_intervention", 3, dice(3, 3))
    table.move(t3=(21, 29))
    assert table.broken == {"W10-36"}


@pytest.mark.parametrize(("y", "is_legal"), [(24, True), (22, False)])
def test_36_in_eleventh_any_enemy_within_6_is_met_with_the_roll_capped(game, y, is_legal):
    table = game("w11", (30, y), phase="charge")
    assert table.act("heroic_intervention_nearby", RED, dice(6, 6)).text.endswith('up to 6"')
    table.move(t1=(30, y + 1.1))
    assert (not table.state.faults) == is_legal


def in_reds_turn(game, rules, round=2, **more):
    table = game(rules, reserve=1, round=1, **more)
    table.unit("Pickets", 0, (50, 5))
    table.do(JumpTo(round=round, side=1, phase="movement"))
    table.move(t1=(30, 26))
    return table


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_37_any_one_unit_in_reserve_may_use_rapid_ingress(game, rules):
    table = in_reds_turn(game, rules)
    second = table.unit("Pod", 0, reserve=(INCH,), rules=("Drop Pod",))
    strike(table, (10, 3), way="rapid_ingress_by_an_edge")
    assert (table.broken, table.turn) == (set(), (2, 1, "movement"))
    strike(table, (10, 20), unit=second, way="rapid_ingress")
    assert [fault.text for fault in table.state.faults] == ["Only one unit may use Rapid Ingress in a turn"]


@pytest.mark.parametrize(("special", "round", "cause"), [("Aircraft", 2, "An Aircraft"), ("Drop Pod", 1, "round 1")])
def test_37_in_eleventh_never_an_aircraft_and_never_in_round_1(game, special, round, cause):
    table = in_reds_turn(game, "w11", round, special=(special, "Deep Strike"))
    strike(table, (10, 10), way="rapid_ingress")
    assert cause in table.state.faults[0].text


@pytest.mark.parametrize(("to", "is_legal"), [(25, True), (15, False)])
def test_39_a_surge_goes_towards_the_enemy(game, to, is_legal):
    table = game("w10", (30, 20), (32, 20), special=("Surge 6 when shot",), round=1)
    table.do(JumpTo(round=1, side=1, phase="shooting"))
    table.lift(3)
    table.move(t2=(30, to))
    assert any(act.uses and not table.state.call_on(act).is_fault for act in table.state.acts_of(BLUE)) == is_legal


@pytest.mark.parametrize(("x", "is_legal"), [(29, True), (33.2, False)])
def test_39_a_surge_engages_only_the_nearest_enemy(game, x, is_legal):
    table = game("w11", (30, 23), special=("Surge 6 after shooting",))
    table.unit("Farther", 1, (34.5, 30))
    (surge,) = (each for each in table.state.ways(BLUE) if each.uses)
    trip = Trip(table.state.board(BLUE), {table.model(2).id: at(x, 27.9)})
    assert ["Farther" in ruling.text for ruling in surge.ends(trip)] == ([] if is_legal else [True])


@pytest.mark.parametrize(("mates_at", "back_at", "is_queried"), [(25, 28, True), (25, 23, False), (27.5, 28.5, False)])
def test_35_a_returned_model_engages_only_its_units_foes(game, mates_at, back_at, is_queried):
    table = game("w11", (30, mates_at), (28.5, mates_at), (27, mates_at), special=("Returns D3 models",), round=1)
    table.do(JumpTo(round=1, side=1, phase="shooting"))
    table.lift(4)
    table.do(JumpTo(round=2, side=0, phase="command"))
    table.put((31, back_at))
    assert len(table.state.models_of(BLUE)) == 3
    assert (table.last.amber and cited(table.last) == {"W11-35"}, table.state.faults) == (is_queried, [])


@pytest.mark.parametrize(
    ("y", "ability", "is_shocked", "may"),
    [
        (28.5, "Move 6 after shooting", False, False),
        (20, "Move 6 after shooting", True, True),
        (20, "Surge 6 after shooting", True, False),
    ],
)
def test_38_and_39_no_such_move_while_engaged_and_no_surge_while_battle_shocked(game, y, ability, is_shocked, may):
    table = game("w10", (30, y), special=(ability,))
    if is_shocked:
        table.act("set_status", BLUE, "battle_shocked")
    (way,) = (each for each in table.state.ways(BLUE) if each.uses)
    assert (not way.needs(table.state.board(BLUE))) == may


@pytest.mark.parametrize(("rules", "may"), [("w10", True), ("w11", False)])
def test_41_in_eleventh_a_recalled_unit_still_waits_for_round_2(game, rules, may):
    table = game(rules, (10, 10), special=("Deep Strike",), round=1)
    table.act("recall", BLUE)
    table.lift(2)
    way = table.state.system.kinds["deep_strike"]
    assert (not way.may(table.state.board(BLUE))) == may


@pytest.mark.parametrize(
    ("rules", "down", "held", "words"),
    [
        ("w11", 200, 1800, "Blue has 1800 points in reserve, and may have 1000"),
        ("w11", 990, 1000, None),
        ("w10", 900, 1100, "Blue has 1100 points in reserve, and may have 1000"),
        ("w10", 1000, 1000, None),
    ],
)
def test_48_deep_strikers_count_against_the_cap(game, rules, down, held, words):
    table = game(rules, (10, 10), special=(f"Points ({down})",), round=1, phase="deployment")
    table.unit("Late", 0, reserve=(INCH,), rules=(f"Points ({held})", "Deep Strike"))
    assert asked_on_starting(table) == (words and f"{words}. Allow it anyway?")


def test_48_so_do_their_passengers(game):
    table = game("w11", (10, 10), special=("Points (400)",), round=1, phase="deployment")
    pod = table.unit("Pod", 0, reserve=(TANK,), type="vehicle", rules=("Points (100)", "Transport (10)", "Deep Strike"))
    table.act("embark", table.unit("Riders", 0, reserve=(INCH,), rules=("Points (500)",)), str(pod))
    assert asked_on_starting(table).startswith("Blue has 600 points in reserve")


def test_48_a_unit_that_may_be_in_a_transport_on_the_table_does_not(game):
    table = game("w11", (10, 10, TANK), type="vehicle", special=("Points (100)", "Transport (10)"), phase="deployment")
    table.unit("Riders", 0, reserve=(INCH,), rules=("Points (500)",))
    assert asked_on_starting(table) is None


def test_30_in_tenth_half_the_units_may_wait(game):
    table = game("w10", (10, 10), round=1, phase="deployment")
    for name in ("Late", "Later"):
        table.unit(name, 0, reserve=(INCH,), rules=("Deep Strike",))
    assert asked_on_starting(table).startswith("Blue has 2 of its 3 units in reserve")
