"""Tournament missions and secured objectives."""

from dataclasses import replace
from itertools import product

import pytest
import shapely
from shapely import affinity

from referee.game.commands import Begin, EndTurn, JumpTo, NextPhase, SetRules, TakeAction, Undo
from referee.rules.core.board import Board
from referee.rules.core.effects import Mark, SetFact
from referee.rules.core.objectives import secured_by
from referee.rules.core.scene import Scene, UnansweredError
from referee.rules.core.scoring import GAME
from referee.rules.core.tally import Tally
from referee.rules.systems.catalogue import SYSTEMS
from referee.rules.systems.w10_w11 import layouts, missions, positions
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches, inches
from tests.support.games import BLUE, Table, at

SIZE = (inches(60), inches(44))
CORNER = at(1, 1).centre


def options(*answers):
    with pytest.raises(UnansweredError) as asked:
        missions.set_up(Scene(Board(SIZE), answers))
    return [key for key, _ in asked.value.question.options]


def board_for(*answers):
    missions.set_up(scene := Scene(Board(SIZE), (*answers, CORNER)))
    markers = tuple(effect.marker for effect in scene.effects if isinstance(effect, Mark))
    return Board(SIZE, markers=markers, facts={e.fact: e.value for e in scene.effects if isinstance(e, SetFact)})


def test_every_matchup_and_layout_gives_each_side_a_zone_a_home_and_a_card():
    for blue, red in product(options(), repeat=2):
        for layout in options(blue, red):
            board = board_for(blue, red, layout)
            pieces = layouts.tournament_layouts()[layout]["pieces"]
            centres = {p.get("link_group") or p["id"] for p in pieces if p.get("objective_role") == "center"}
            assert all(marker.thing.shape.is_valid for marker in board.markers)
            for side in (0, 1):
                roles, (zone,) = positions.objectives_by_role(board, side), board.zones(side)
                assert [len(roles[role]) for role in ("your-home", "expansion", "central")] == [1, 2, len(centres)]
                assert shapely.box(0, 0, *SIZE).buffer(1).covers(zone.shape)
                assert zone.shape.intersects(board.marked("objective")[min(roles["your-home"])].thing.shape)
                nobody = Tally(board, side, SYSTEMS["w11"].claim(board), [None] * len(board.marked("objective")))
                assert 0 in [goal.worth(nobody) for goal in SYSTEMS["w11"].primary(board, side).goals]
                assert positions.territory(board, side).buffer(1).covers(zone.shape)


def playing(blue="take-and-hold", red="take-and-hold"):
    table = Table(rules="w11")
    table.do(Begin(size=SIZE))
    table.put()
    table.act("set_up_mission", None, blue, red, options(blue, red)[0], CORNER)
    return table


def stand_on(table, side, *markers):
    for marker in markers:
        table.unit(f"On {marker.at}", side, [*map(in_inches, marker.thing.shape.representative_point().coords[0])])


def play_until(table, *turn):
    while table.turn != turn:
        table.do(NextPhase())


def test_a_primary_is_scored_from_the_table_within_its_caps():
    table = playing()
    assert table.last.text.startswith("Blue plays Battlefield Dominance")
    objectives = table.state.board(None).marked("objective")
    stand_on(table, 0, *(marker for marker in objectives if marker.side != 1))
    stand_on(table, 1, *(marker for marker in objectives if marker.side == 1))
    table.do(JumpTo(round=1, side=0, phase="command"))
    play_until(table, 2, 0, "command")
    assert table.state.score == [2, 0]  # for holding more, as its turn ended
    play_until(table, 3, 0, "command")
    assert table.state.score == [2 + 15, 3]
    play_until(table, 5, 1, "fight")
    assert table.state.score == [45, 12]


def blues_turn(table, round=1):
    table.do(JumpTo(round=round, side=0, phase="command"))
    play_until(table, round, 0, "movement")


def test_players_are_reminded_of_what_the_table_cannot_show():
    table = playing("priority-assets")
    stand_on(table, 0, table.state.board(None).marked("objective")[0])
    blues_turn(table)
    table.do(EndTurn(side=0))
    assert "Add by hand, if earned: 4 VP when" in table.last.text


@pytest.mark.parametrize("misses", [0, 1])
def test_a_primary_scores_for_kills_and_for_objectives_that_are_newly_taken(misses):
    table = playing("purge-the-foe")
    board = table.state.board(None)
    prize = board.marked("objective")[min(positions.objectives_by_role(board, 0)["expansion"])]
    stand_on(table, 0, prize)
    stand_on(table, 1, prize)
    table.unit("Far off", 1, (30, 43))
    blues_turn(table, 2)
    play_until(table, 2, 0, "shooting")
    table.lift(2)
    table.state = table.state.but(camera=replace(table.state.camera, misses=misses))
    table.do(EndTurn(side=0))
    assert table.state.score[0] == 3 + 3
    *_, said = (call for call in table.state.calls if call.score)
    assert [said.amber, "Counted as destroyed: On" in said.text] == [bool(misses)] * 2
    table.do(EndTurn(side=1))
    table.do(EndTurn(side=0))
    assert table.state.score[0] == 6 + 4, "only for holding it"


