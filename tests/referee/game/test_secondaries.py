from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.follow.account import TOLD
from referee.game import tallies
from referee.game.commands import (
    EndTurn,
    HoldSecondary,
    JumpTo,
    MarkCasualties,
    PlaceByHand,
    ScoreSecondary,
    Sight,
    StrikeScore,
    TakeAction,
    Undo,
    secondaries,
)
from referee.rules.data_set import dataset
from referee.rules.systems.w10_w11.positions import objectives_by_role
from referee.rules.systems.w10_w11.secondary_checks import CHECKS
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches
from tests.support.games import Table, at, block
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
        ("outflank", [(5, 30)], [], 3),
        ("outflank", [(5, 30), (55, 10)], [], 5),
        ("outflank", [(5, 30), (30, 3)], [], 3),
        ("outflank", [(5, 22), (55, 10)], [], 0),
        ("outflank", [(8, 30)], [], 0),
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


def test_actions_and_guards_are_offered_where_units_stand_ready():
    assert [offered(tournament(on("expansion")[:n] + on("your-home")), "cleanse") for n in range(3)] == [0, 2, 5]
    table = tournament(on("your-home", "expansion")[:2], [FAR_CORNER])
    table.do(EndTurn(side=0))
    assert offered(table, "burden-of-trust") == 4
    for y, points in ((30, 5), (12, 0)):
        table = tournament([(30, y), (10, 30)])
        table.do(Sight(terrain=(block("ruin", 28, y - 2, 32, y + 2),)))
        assert offered(table, "plunder") == points


@pytest.mark.parametrize(("y", "points"), [(5, 0), (18, 3), (30, 5)])
def test_a_beacon_is_the_unit_that_was_picked(y, points):
    table = tournament([(5, y), (50, 30)], [FAR_CORNER])
    table.do(HoldSecondary(side=0, card="beacon"))
    table.do(EndTurn(side=0))
    assert offered(table, "beacon") == 0
    table.do(HoldSecondary(side=0, card="beacon", choice=1))
    assert offered(table, "beacon") == points
    with pytest.raises(BadInputError, match="cannot be picked"):
        table.do(HoldSecondary(side=0, card="beacon", choice=3))


def test_a_tempting_target_is_the_objective_that_was_picked_until_the_card_is_discarded():
    table, card = tournament(on("expansion")[:1]), "a-tempting-target"
    held, other = objectives_by_role(table.state.board(None), 0)["expansion"]
    for number, points in ((other, 0), (held, 5)):
        table.do(HoldSecondary(side=0, card=card, choice=number + 1))
        assert offered(table, card) == points
    table.do(HoldSecondary(side=0, card=card, held=False))
    table.do(HoldSecondary(side=0, card=card))
    assert offered(table, card) == 0


