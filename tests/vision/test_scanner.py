import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from calibration.mat import packed
from calibration.rig import Rig
from calibration.table import table_corners
from calibration.targets import CARD_IDS, card_picture
from hardware.virtual import clutter
from hardware.virtual.solids import drum, placed, standing
from hardware.virtual.table import VirtualTable
from referee.session.setup.table import TableSetup
from tests.support.tables import any_battle, compare, outline_error
from tests.support.yard import HILL_AT, HOUSE_AT, HULL, MOSS, OVAL, RED, SIZE, SMALL, STONE, WEBCAM, Yard


def scan(yard):
    scanner = yard.setup.scanners()[0]
    return scanner.scan(scanner.look(yard.table.photo()))


def assert_all_right(yard, within=1.2):
    pairs, missed, phantoms = compare(yard.truth, scan(yard).models)
    assert (missed, phantoms) == ([], [])
    for true, seen in pairs:
        assert (seen.base, seen.z) == (true.base, true.z)
        assert outline_error(true, seen) < (within if true.base.round else 2 * within)


def test_every_kind_of_base_in_contact_on_a_hill_and_on_a_roof():
    yard = Yard()
    for x, y in [(400, 100), (432.1, 100), (416, 127.9), HILL_AT, HOUSE_AT]:
        yard.add(x, y)
    yard.add(460.8, 100, SMALL, RED)
    yard.add(700, 120, OVAL)
    yard.add(450, 400, HULL, RED)
    assert_all_right(yard)


def test_clutter_is_no_model():
    yard = Yard()
    yard.add(450, 280)
    for index, make in enumerate([*clutter.CLUTTER, *[clutter.die] * 4]):
        yard.table.add_thing(placed(make(yard.rng), (90 + 170 * (index % 5), 60 + 150 * (index // 5), 0), 100))
    assert_all_right(yard)


def test_models_on_a_tray_and_on_an_objective_disc():
    yard = Yard()
    yard.table.add_thing([standing(drum(1), (400 + 34 * n, 100, 0), (40, 40, 0.8), STONE) for n in range(4)])
    yard.table.add_thing([standing(drum(1), (500, 300, 0), (40, 40, 0.5), MOSS)])
    for x, y in [(400, 100), (434, 100), (468, 100), (512, 304)]:
        yard.add(x, y)
    assert_all_right(yard)


def test_terrain_outlines_have_their_lean_taken_out():
    yard = Yard()
    found = {piece.kind: piece.outline for piece in yard.setup.scanners()[0].pieces}
    for piece, at in ((yard.hill, HILL_AT), (yard.house, HOUSE_AT)):
        true = shapely.Polygon(piece.outline + at)
        assert (true & found[piece.kind]).area / (true | found[piece.kind]).area > 0.9


def test_the_error_covers_the_true_floor_and_every_floor_is_offered():
    yard = Yard(floors=(0, 70))
    yard.add(*HILL_AT)
    (found,) = scan(yard).found
    assert [floor.z for floor in found.floors] == [0, 30, 70]
    assert math.dist(found.footprint.centre, HILL_AT) < found.footprint.error
    assert abs(found.footprint.z - 30) <= found.footprint.z_error
    assert math.dist(found.floors[1].centre, HILL_AT) < found.floors[1].error < 2


def test_a_camera_hung_again_since_its_calibration_is_found_by_the_mat_without_its_corner_cards():
    yard = Yard()
    calibration, with_cards = yard.setup.rig.calibrations[0], yard.setup.empty[0].copy()
    for number, corner in zip(CARD_IDS, table_corners(SIZE), strict=True):
        left, top = (calibration.camera.to_pixels(np.clip(corner, 35, np.subtract(SIZE, 35))[None])[0] - 35).astype(int)
        with_cards[top : top + 70, left : left + 70] = card_picture(number, 3)[::3, ::3][..., None]
    calibration = calibration.model_copy(update={"mat": packed(with_cards, calibration.camera, SIZE)})
    yard.table = VirtualTable(SIZE, yard.mat, replace(WEBCAM, eye=(410, 200, 1090), aim=(460, 270), roll=-1))
    yard.setup = TableSetup(Rig.of(calibration), yard.setup.bases, (yard.table.photo(),))
    yard.add(60, 60)
    yard.add(840, 500)
    assert_all_right(yard)


def test_varied_tables_are_measured_within_their_stated_errors():
    pairs, missed, phantoms = [], [], []
    for seed in range(4):
        battle = any_battle(seed, 40, (1000, 700), (2400, 1600), pieces=2)
        scanner = battle.setup.scanners()[0]
        seen = scanner.scan(scanner.look(battle.table.photo())).footprints
        for total, part in zip((pairs, missed, phantoms), compare(battle.truth, seen), strict=True):
            total += part
    errors = np.array([outline_error(*pair) for pair in pairs])
    assert len(missed) <= 8
    assert len(phantoms) <= 2
    assert np.median(errors) < 0.5
    assert np.mean(errors <= [seen.error for _, seen in pairs]) == pytest.approx(1, abs=0.025)


def test_whatever_is_in_the_terrain_photo_is_terrain_and_its_height_corrects_its_lean():
    yard = Yard()
    yard.table.add_thing(placed(clutter.can(yard.rng), (450, 150, 0), 0))
    scanner = replace(yard.setup, terrain=(yard.table.photo(),), notes=()).scanners()[0]
    house = min(scanner.pieces, key=lambda piece: piece.outline.centroid.x)
    described = house.described("building", 60, (), scanner.overhead.camera)
    assert len(scanner.pieces) == 3
    assert (
        math.dist(described.outline.centroid.coords[0], HOUSE_AT)
        < 3
        < math.dist(house.outline.centroid.coords[0], HOUSE_AT)
    )
