"""Undo, pauses, pins, terrain and mustered armies."""

from dataclasses import replace

import pytest

from referee.dashboard.view import view
from referee.game import commands
from referee.game.commands import JumpTo, NextPhase, SetPause, Sight, Undo
from referee.game.commands.pauses import astray
from referee.game.queries import guidance
from referee.game.state import RECENT
from tabletop.errors import BadInputError
from tabletop.shapes import Base
from tabletop.tracks import Track
from tests.support.games import BLUE, INCH, Table, at, block, dice, strike


def test_undoing_a_free_move_leaves_the_model_where_it_is_seen_and_rules_on_it(game):
    table = game("w10", (10, 10))
    table.act("free_move", BLUE)
    table.move(t2=(10, 25))
    table.do(Undo())
    assert (table.broken, table.model(2).footprint.centre) == ({"W10-12"}, at(10, 25).centre)
    table.move(t2=(10, 10))
    assert table.broken == set()


def test_undo_goes_back_one_action_at_a_time(game):
    table = game("w10", (10, 10), (12, 10))
    before = table.state
    table.do(commands.MarkCasualties(models=(table.model(2).id,)))
    table.do(commands.PlaceByHand(at=(500, 500), base="60"))
    table.do(commands.AddScore(side=0, points=5))
    table.do(NextPhase())
    for _ in range(4):
        table.do(Undo())
    assert (table.state.models, table.state.phase, table.state.facts) == (before.models, "movement", {})
    assert table.last.text == "Undid the casualty"


def test_an_undone_waiver_is_a_fault_again(game):
    (table := game("w10", (10, 10))).move(t2=(10, 25))
    table.do(commands.Waive(matter=table.last.matter))
    table.do(Undo())
    assert [call["open"] for call in view(table.state)["rulings"]] == [False, False, True, False]


def test_dice_stand_unless_the_players_agree(game):
    (table := game("w10", (10, 10))).act("charge", BLUE, dice(1, 1))
    with pytest.raises(BadInputError, match="dice that have been rolled"):
        table.do(Undo())
    table.do(Undo(agreed=True))
    assert (table.state.sheet(BLUE).intent, len(table.state.rolls)) == (None, 1)


def test_a_picked_floor_outlasts_a_passing_hand_and_can_be_undone(game):
    table, floors = game("w10", (10, 10)), (at(10, 10, error=1), replace(at(10.1, 10, error=1), z=75))
    unsure = Track(2, at(10, 10, error=9), floors=floors)
    table.do(Sight(tracks=(unsure,)))
    table.do(commands.PickFloor(model=table.model(2).id, z=75))
    table.do(Sight(tracks=(replace(unsure, hidden=True),)))
    assert table.model(2).footprint == floors[1]
    table.do(Undo())
    assert table.model(2).footprint.z == 0


def test_a_pinned_model_counts_as_there_until_it_next_moves(game):
    table = game("w10", (10, 10))
    table.move(t2=(10, 17))
    table.do(commands.CountAsHere(model=table.model(2).id, at=at(10, 15).centre))
    table.move(t2=(10.1, 17))
    assert (table.broken, table.last.text) == (set(), 'Moved 5" of 6" allowed')
    table.do(JumpTo(round=3, phase="movement"))
    table.move(t2=(10, 20))
    assert (table.model(2).pinned, table.last.text) == (None, 'Moved 5" of 6" allowed')


def test_what_is_shifted_during_a_pause_is_no_move(game):
    table = game("w10", (10, 10))
    table.move(t2=(10, 14))
    table.do(SetPause(paused="by_players"))
    table.move(t2=(20, 14), t1=(40, 40))
    assert guidance.awaited(table.state).startswith("Paused. Put 2 back")
    with pytest.raises(BadInputError, match="paused"):
        table.do(NextPhase())
    table.do(SetPause(paused=""))
    table.move(t2=(20, 15))
    assert (table.broken, table.last.text) == (set(), 'Moved 5" of 6" allowed')


def test_a_resumed_game_goes_on_by_itself_once_the_models_are_put_back(game):
    table = game("w10", (10, 10), (12, 10))
    table.do(SetPause(paused="resumed"))
    table.lift(1, 2, 3)
    table.put((12.1, 10), (10, 10.2))
    assert (table.state.paused, len(astray(table.state))) == ("resumed", 1)
    table.put((30, 30))
    assert (table.state.paused, table.state.calls, len(table.state.models_of(BLUE))) == ("", (), 2)


def test_terrain_is_described_drawn_again_and_deleted(game):
    table = game("w10", (10, 10), terrain=[block("terrain", 8, 12, 12, 14)])
    table.do(commands.DescribePiece(piece=1, kind=" Ruin", height='1"', floors=("3in",)))
    assert [(p.kind, p.height, p.floors) for p in table.state.landscape] == [("ruin", 25.4, pytest.approx((76.2,)))]
    table.do(commands.DescribePiece(piece=1, kind="impassable", outline=block("", 0, 12, 28, 14).outline))
    table.move(t2=(10, 15.5))
    assert (len(table.state.landscape), table.broken) == (1, {"GEN-2"})
    table.do(commands.DeletePiece(piece=1))
    assert (table.state.landscape, table.broken) == ((), set())
    with pytest.raises(BadInputError, match="crosses itself"):
        table.do(commands.DescribePiece(kind="wood", outline=((0, 0), (50, 50), (50, 0), (0, 50))))


