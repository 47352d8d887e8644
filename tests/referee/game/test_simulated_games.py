"""Whole games between simulated players, with leaders, transports, scatter, sloppy hands and some cheating."""

import pytest

from tests.simulation.armies import BOOKS
from tests.simulation.players import Players


def played(players, rounds):
    tally = players.play(rounds)
    assert (tally.false, tally.wrong_counts, tally.questions) == ([], [], 0)
    # These two can look just like a consolidation, or like a fall back that is taken back. No other fault can hide.
    assert [told for told in tally.missed if "piles in away" not in told and "charges when" not in told] == []
    assert 4 * len(tally.missed) <= tally.faults != 0
    assert players.table.state.turn.round == rounds
    return tally


@pytest.mark.parametrize("rules", BOOKS)
def test_a_skirmish_is_followed_with_no_taps_but_scatter_rolls(rules):
    tally = played(Players(rules, seed=0), rounds=4)
    assert {"moves", "charges", "loses models"} <= tally.seen


@pytest.mark.parametrize(("rules", "rounds"), [("li", 2), ("w10", 1), ("w11", 1)])
def test_full_armies(rules, rounds):
    players = Players(rules, seed=0, large=True)
    played(players, rounds)
    assert len(players.table.state.models) >= 150


def test_with_their_own_dice_in_view_they_need_no_taps_at_all():
    players = Players("w7", seed=0, throws=True)
    tally = played(players, rounds=3)
    assert tally.taps == 0 and "scatters" in tally.seen and any(players.dice.short)