def test_only_the_better_of_two_tiers_scores():
    table = playing("reconnaissance")
    for number, place in enumerate(product((2, 58), (2, 42))):
        table.unit(f"Scouts {number}", 0, place)
    blues_turn(table)
    table.do(EndTurn(side=0))
    assert table.state.score[0] == 6


def test_a_mat_that_lies_the_other_way_gets_the_same_mission_turned():
    table, answers = Table(rules="w11"), ("disruption", "disruption", options("disruption", "disruption")[0])
    table.do(Begin(size=SIZE[::-1]))
    table.put()
    table.act("set_up_mission", None, *answers, at(43, 1).centre)

    def ground(board, kind):
        return shapely.union_all([marker.thing.shape for marker in board.marked(kind)])

    for kind in ("objective", "deployment_zone"):
        turned = affinity.translate(affinity.rotate(ground(board_for(*answers), kind), 90, (0, 0)), SIZE[1])
        assert (ground(table.state.board(None), kind) ^ turned).area < turned.area / 100


def test_each_side_has_its_own_card():
    table = playing("purge-the-foe")
    cards = [table.state.system.primary(table.state.board(None), side) for side in (0, 1)]
    assert [any(goal.end_of == GAME for goal in card.goals) for card in cards] == [True, False]


def test_setting_up_again_replaces_the_mission_and_undo_takes_it_back():
    table = playing()
    first = table.state.markers, table.state.facts
    table.act("set_up_mission", None, "disruption", "disruption", options("disruption", "disruption")[1], CORNER)
    assert (len(table.state.board(None).marked("deployment_zone")), sum(table.state.facts.values())) == (2, 3)
    table.do(Undo())
    assert (table.state.markers, table.state.facts) == first


def test_another_game_scores_no_tournament_mission():
    table = playing()
    table.do(SetRules(rules="w10"))
    assert table.state.system.primary(table.state.board(None), 0) is None


def test_a_table_of_another_size_is_refused(game):
    with pytest.raises(BadInputError, match="cannot be done"):
        game("w11", (10, 10)).do(TakeAction(action="set_up_mission"))


def holder(table):
    return table.act("count_objectives").text


@pytest.mark.parametrize(("rules", "special"), [("w10", ()), ("w11", ()), ("w11", ("Objective Secured",))])
def test_a_secured_objective_is_held_until_the_enemy_outscores_it_as_a_phase_ends(game, rules, special):
    table = game(rules, (30, 22), special=special, phase="command")
    table.act("place_objective", None, at(30, 23).centre)
    if not special:
        table.act("secure", BLUE)
    table.move(t2=(30, 17))
    assert holder(table) == "Blue holds objective 1, Blue 0 to Red 0, since it is secured"
    play_until(table, 2, 1, "movement")
    table.move(t1=(30, 25))
    play_until(table, 3, 1, "movement")
    table.move(t1=(30, 30))
    assert holder(table).startswith("Nobody")


@pytest.mark.parametrize("special", [(), ("Objective Secured",)])
def test_going_back_takes_back_the_securing_and_the_losing_of_an_objective(game, special):
    table = game("w11", (30, 22), special=special, phase="command")
    table.act("place_objective", None, at(30, 23).centre)
    if not special:
        table.act("secure", BLUE)

    def secured():
        return secured_by(table.state.markers[0], table.state.board(None))

    table.move(t2=(30, 17))
    play_until(table, 2, 1, "movement")
    table.move(t1=(30, 25))
    play_until(table, 3, 0, "command")
    assert secured() is None
    table.do(JumpTo(round=2, side=1, phase="command"))
    assert secured() == 0
    table.do(JumpTo(round=1, side=1, phase="fight"))
    assert secured() is None
    table.do(Undo())
    assert secured() == 0


def test_only_what_is_held_can_be_secured(game):
    table = game("w11", (30, 26))
    table.act("place_objective", None, at(30, 28).centre)
    assert table.act("secure", BLUE, False).verdict == "illegal"
    assert holder(table).startswith("Nobody")


def test_a_primary_is_taken_back_when_its_round_turns_out_to_have_been_the_first():
    table = playing()
    stand_on(table, 0, *table.state.board(None).marked("objective")[:2])
    stand_on(table, 1, table.state.board(None).marked("objective")[-1])
    table.do(JumpTo(round=1, side=1, phase="movement"))
    table.do(JumpTo(round=2, side=0, phase="command"))
    table.do(NextPhase())
    assert any(each.points and each.turn.phase == "command" for each in table.state.scored.values())
    table.do(JumpTo(round=1, side=0, phase="movement", first=1))
    assert (table.turn[:2], table.state.turn.first) == ((1, 0), 1)
    assert all(each.turn.phase != "command" for each in table.state.scored.values())
