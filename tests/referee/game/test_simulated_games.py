"""Whole games between simulated players, with leaders, transports, scatter, sloppy hands and some cheating."""

import pytest

from tests.simulation.armies import BOOKS
from tests.simulation.players import Players


def played(players, rounds):
    tally = players.play(rounds)
    assert (tally.false, tally.missed, tally.wrong_counts, tally.questions) == ([], [], [], 0)
    assert players.table.state.turn.round == rounds
    return tally


@pytest.mark.parametrize("rules", BOOKS)
def test_a_skirmish_is_followed_with_no_taps_but_scatter_rolls(rules):
    tally = played(Players(rules, seed=0), rounds=4)
    assert tally.faults > 0
    assert {"moves", "charges", "loses models"} <= tally.seen


@pytest.mark.parametrize(("rules", "rounds"), [("li", 2), ("w10", 1), ("w11", 1)])
def test_full_armies(rules, rounds):
    players = Players(rules, seed=0, large=True)
    assert played(players, rounds).faults > 0
    assert len(players.table.state.models) >= 150
