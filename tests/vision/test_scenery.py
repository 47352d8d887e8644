"""Terrain that has no picture of its own, and objective mats that come with the models."""

import math
from dataclasses import replace

import numpy as np
import pytest

from hardware.virtual import clutter, creatures, scenery
from hardware.virtual.miniatures import miniature
from hardware.virtual.solids import Paint, drum, placed, standing
from tabletop.shapes import Base, Footprint
from tests.support.tables import compare, outline_error
from tests.support.yard import BLUE, HILL_AT, HOUSE_AT, HULL, MOSS, RED, STONE, Yard
from vision import scanner as scanning
from vision.terrain.pieces import OBJECTIVE_MAT
from vision.track.tracker import Tracker

ONLY_THE_EMPTY_MAT = {"terrain": (), "notes": (), "bases": ()}
WITH_OR_WITHOUT = pytest.mark.parametrize("given", [ONLY_THE_EMPTY_MAT, {"bases": ()}], ids=["no terrain", "terrain"])


def scanned(yard, given):
    scanner = replace(yard.setup, **given).scanners()[0]
    return scanner, scanner.scan(scanner.look(yard.table.photo())).models


def assert_only_the_models(yard, seen):
    """One on a piece of unknown height may be far out, if it says so."""
    assert len(seen) == len(yard.truth)
    for true in yard.truth:
        found = min(seen, key=lambda each: outline_error(true, each))
        assert outline_error(true, found) < found.error < 50


def test_pieces_are_no_models_and_those_on_them_are_found():
    yard = Yard()
    ruin = scenery.ruin(yard.rng, (170, 100), 50, STONE, MOSS)
    yard.table.add_scenery(ruin, (450, 130), 20)
    yard.table.add_scenery(scenery.structure(yard.rng, (150, 85), 40, STONE, STONE), (150, 130), 70)
    for x, y in [(440, 135), (480, 145), *(np.add(HILL_AT, (shift, 0)) for shift in (-36, 0, 36))]:
        yard.add(x, y)
    yard.add(450, 400, HULL, RED)
    scanner, seen = scanned(yard, ONLY_THE_EMPTY_MAT)
    assert_only_the_models(yard, seen)
    assert len(scanner.pieces) == 4


def test_domes_on_a_roof_are_no_models_but_a_lone_model_there_is():
    yard = Yard()
    yard.table.add_scenery(scenery.structure(yard.rng, (700, 160), 20, STONE, STONE), (450, 150), 0)
    for n in range(6):
        paint = STONE if n < 3 else Paint((0.7, 0.7, 0.7), (0.5, 0.5, 0.5), 5)
        dome = standing(drum((1, 0.6, 0.8)[n % 3]), (160 + 110 * n, 150, 20), (32, 32, 8 + 2 * n), paint)
        yard.table.add_thing([dome])
    yard.add(*HOUSE_AT)
    assert_only_the_models(yard, scanned(yard, ONLY_THE_EMPTY_MAT)[1])


@WITH_OR_WITHOUT
def test_objective_mats_are_no_bases_with_or_without_models_on_them(given):
    yard, places = Yard(), [(160, 140), (430, 140), (720, 140)]
    for seed, place in zip((1, 4, 9), places, strict=True):
        yard.table.add_thing(placed(clutter.objective_mat(np.random.default_rng(seed)), (*place, 0)))
    for place in [(385, 140), (470, 120), (440, 190), (765, 150)]:
        yard.table.put(yard.add(*place), place, 1)
    scanner, seen = scanned(yard, given)
    assert_only_the_models(yard, seen)
    assert all(each.z_error == 0 for each in seen)
    mats = [piece.outline.centroid.coords[0] for piece in scanner.pieces if piece.kind == OBJECTIVE_MAT]
    assert np.array(sorted(mats)) == pytest.approx(np.array(places), abs=3)


@pytest.mark.parametrize("given", [ONLY_THE_EMPTY_MAT, {}], ids=["no terrain", "terrain and sizes"])
def test_small_mats_are_found_and_so_is_a_model_on_a_marker(given):
    yard, places = Yard(), [(160, 140), (720, 140)]
    for seed, place in zip((6, 8), places, strict=True):
        yard.table.add_thing(placed(clutter.objective_mat(np.random.default_rng(seed)), (*place, 0)))
    for place in [(170, 152), (712, 130)]:
        yard.table.put(yard.add(*place), place, 1)
    scanner, seen = scanned(yard, given)
    assert compare(yard.truth, seen, within=2)[1:] == ([], [])
    assert [piece.kind for piece in scanner.pieces].count(OBJECTIVE_MAT) == 2


