import math
from itertools import permutations

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from referee.geometry.gaps import gap, gap_to_edges
from referee.geometry.ground import within
from referee.geometry.pairing import kindest_pairing
from referee.geometry.paths import Course, Going
from tabletop.shapes import Base, in_inches, inches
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


def cheapest(start, end, longest=20, **going):
    course = Course(INCH.width, [start.centre], [end.centre], Going(**going), SIZE)
    return course.closer_look(course.routes(inches(longest)).path(0, 0), inches(longest))


def test_a_path_round_a_pillar_is_two_tangents_and_an_arc():
    path = cheapest(at(10, 10), at(18, 10), walls=[(at(14, 10), inches(1))])
    assert in_inches(path.length) == pytest.approx(2 * math.sqrt(12) + 2 * math.pi / 3, abs=0.01)


def test_a_path_stays_on_the_table():
    wall = block("impassable", 12, 0.5, 13, 6).polygon
    path = cheapest(at(10, 1), at(15, 1), walls=[(wall, 0)])
    assert max(y for _, y in path.points) == pytest.approx(inches(6.5), abs=0.1)
    assert cheapest(at(10, 1), at(15, 1), 8, walls=[(wall, 0)]).blocked


@given(st.lists(places, min_size=1, max_size=6), st.floats(0, 20))
def test_a_way_over_rough_ground_costs_what_it_says_and_no_more_than_a_detour_through_any_point(craters, y):
    rough = [(at(*place, OVAL, 40 * n).outline, 0) for n, place in enumerate(craters)]
    ground = shapely.union_all([shape.buffer(INCH.width / 2, 32) for shape, _ in rough])

    def priced(*points):
        line = shapely.LineString(points)
        return line.length + (line & ground).length

    start, end = at(7, 12), at(23, 18)
    path = cheapest(start, end, 40, rough=rough, rate=2)
    assert path.cost <= priced(start.centre, at(15, 5 + y).centre, end.centre) + inches(0.1)
    line = shapely.LineString(path.points)
    assert path.cost >= line.length + (line & ground.buffer(-1)).length - inches(0.02)


@given(st.lists(st.tuples(places, places), min_size=1, max_size=5))
def test_the_pairing_keeps_within_the_bound_if_any_can(moves):
    lengths = np.array([[math.dist(start, end) for _, end in moves] for start, _ in moves])

    def is_within(pairing):
        return all(lengths[start, end] <= 5 for start, end in enumerate(pairing))

    assert is_within(kindest_pairing(lengths, [5])) == any(map(is_within, permutations(range(len(moves)))))
