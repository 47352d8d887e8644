"""Whole games between simulated players, with leaders, transports, scatter, sloppy hands and some cheating."""

import pytest

from tests.simulation.armies import BOOKS
from tests.simulation.players import Players


def played(players, rounds):
    """Every fault counts. `python -m tests.benchmarks.no_taps` gives the rates over many games."""
    tally = players.play(rounds)
    assert (tally.false, tally.wrong_counts, tally.questions) == ([], [], 0)
    assert players.table.state.turn.round == rounds
    return tally


def test_skirmishes_are_followed_with_no_taps_but_scatter_rolls():
    tallies = [played(Players(rules, seed=0), rounds=4) for rules in BOOKS]
    assert all({"moves", "charges", "loses models"} <= tally.seen for tally in tallies)
    assert 8 * sum(len(tally.missed) for tally in tallies) <= sum(tally.faults for tally in tallies)


@pytest.mark.parametrize(("rules", "rounds"), [("li", 2), ("w10", 1), ("w11", 1)])
def test_full_armies(rules, rounds):
    players = Players(rules, seed=0, large=True)
    tally = played(players, rounds)
    assert 4 * len(tally.missed) <= tally.faults != 0
    assert len(players.table.state.models) >= 150


def test_with_their_own_dice_in_view_they_need_no_taps_at_all():
    players = Players("w7", seed=0, throws=True)
    tally = played(players, rounds=3)
    assert 4 * len(tally.missed) <= tally.faults != 0
    assert tally.taps == 0 and "scatters" in tally.seen and any(players.dice.short)


@pytest.mark.parametrize(("rules", "seed"), [("li", 0), ("li", 3), ("w10", 1), ("w10", 2)])
def test_armies_with_abilities_under_a_camera_that_misses(rules, seed):
    players = Players(rules, seed, missing=0.05, abilities="listed")
    tally = players.play(3)
    assert players.camera.missed > 0.02 * players.camera.bases
    assert (players.table.state.turn.round, len(tally.false) <= 1) == (3, True)
    assert 2 * len(tally.missed) < tally.faults


@pytest.mark.parametrize("rules", ["li", "w10"])
def test_a_camera_that_errs_as_vision_does(rules):
    players = Players(rules, seed=0, missing=0.05, abilities="listed", live=True)
    tally = players.play(3)
    assert players.camera.missed > 0.01 * players.camera.bases
    assert (players.table.state.turn.round, tally.false) == (3, [])


@pytest.mark.parametrize("rules", ["li", "w7", "w10"])
def test_clumsy_players(rules):
    players = Players(rules, seed=0, fumbling=0.3)
    tally = players.play(3)
    assert {"the table is jogged", "is put back by eye"} & tally.seen
    assert (players.table.state.turn.round, tally.false) == (3, [])


@pytest.mark.parametrize("rules", ["w7", "w10"])
def test_most_taps_of_players_who_list_no_abilities_name_one(rules):
    players = Players(rules, seed=0, abilities="unlisted", answering=True)
    tally = players.play(3)
    assert 2 * tally.abilities_named > len(tally.answers)
    assert (players.table.state.turn.round, players.table.state.faults) == (3, [])