def test_a_mat_laid_in_a_game_is_never_a_model_and_is_forgotten_when_it_goes():
    yard = Yard()
    yard.tracker = Tracker(replace(yard.setup, bases=()).scanners())
    model = yard.add(300, 300)
    yard.watch()
    yard.table.add_thing(placed(clutter.objective_mat(np.random.default_rng(4)), (500, 140, 0)))
    for place in [(300, 300), (545, 150), (300, 200)]:
        yard.table.put(model, place)
        (track,) = (track for track in yard.watch().values() if not track.flat)
        assert math.dist(track.footprint.centre, place) < 2
        assert [piece.kind for piece in yard.sighting.pieces].count(OBJECTIVE_MAT) == 1
    yard.rearranged()
    yard.watch()
    assert OBJECTIVE_MAT not in [piece.kind for piece in yard.sighting.pieces]


def test_the_largest_models_are_no_scenery():
    yard = Yard()
    for base, sculpt, at in [
        (Base(160, 160), creatures.walker, (170, 150)),
        (Base(130, 130), creatures.crawler, (440, 400)),
        (Base(170, 105), creatures.walker, (650, 150)),
    ]:
        yard.table.add_figure(miniature(yard.rng, BLUE, base, sculpt), Footprint(base, *at, 20))
    assert compare(yard.truth, scanned(yard, ONLY_THE_EMPTY_MAT)[1], within=15)[1:] == ([], [])


@pytest.mark.parametrize("told", ["its size", "the terrain", "that the piece is none"])
def test_a_tank_as_large_as_a_building_is_a_model_once_anything_says_so(told):
    yard, base = Yard(), Base.parse("hull:200x100")
    yard.add(450, 130, base)
    given = {"its size": ONLY_THE_EMPTY_MAT | {"bases": (base,)}, "the terrain": {"bases": ()}}
    scanner = replace(yard.setup, **given.get(told, ONLY_THE_EMPTY_MAT)).scanners()[0]
    scanner.struck_out = [] if told in given else [(450, 130)]
    assert [each.base.hull for each in scanner.scan(scanner.look(yard.table.photo())).models] == [True]


def test_a_transport_with_its_passengers_set_on_top_is_still_a_model():
    yard = Yard()
    yard.add(450, 200, Base.parse("hull:130x80"), RED, angle=0)
    for place in [(410, 200), (490, 200)]:
        yard.table.put(yard.add(*place), place, 40)
    assert [each.base.hull for each in scanned(yard, {"bases": ()})[1]] == [True]


def test_a_tall_piece_at_the_edge_is_no_arm_and_an_arm_by_one_piece_does_not_hide_the_others():
    yard = Yard()
    yard.table.add_scenery(scenery.structure(yard.rng, (160, 200), 200, STONE, STONE), (500, 455), 0)
    yard.table.hold_hand((HOUSE_AT[0] + 90, HOUSE_AT[1]), -90)
    pieces = scanned(yard, ONLY_THE_EMPTY_MAT)[0].pieces
    assert sorted(piece.outline.centroid.x for piece in pieces) == pytest.approx([500, HILL_AT[0]], abs=20)


def test_a_model_upstairs_in_an_unnamed_ruin_is_placed_a_storey_up():
    yard, at = Yard(), (700, 130)
    ruin = scenery.storeyed_ruin(np.random.default_rng(2), (240, 150), 75, STONE, MOSS)
    yard.table.add_scenery(ruin, at, 0)
    top = max(ruin.storeys, key=lambda storey: storey.height)
    place = tuple(top.outline.mean(axis=0) + at)
    yard.table.put(yard.add(*place), place, top.height)
    (seen,), (true,) = scanned(yard, ONLY_THE_EMPTY_MAT)[1], yard.truth
    assert seen.z > 50
    assert abs(seen.z - true.z) <= seen.z_error
    assert outline_error(true, seen) < seen.error


def read_as(monkeypatch, places, **figures):
    find_bases = scanning.find_bases

    def found(*given):
        return [
            replace(each, **figures) if any(math.dist(each.footprint.centre, at) < 5 for at in places) else each
            for each in find_bases(*given)
        ]

    monkeypatch.setattr(scanning, "find_bases", found)


@pytest.mark.parametrize(
    ("figures", "given"),
    [({"confidence": 0.3}, ONLY_THE_EMPTY_MAT), ({"flatness": 0.85}, ONLY_THE_EMPTY_MAT), ({"confidence": 0.12}, {})],
    ids=["faint", "rather flat", "very faint, with a terrain photo"],
)
def test_a_doubtful_base_is_a_model_only_beside_one_that_is_like_it(monkeypatch, figures, given):
    yard, squadmate, stranger, alone = Yard(), (440, 200), (400, 245), (650, 120)
    first = yard.table.figures[yard.add(400, 200)]
    for place in [squadmate, alone]:
        yard.table.add_figure(first.solids, first.footprint.at(place))
    yard.add(*stranger, livery=replace(RED, basing=RED.armour))
    read_as(monkeypatch, [squadmate, stranger, alone], **figures)
    _, missed, phantoms = compare(yard.truth, scanned(yard, given)[1])
    assert ([each.centre for each in missed], phantoms) == ([alone, stranger], [])
