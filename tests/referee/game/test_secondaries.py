import pytest

from referee.game.commands import EndTurn, HoldSecondary, JumpTo, ScoreSecondary, Undo, secondaries
from referee.rules.systems.w10_w11.primaries import objectives_by_role
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches
from tests.support.games import Table
from tests.support.missions import tournament

FAR_CORNER = (58, 42)


def offered(table, card, side=0):
    offer = secondaries.offer(table.state, side, secondaries.card_named(table.state, card))
    return offer.points if offer else 0


def on(*roles):
    board = tournament().state.board(None)
    areas = [board.marked("objective")[n].thing.shape for role in roles for n in objectives_by_role(board, 0)[role]]
    return [[*map(in_inches, area.representative_point().coords[0])] for area in areas]


@pytest.mark.parametrize(
    ("card", "blue", "red", "points"),
    [
        ("behind-enemy-lines", [(5, 42)], [], 3),
        ("behind-enemy-lines", [(5, 42), (50, 42)], [], 5),
        ("behind-enemy-lines", [(5, 22)], [], 0),
        ("centre-ground", [(33, 22)], [(30, 30)], 5),
        ("centre-ground", [(33, 22)], [(30, 27)], 3),
        ("centre-ground", [(33, 22)], [(27, 22)], 0),
        ("centre-ground", [(34, 22)], [], 0),
        ("engage-on-all-fronts", [(5, 5), (55, 5), (5, 40)], [], 3),
        ("engage-on-all-fronts", [(5, 5), (55, 5), (5, 40), (55, 40)], [], 5),
        ("engage-on-all-fronts", [(5, 5), (55, 5), (33, 25), (30, 40)], [], 0),
        ("engage-on-all-fronts-fixed", [(5, 5), (55, 5), (5, 40)], [], 2),
        ("display-of-might", [(5, 22)], [FAR_CORNER], 2),
        ("display-of-might", [(5, 22)], [(55, 22)], 0),
        ("assassination", [(5, 22)], [], 0),
    ],
)
def test_positions(card, blue, red, points):
    assert offered(tournament(blue, red), card) == points


def test_objectives():
    assert offered(tournament(on("expansion")[:1]), "forward-position") == 5
    assert offered(tournament(on("your-home")), "forward-position") == 0
    assert offered(tournament(on("expansion")), "secure-no-mans-land") == 5
    assert offered(tournament(on("expansion")[:1] + on("your-home")), "secure-no-mans-land") == 0
    for enemy, points in ((FAR_CORNER, 5), ((59, 1), 3)):
        table = tournament(on("your-home"), [enemy])
        assert offered(table, "defend-stronghold") == 0
        table.do(EndTurn(side=0))
        assert offered(table, "defend-stronghold") == points


def test_every_card_has_a_button_for_what_it_may_be_worth():
    points = {card.id: card.points for card in secondaries.deck_of(tournament().state).cards.values()}
    assert all(each and min(each) > 0 for each in points.values())
    assert [points[card] for card in ("no-prisoners", "defend-stronghold", "beacon")] == [(2, 4, 5), (3, 5), (3, 5)]


def test_an_offer_says_nothing_and_outlasts_its_turn_by_one_and_a_tap_scores_it_for_its_own_round():
    table = tournament([(5, 5)], [(33, 22)])
    table.do(EndTurn(side=0))
    said = len(table.state.calls)
    table.do(HoldSecondary(side=1, card="centre-ground"))
    assert (offered(table, "centre-ground", 1), len(table.state.calls)) == (5, said)
    table.do(EndTurn(side=1))
    table.lift(2)
    assert offered(table, "centre-ground", 1) == 5
    before = table.state.score[1]
    table.do(ScoreSecondary(side=1, card="centre-ground", points=5))
    assert table.last.text == "Red scores 5 for Centre Ground in round 2"
    assert (table.state.score[1], secondaries.hand(table.state, 1)) == (before + 5, [])
    table.do(Undo())
    assert (table.state.score[1], offered(table, "centre-ground", 1)) == (before, 5)
    table.do(EndTurn(side=0))
    assert offered(table, "centre-ground", 1) == 0


def test_a_turn_that_is_ended_by_the_enemys_move_is_judged_as_it_stood_before():
    table = tournament([(33, 16)], [(30, 32)])
    table.do(HoldSecondary(side=0, card="centre-ground"))
    table.move(t1=(32, 21))
    table.move(t2=(30, 27))
    assert (table.turn[:2], offered(table, "centre-ground")) == ((2, 1), 5)


def test_a_fixed_card_stays_in_hand_and_scores_once_a_turn():
    table, card = tournament([(5, 5), (55, 5), (5, 40)], [FAR_CORNER]), "engage-on-all-fronts-fixed"
    table.do(HoldSecondary(side=0, card=card))
    table.do(ScoreSecondary(side=0, card=card, points=2))
    table.do(EndTurn(side=0))
    assert not offered(table, card)
    with pytest.raises(BadInputError, match="has scored"):
        table.do(ScoreSecondary(side=0, card=card, points=2))
    table.do(EndTurn(side=1))
    assert [each.id for each in secondaries.hand(table.state, 0)] == [card]
    assert offered(table, card) == 2


def test_the_caps_for_a_round_and_a_game():
    table = tournament([(5, 5)], [FAR_CORNER], round=1)
    for round, total in enumerate((15, 30, 45, 45), 1):
        table.do(JumpTo(round=round, side=0, phase="fight"))
        for card in ("cleanse", "plunder", "outflank", "no-prisoners"):
            table.do(ScoreSecondary(side=0, card=card, points=4))
        assert secondaries.total(table.state, 0) == total
        assert "all that the cap on secondaries leaves" in table.last.text


def test_what_is_refused():
    with pytest.raises(BadInputError, match="tournament mission first"):
        Table(rules="w11").do(HoldSecondary(side=0, card="cleanse"))
    with pytest.raises(BadInputError, match="no such secondary"):
        tournament().do(ScoreSecondary(side=0, card="tea", points=5))


def test_the_last_turn_is_offered_once_the_game_is_over():
    table = tournament([(5, 5)], [(33, 22)], round=5)
    table.do(EndTurn(side=0))
    table.do(HoldSecondary(side=1, card="centre-ground"))
    table.do(EndTurn(side=1))
    assert (table.state.turn.phase, offered(table, "centre-ground", 1)) == ("over", 5)
    table.do(ScoreSecondary(side=1, card="centre-ground", points=5))
    assert table.last.text == "Red scores 5 for Centre Ground in round 5"