@pytest.fixture
def mustered():
    table = Table(rules="w10")
    table.put()
    for side, listed in enumerate([{"Squad": 3, "Captain": 1}, {"Boyz": 3}]):
        units = [{"name": name, "models": count, "base": "25.4", "move_inches": 6} for name, count in listed.items()]
        table.do(commands.Muster(side=side, units=units))
    return table


def sizes(table):
    return [len(table.state.models_of(unit)) for unit in (1, 2, 3, None)]


def test_units_are_learnt_as_they_are_put_down_and_never_guessed(mustered):
    mustered.put((10, 5), (12, 5))
    assert sizes(mustered) == [0, 0, 0, 2], "either army could be meant"
    mustered.do(commands.Assign(models=[model.id for model in mustered.state.models_of(None)], unit=1))
    mustered.put((14, 5))
    mustered.put((10, 40), (12, 40), (14, 40))
    mustered.put((30, 5))
    assert sizes(mustered) == [3, 1, 3, 0]


def test_a_deployment_zone_says_whose_they_are_and_the_rest_start_in_reserve(mustered):
    mustered.act("set_zones", None, "long_edges", 12)
    mustered.put((10, 40), (12, 40), (14, 40))
    mustered.do(NextPhase())
    assert [(squad.in_reserve, squad.status) for squad in mustered.state.squads] == [
        (True, ()),
        (True, ()),
        (False, ()),
    ]


def test_a_game_begins_by_itself_with_a_model_under_a_floor_which_later_rejoins_its_unit(mustered):
    mustered.act("set_zones", None, "long_edges", 12)
    first, second = mustered.put((10, 5), (12, 5))
    mustered.do(commands.Assign(models=[mustered.model(first).id, mustered.model(second).id], unit=1))
    mustered.put((10, 40), (12, 40), (14, 40))
    assert guidance.awaited(mustered.state) == "Put down Blue's Captain, or start round 1."
    mustered.do(commands.Assign(models=[mustered.model(*mustered.put((30, 5))).id], unit=2))
    assert guidance.awaited(mustered.state).startswith("Move a unit forward")
    mustered.move(**{f"t{first}": (10, 10), f"t{second}": (12, 10)})
    assert (mustered.turn, mustered.did(1)) == ((1, 0, "movement"), ["normal"])
    mustered.put((14, 10))
    assert (sizes(mustered), mustered.state.losses, mustered.state.faults) == ([3, 1, 3, 0], (0, 0), [])


def test_floors_that_were_meant_as_inches_are_refused(game):
    table = game("w10", (10, 10), terrain=(block("ruin", 20, 20, 26, 26),))
    with pytest.raises(BadInputError, match='write 3"'):
        table.do(commands.DescribePiece(piece=1, kind="ruin", height=3, floors=["3", "6"]))
    table.do(commands.DescribePiece(piece=1, kind="ruin", height=3, floors=['3"', '6"']))
    assert table.state.landscape[0].floors == pytest.approx((76.2, 152.4))
    table.do(commands.DescribePiece(piece=1, kind="ruin", height=150, floors=["75"]))
    assert table.state.landscape[0].floors == (75,)


def test_the_camera_corrects_a_listed_base(mustered):
    (track,) = mustered.put((30, 5, Base(40, 40)))
    mustered.do(commands.Assign(models=(mustered.model(track).id,), unit=2))
    assert (mustered.state.squads[1].waiting, mustered.state.squads[1].models[0].base) == ((), Base(40, 40))


@pytest.mark.parametrize(
    ("side", "words"),
    [(0, "3 inches away from you and 4 inches to your right."), (1, "3 inches towards you and 4 inches to your left.")],
)
def test_spoken_directions_are_from_where_the_player_stands(game, side, words):
    table = game("li", (5, 5))
    unit = table.unit("Drop", side, reserve=(INCH,), rules=("Deep Strike",))
    strike(table, (15, 15), dice(5, arrow=36.87), unit=unit)
    assert guidance.spoken_way(table.state) == words


def test_a_state_keeps_recent_and_standing_calls_only(game):
    table = game("w10", (10, 10))
    table.move(t2=(10, 25))
    for step in range(RECENT + 20):
        table.do(commands.SwitchRule(rule="W10-3", on=bool(step % 2)))
    assert (len(table.state.calls), table.state.calls[0].is_fault) == (RECENT + 1, True)


def test_a_unit_that_was_learnt_wrongly_is_still_to_be_put_down(mustered):
    (track,) = mustered.put((30, 5))
    for unit in (2, 1):
        mustered.do(commands.Assign(models=(mustered.model(track).id,), unit=unit))
    assert [(len(squad.models), len(squad.waiting)) for squad in mustered.state.squads[:2]] == [(1, 2), (0, 1)]
    assert mustered.state.sheet(1).to_deploy and mustered.state.sheet(2).to_deploy


@pytest.mark.parametrize(("places", "phase"), [([(10, 5), (12, 5)], "deployment"), ([(10, 5), (12, 40)], "movement")])
def test_only_two_armies_at_the_first_look_skip_setting_up(places, phase):
    table = Table(rules="w10")
    table.do(Sight(tracks=tuple(Track(number, at(*place)) for number, place in enumerate(places, 1))))
    assert table.state.turn.phase == phase
