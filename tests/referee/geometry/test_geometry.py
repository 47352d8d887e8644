import math
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.shapes import Base, in_inches, inches
from referee.geometry.gaps import gap, gap_to_edges
from referee.geometry.ground import within
from referee.geometry.paths import kindest_pairing, shortest_path
from tests.support.games import INCH, SIZE, at, block

OVAL, HULL = Base(inches(4), inches(2)), Base(inches(4), inches(2), hull=True)
places = st.tuples(st.floats(10, 20), st.floats(10, 20))
footprints = st.builds(lambda p, b, a: at(*p, b, a), places, st.sampled_from([INCH, OVAL, HULL]), st.floats(0, 180))


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (at(3, 4), 4),
        (at(0.6, 0), -0.4),
        (at(5, 0, OVAL), 2.5),
        (at(5, 0, OVAL, 90), 3.5),
        (at(5, 5, HULL), 4.5),
        (block("wood", 2, -1, 3, 1).polygon, 1.5),
        (block("wood", -2, -1, 3, 1).polygon, -1.5),
    ],
)
def test_gaps_are_edge_to_edge(other, expected):
    assert in_inches(gap(at(0, 0), other)) == pytest.approx(expected, abs=0.001)


def test_overlapping_hulls_have_a_negative_gap():
    assert in_inches(gap(at(0, 0, HULL), at(3.5, 0, HULL))) == pytest.approx(-0.5, abs=0.01)


@given(footprints)
def test_the_gap_to_the_edges_is_that_of_the_outline(footprint):
    assert gap_to_edges(footprint, SIZE) == pytest.approx(min(footprint.outline.bounds[:2]), abs=0.02)


@given(footprints, footprints)
def test_the_rim_of_the_ground_within_a_distance_is_at_that_distance(mover, other):
    for spot in within(mover, other, 30).exterior.coords[::40]:
        assert gap(mover.at(spot), other) == pytest.approx(30, abs=0.1)


def test_a_path_round_a_pillar_is_two_tangents_and_an_arc():
    path = shortest_path(at(10, 10), at(18, 10), [(at(14, 10), inches(1))], SIZE, inches(20))
    assert in_inches(path.length) == pytest.approx(2 * math.sqrt(12) + 2 * math.pi / 3, abs=0.005)


def test_a_path_stays_on_the_table():
    wall = block("impassable", 12, 0.5, 13, 6).polygon
    path = shortest_path(at(10, 1), at(15, 1), [(wall, 0)], SIZE, inches(20))
    assert max(y for _, y in path.points) == pytest.approx(inches(6.5), abs=0.1)
    assert shortest_path(at(10, 1), at(15, 1), [(wall, 0)], SIZE, inches(8)).blocked


@given(st.lists(st.tuples(places, places), min_size=1, max_size=5))
def test_the_pairing_breaks_the_bound_as_seldom_as_any_can(moves):
    starts, ends = ([at(*move[n]) for move in moves] for n in (0, 1))

    def length(start, end):
        return math.dist(starts[start].centre, ends[end].centre) + 20 * ((start + end) % 2)

    def over(pairing):
        return sum(length(start, end) > 130 for end, start in enumerate(pairing))

    assert over(kindest_pairing(starts, ends, length, [130])) == min(map(over, permutations(range(len(moves)))))
