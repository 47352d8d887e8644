"""Points for objectives, and tokens that become objectives."""

import pytest

from referee.dashboard.view import view
from referee.game.commands import (
    AddScore,
    JumpTo,
    MarkObjectives,
    NextPhase,
    SetMission,
    Sight,
    StrikeScore,
    Undo,
)
from referee.rules.core.scoring import Award
from tabletop.errors import BadInputError
from tabletop.shapes import inches
from tabletop.tracks import Track
from tests.support.games import at

PRIMARY = Award("command", points=5, most=15, from_round=2)


@pytest.fixture
def mission(game):
    """Blue, which has the first turn, stands on objective 1, and Red on objective 2."""

    def start(*awards, rules="w10", round=1):
        table = game(rules, (10, 10), round=round)
        for x, y in ((10, 11), (30, 31)):
            table.act("place_objective", None, (inches(x), inches(y)))
        table.do(SetMission(awards=awards))
        return table

    return start


def into_round_two(table):
    """Each shuffles on its objective, and then Blue walks off it."""
    table.move(t2=(12, 10))
    table.move(t1=(32, 30))
    assert table.state.score == [0, 0]
    table.move(t2=(18, 10))


def test_a_side_scores_what_it_held_before_the_move_that_showed_its_turn_had_come(mission):
    table = mission(PRIMARY)
    into_round_two(table)
    assert (table.state.score, table.last.text) == ([5, 0], "Blue scores 5 in round 2, holding objective 1")
    table.move(t1=(30, 30))
    assert table.state.score == [5, 5]
    table.move(t2=(20, 14))
    assert (table.turn[0], table.state.score) == (3, [5, 5])


def test_models_in_the_hand_count_where_they_stood(mission):
    table = mission(PRIMARY)
    table.move(t2=(12, 10))
    table.move(t1=(32, 30))
    table.lift(2)
    table.put((17, 10))
    assert table.state.score == [5, 0]


def test_taking_back_the_move_takes_back_the_points_and_they_are_scored_only_once(mission):
    table = mission(PRIMARY)
    into_round_two(table)
    table.move(t2=(12, 10))
    assert (table.turn[0], table.state.score) == (1, [0, 0])
    table.move(t2=(17, 10))
    assert table.state.score == [5, 0]


def test_points_are_struck_off_and_that_is_undone(mission):
    table = mission(PRIMARY)
    into_round_two(table)
    table.do(AddScore(side=0, points=2))
    (latest,) = view(table.state)["score"]["latest"]
    table.do(StrikeScore(score=latest["id"]))
    assert table.state.score == [2, 0]
    assert not any("Blue scores" in call.text for call in table.state.calls)
    with pytest.raises(BadInputError, match="already"):
        table.do(StrikeScore(score=latest["id"]))
    table.do(Undo())
    assert table.state.score == [7, 0]
    assert sum("Blue scores" in call.text for call in table.state.calls) == 1
    table.do(AddScore(side=0, points=-9))
    table.do(AddScore(side=0, points=1))
    assert table.state.score == [1, 0]


def test_ending_the_phase_scores_and_undo_unscores(mission):
    table = mission(PRIMARY)
    table.do(JumpTo(round=2, side=0, phase="command"))
    table.do(NextPhase())
    assert table.state.score == [5, 0]
    table.do(Undo())
    assert table.state.score == [0, 0]
    table.do(NextPhase())
    table.do(JumpTo(round=1, side=0, phase="movement"))
    assert table.state.score == [0, 0]
    table.do(Undo())
    assert table.state.score == [5, 0]


@pytest.mark.parametrize(
    ("rules", "award", "jump", "score"),
    [
        ("li", Award("round", points=5), JumpTo(round=2, phase="orders"), [5, 5]),
        ("li", Award("round", "more", points=5), JumpTo(round=2, phase="orders"), [0, 0]),
        ("w7", Award("game", points=3), JumpTo(round=2, phase="movement"), [0, 0]),
        ("w7", Award("game", points=3), JumpTo(round=1, phase="over"), [3, 3]),
        ("w11", Award("fight", "one", points=4, most=3), JumpTo(round=1, side=1, phase="movement"), [3, 0]),
        ("w10", PRIMARY, JumpTo(round=4, phase="movement"), [0, 0]),
    ],
)
def test_each_moment(mission, rules, award, jump, score):
    table = mission(award, rules=rules)
    table.move(t2=(12, 10))
    table.do(jump)
    assert table.state.score == score


def test_an_objective_that_is_too_close_to_call_is_not_scored_and_the_players_are_told(mission):
    table = mission(Award("fight", points=5))
    table.move(t2=(10 + 3 + 0.5 + 20 / 25.4, 11))
    table.move(t1=(32, 30))
    assert table.state.score == [0, 0]
    assert table.last.amber and "not counted: objective 1" in table.last.text


def test_a_moment_that_the_game_lacks_is_refused(mission):
    with pytest.raises(BadInputError, match="such a moment"):
        mission(PRIMARY, rules="w7")


def test_tokens_become_objectives_in_one_tap_and_one_undo(game):
    table = game("w10", (10, 10))
    table.do(Sight(tracks=tuple(Track(50 + x, at(x, 20), flat=True) for x in (40, 20))))
    tokens = view(table.state)["tokens"]
    table.do(MarkObjectives(models=tokens))
    assert [marker.at for marker in table.state.markers] == [(inches(20), inches(20)), (inches(40), inches(20))]
    assert view(table.state)["tokens"] == []
    table.do(Undo())
    assert (table.state.markers, view(table.state)["tokens"]) == ((), tokens)
