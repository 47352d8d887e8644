"""Riders in ranks, airships and giants, as a phone at the side of a virtual table sees them."""

from dataclasses import replace

import pytest

from tests.support.hard_tables import in_ranks
from tests.support.tables import compare


def scanned(seed, sizes_given=True):
    """With only the empty mat. Gives what is missed in plain view, phantoms and pieces."""
    crowd = in_ranks(seed)
    sizes = tuple(dict.fromkeys(each.base for each in crowd.truth)) if sizes_given else ()
    scanner = replace(crowd.setup, bases=sizes).scanners()[0]
    _, missed, phantoms = compare(crowd.truth, scanner.scan(scanner.look(crowd.photo)).models)
    return [each for each in missed if each in crowd.in_view], phantoms, scanner.pieces


@pytest.fixture(scope="module")
def close_order():
    """The network reads only the ends of five riders here, and only the shins of the giant show on its base."""
    return scanned(408)


def test_riders_in_ranks_are_found_from_their_ends(close_order):
    missed, _, _ = close_order
    assert [each for each in missed if each.base.length == 60] == []


def test_a_rider_who_is_seen_broadside_is_on_no_round_base_of_that_length():
    assert scanned(434, sizes_given=False)[:2] == ([], [])


def test_a_giant_is_no_piece_of_terrain_on_an_objective_mat(close_order):
    missed, _, pieces = close_order
    assert ([each for each in missed if each.base.length == 130], pieces) == ([], [])


def test_an_airships_hull_is_no_second_model():
    assert scanned(403)[1] == []