def with_targets():
    """Red's tracks: 2 is a hero on an objective, 3 a tank, and 4 to 16 a horde."""
    table = tournament([(5, 5)])
    table.unit("Hero", 1, on("expansion")[0], rules=("Character", "Wounds (5)"))
    table.unit("Tank", 1, (30, 42), rules=("Wounds (10)",))
    table.unit("Horde", 1, *((40 + 1.2 * (n % 7), 41 + 1.2 * (n // 7)) for n in range(13)))
    table.do(JumpTo(round=2, side=0, phase="shooting"))
    return table


@pytest.mark.parametrize(
    ("dead", "points"),
    [
        ([2], {"assassination": 5, "assassination-fixed": 4, "no-prisoners": 2, "overwhelming-force": 3}),
        ([3], {"bring-it-down": 5, "bring-it-down-fixed": 4, "no-prisoners": 2}),
        (range(4, 17), {"a-grievous-blow": 5, "a-grievous-blow-fixed": 4, "no-prisoners": 2}),
        (range(4, 16), {}),
        ([1], {}),
    ],
)
def test_kills(dead, points):
    table = with_targets()
    table.lift(*dead)
    cards = [card.id for card in secondaries.deck_of(table.state).cards.values() if card.counts_kills]
    assert {card: offered(table, card) for card in cards if offered(table, card)} == points


def test_a_kill_counts_in_its_own_turn_only_and_not_once_the_model_is_found():
    table = with_targets()
    table.do(HoldSecondary(side=0, card="no-prisoners"))
    table.do(MarkCasualties(models=(table.model(2).id,)))
    table.lift(3)
    table.do(EndTurn(side=0))
    assert offered(table, "no-prisoners") == 4
    table.do(PlaceByHand(at=at(30, 42).centre, model=table.model(3).id))
    assert offered(table, "no-prisoners") == 2
    table.do(EndTurn(side=1))
    assert offered(table, "no-prisoners") == 0


def test_every_card_is_checked_award_by_award():
    table = tournament([(5, 5)], [FAR_CORNER])
    board = table.state.board(None)
    tally = tallies.tally(table.state, board, table.state.turn, 0, [None] * len(board.marked("objective")))
    cards = [card for card in dataset().mission_cards if card["card_type"] == "secondary"]
    assert [len(CHECKS[card["id"]].counts(tally, None)) for card in cards] == [len(card["awards"]) for card in cards]


def scored_as_blues_turn_ended():
    table = tournament([(33, 22)], [FAR_CORNER])
    table.do(HoldSecondary(side=0, card="centre-ground"))
    table.do(EndTurn(side=0))
    table.do(ScoreSecondary(side=0, card="centre-ground", points=5))
    return table


def standing(table):
    return secondaries.total(table.state, 0), [card.id for card in secondaries.hand(table.state, 0)]


def test_going_back_a_turn_takes_a_secondary_back_into_the_hand_and_undo_scores_it_again():
    table = scored_as_blues_turn_ended()
    table.do(JumpTo(round=2, side=0, phase="movement"))
    assert standing(table) == (0, ["centre-ground"])
    assert not any("Centre Ground" in call.text for call in table.state.calls)
    assert offered(table, "centre-ground") == 5
    table.do(Undo())
    assert standing(table) == (5, [])


def test_a_secondary_outlasts_a_correction_of_the_phase_and_an_undone_end_of_the_turn():
    table = tournament([(33, 22)], [FAR_CORNER])
    table.do(JumpTo(round=2, side=0, phase="fight"))
    table.do(ScoreSecondary(side=0, card="centre-ground", points=5))
    for tap in (JumpTo(round=2, side=0, phase="shooting"), EndTurn(side=0), Undo(), Undo()):
        table.do(tap)
        assert standing(table) == (5, [])


def test_a_secondary_is_taken_back_by_a_tap():
    table = scored_as_blues_turn_ended()
    table.do(StrikeScore(score=max(table.state.scored)))
    assert (standing(table), offered(table, "centre-ground")) == ((0, ["centre-ground"]), 5)


@pytest.mark.parametrize(("is_tapped_first", "total"), [(True, 5), (False, 0)])
def test_a_turn_that_turns_out_not_to_have_ended_keeps_only_what_was_scored_during_it(is_tapped_first, total):
    table, score = tournament([(33, 16)], [(30, 36)]), ScoreSecondary(side=0, card="centre-ground", points=5)
    table.do(HoldSecondary(side=0, card="centre-ground"))
    table.move(t1=(32, 21))
    if is_tapped_first:
        table.do(score)
    table.move(t2=(30, 31))
    if not is_tapped_first:
        table.do(score)
    assert (table.turn[:2], standing(table)[0]) == ((2, 1), 5)
    table.move(t2=(30, 36))
    assert (table.turn[:2], standing(table)[0]) == ((2, 0), total)


def test_secondaries_and_their_offers_move_with_who_went_first():
    table = tournament([(33, 22)], [(5, 40)], round=1)
    table.do(EndTurn(side=0))
    for card in ("outflank", "display-of-might"):
        table.do(HoldSecondary(side=0, card=card))
    table.do(ScoreSecondary(side=1, card="cleanse", points=5))
    table.do(EndTurn(side=1))
    table.do(JumpTo(round=2, side=0, phase="command", first=1))
    assert [secondaries.total(table.state, 1, round) for round in (1, 2)] == [0, 5]
    assert [each.text for each in table.state.scored.values() if each.card] == ["Red scores 5 for Cleanse in round 2"]
    assert offered(table, "display-of-might") == 5


def test_the_secondaries_in_a_game_of_format_4_count_towards_the_caps():
    table = tournament([(5, 5)], [FAR_CORNER])
    table.state = table.state.but(facts={**table.state.facts, "secondary points of side 0 in round 2": 13})
    table.do(ScoreSecondary(side=0, card="cleanse", points=5))
    assert secondaries.total(table.state, 0) == 15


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


CARDS = st.sampled_from(["centre-ground", "no-prisoners", "engage-on-all-fronts-fixed", "beacon"])
SIDE = st.sampled_from([0, 1])
TAPS = st.one_of(
    st.builds(EndTurn, side=SIDE),
    st.builds(JumpTo, round=st.integers(1, 3), side=SIDE, phase=st.sampled_from(["command", "fight", "over"])),
    st.builds(JumpTo, round=st.integers(1, 2), side=SIDE, phase=st.just("movement"), first=SIDE),
    st.builds(HoldSecondary, side=SIDE, card=CARDS, held=st.booleans()),
    st.builds(ScoreSecondary, side=SIDE, card=CARDS, points=st.just(5)),
    st.builds(TakeAction, action=st.just("secure"), unit=st.just(1)),
)


@settings(max_examples=15)
@given(st.lists(TAPS, min_size=4, max_size=10))
def test_undo_puts_the_score_the_hands_and_the_secured_objectives_back_after_any_taps(taps):
    def mission(state):
        return state.turn, state.score, {fact: value for fact, value in state.facts.items() if fact != TOLD}

    table, earlier = tournament([(33, 22)], [FAR_CORNER], round=1), []
    for tap in taps:
        before = table.state
        with suppress(BadInputError):
            table.do(tap)
        if len(table.state.past) > len(before.past):
            earlier.append(mission(before))
    for expected in reversed(earlier):
        table.do(Undo())
        assert mission(table.state) == expected
