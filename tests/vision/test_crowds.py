"""Ruins, tokens, objective mats, and bases that nobody has named."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from calibration.rig import Rig
from hardware.virtual import clutter, creatures, scenery
from hardware.virtual.miniatures import miniature
from hardware.virtual.solids import Paint, placed
from tabletop.shapes import Base, Footprint
from tests.support.crowds import any_crowd
from tests.support.tables import compare, outline_error
from tests.support.yard import BLUE, HOUSE_AT, HULL, OVAL, RED, ROUND, SMALL, STONE, Yard
from vision.terrain.notes import PieceNote
from vision.terrain.pieces import OBJECTIVE_MAT
from vision.track.tracker import Tracker

RUIN_AT, STOREY_MM = (720, 130), 76


def scanned(yard, **changes):
    scanner = replace(yard.setup, **changes).scanners()[0]
    return scanner, scanner.scan(scanner.look(yard.table.photo()))


def with_a_ruin(plate, floors=(STOREY_MM,)):
    """Two models upstairs and two on the plate. Also the middle of the upper floor."""
    yard = Yard()
    ruin = scenery.storeyed_ruin(np.random.default_rng(0), (260, 150), STOREY_MM, STONE, plate)
    yard.table.add_scenery(ruin, RUIN_AT, 0)
    note = PieceNote(kind="ruin", at=RUIN_AT, height=3, floors=floors)
    yard.setup = replace(yard.setup, terrain=(yard.table.photo(),), notes=(*yard.setup.notes, note))
    x, y = ruin.storeys[0].outline.mean(axis=0) + RUIN_AT
    for place in [(x - 20, y), (x + 20, y + 5)]:
        yard.table.put(yard.add(*place), place, STOREY_MM)
    for place in [(825, 110), (825, 160)]:
        yard.add(*place, livery=RED)
    return yard, (x, y)


PLATES = pytest.mark.parametrize(
    "plate", [Paint((0.2, 0.25, 0.5), (0.15, 0.2, 0.4)), STONE], ids=["two paints", "one paint"]
)


@PLATES
def test_each_model_in_a_ruin_is_put_on_its_own_floor(plate):
    yard, _ = with_a_ruin(plate)
    pairs, missed, phantoms = compare(yard.truth, scanned(yard)[1].footprints)
    assert (missed, phantoms) == ([], [])
    for true, seen in pairs:
        assert (seen.base, seen.z) == (true.base, true.z)
        assert outline_error(true, seen) < seen.error
        assert plate is STONE or (seen.z_error == 0 and seen.error < 3)


@PLATES
def test_in_a_ruin_whose_floors_were_not_given_only_those_upstairs_are_in_doubt(plate):
    yard, _ = with_a_ruin(plate, floors=())
    found = scanned(yard)[1].footprints
    for true in yard.truth:
        seen = min(found, key=lambda each: math.dist(each.centre, true.centre))
        assert outline_error(true, seen) < seen.error
        assert (seen.z_error > 0) == (true.z == STOREY_MM)


@PLATES
def test_the_ground_under_a_floor_and_behind_a_house_is_known_to_be_hidden(plate):
    yard, upstairs = with_a_ruin(plate)
    hidden = yard.setup.scanners()[0].hidden_ground()
    behind_house = (HOUSE_AT[0] - 72, HOUSE_AT[1] + 30)
    places = [upstairs, behind_house, (825, 110), (450, 280)]
    assert [hidden.contains(shapely.Point(place)) for place in places] == [True, True, False, False]


def test_the_stated_error_holds_where_a_plain_cloth_has_a_faint_edge():
    crowd = any_crowd(202, plain=True, size_px=(1920, 1080))
    scanner = crowd.setup.scanners()[0]
    pairs, _, _ = compare(crowd.in_view, scanner.scan(scanner.look(crowd.photo)).models)
    assert len(pairs) > 50
    assert [true for true, seen in pairs if outline_error(true, seen) > seen.error] == []


def test_a_base_half_behind_a_house_is_not_said_for_sure_to_be_on_its_roof():
    yard = Yard()
    for n in range(3):
        yard.add(HOUSE_AT[0] - 84, HOUSE_AT[1] - 36 + 36 * n)
    found = scanned(yard)[1].footprints
    assert found
    for seen in found:
        assert seen.z <= seen.z_error
        assert min(outline_error(true, seen) for true in yard.truth) < seen.error


def test_clear_tokens_are_flat_and_a_casualty_is_no_model():
    yard = Yard()
    yard.add(300, 100)
    for n in range(6):
        yard.table.add_thing(placed(clutter.disc(np.random.default_rng(n), 32), (300 + 80 * n, 200, 0)))
    yard.table.add_thing(placed(creatures.laid_down(miniature(yard.rng, RED, ROUND), 32), (650, 100, 0), 40))
    model, *tokens = sorted(yard.watch().values(), key=lambda track: track.footprint.y)
    assert (round(model.footprint.x, -1), model.flat) == (300, False)
    assert [round(token.footprint.y, -1) for token in tokens] == [200] * 6
    assert sum(token.flat for token in tokens) >= 2  # one that is in any doubt counts as a model


def test_an_objective_mat_does_not_put_its_models_height_in_doubt():
    yard = Yard()
    yard.table.add_thing(placed(clutter.objective_mat(np.random.default_rng(2)), (720, 140, 0)))
    yard.table.put(yard.add(770, 150), (770, 150), 1)
    scanner, scan = scanned(yard)
    (seen,) = scan.models
    assert math.dist(seen.centre, (770, 150)) < seen.error
    assert seen.z_error == 0
    assert {piece.kind for piece in scanner.pieces} <= {"hill", "structure", OBJECTIVE_MAT}


def test_a_winged_monster_and_a_knight_are_found_under_their_own_bulk():
    yard = Yard()
    for base, sculpt, at in [
        (Base(100, 100), creatures.monster, (350, 130)),
        (Base(170, 105), creatures.walker, (650, 170)),
    ]:
        yard.table.add_figure(miniature(yard.rng, BLUE, base, sculpt), Footprint(base, *at, 20))
    pairs, missed, phantoms = compare(
        yard.truth, scanned(yard, bases=(ROUND, Base(100, 100), Base(170, 105)))[1].models
    )
    assert (missed, phantoms) == ([], [])
    assert all(seen.base == true.base and outline_error(true, seen) < seen.error for true, seen in pairs)


def test_with_no_sizes_given_standard_bases_are_named_and_a_hull_is_measured_and_followed():
    yard = Yard()
    tank = yard.add(450, 400, HULL, RED)
    for x, base in [(300, SMALL), (450, ROUND), (650, OVAL)]:
        yard.add(x, 120, base)
    yard.tracker = Tracker(replace(yard.setup, bases=()).scanners())
    before = yard.watch()
    (hull, *standard), missed, phantoms = compare(yard.truth, [track.footprint for track in before.values()])
    assert (missed, phantoms) == ([], [])
    assert all(true.base == seen.base for true, seen in standard)
    assert hull[1].base.hull and outline_error(*hull) < hull[1].error < HULL.length / 5
    yard.table.put(tank, (520, 300))
    after = yard.watch()
    assert {n: track.footprint.base for n, track in after.items()} == {n: t.footprint.base for n, t in before.items()}


@pytest.mark.parametrize("scale", [1, 1.035, 0.955])
def test_a_mat_mismeasured_in_proportion_is_caught_by_the_bases(scale):
    yard = Yard()
    for n in range(18):
        yard.add(280 + 65 * (n % 6), 70 + 90 * (n // 6))
    calibration = yard.setup.rig.calibrations[0]
    camera = calibration.camera.model_copy(update={"eye_mm": tuple(np.multiply(calibration.camera.eye_mm, scale))})
    typed = calibration.model_copy(update={"camera": camera, "size_mm": tuple(np.multiply(calibration.size_mm, scale))})
    warning = scanned(yard, rig=Rig.of(typed))[0].scale.warning
    assert warning is None if scale == 1 else ("too large" if scale > 1 else "too small") in warning
