"""What squadmates and movement trays say of a base's size."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from tabletop.shapes import Base, Footprint
from vision.detect.squads import by_squadmates
from vision.overhead import cells_in
from vision.track.trays import Trays

SMALL, LARGE = Base(25, 25), Base(32, 32)


def chosen(odds_of_large):
    costs = [{SMALL: odds, LARGE: 0} for odds in odds_of_large]
    said = by_squadmates(1 - np.eye(len(costs)), costs)
    return [min(own, key=lambda base: own[base] + lent[base]) for own, lent in zip(costs, said, strict=True)]


def test_a_vague_base_takes_its_squads_size_and_a_clear_leader_keeps_its_own():
    assert chosen([-6, -6, -6, -6, 1.5]) == [SMALL] * 5
    assert chosen([-6, -6, -6, -6, 8]) == [SMALL] * 4 + [LARGE]


def test_the_larger_of_two_mingled_units_does_not_overrule_the_smaller():
    assert chosen([-6] * 7 + [2.5] * 4) == [SMALL] * 7 + [LARGE] * 4


@pytest.mark.parametrize(
    ("own_cover_mm", "neighbours_cover_mm", "explained"),
    [(33, 34, True), (33, 25, False), (50, 34, False)],
    ids=["among trays", "among bare bases", "in a wider tray than was read"],
)
def test_a_size_too_large_is_put_down_to_a_tray_only_among_trays(own_cover_mm, neighbours_cover_mm, explained):
    base, neighbour = Footprint(SMALL, 100, 100), Footprint(SMALL, 160, 100)
    discs = [shapely.Point(100, 100).buffer(own_cover_mm / 2), shapely.Point(160, 100).buffer(neighbours_cover_mm / 2)]
    found = SimpleNamespace(footprint=neighbour, weighing=SimpleNamespace(seen=neighbour))
    trays = Trays([found], cells_in(shapely.MultiPolygon(discs), (80, 80)))
    assert trays.explain(base, math.log(33 / 25)) == explained
