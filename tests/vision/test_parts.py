"""What looks like a base, and is only part of a model or a wood."""

from dataclasses import replace

import numpy as np
import pytest

from hardware.virtual import creatures, scenery
from hardware.virtual.miniatures import miniature
from hardware.virtual.solids import Paint, drum, standing
from tabletop.shapes import Base, Footprint
from tests.support.tables import compare
from tests.support.yard import BLUE, MOSS, OVAL, ROUND, SMALL, Yard
from vision import network
from vision import scanner as scanning
from vision.detect.bases import LIKELY, Known, find_bases
from vision.detect.company import Company
from vision.detect.parts import is_part_of
from vision.detect.reading import FAR, Reading
from vision.detect.scenery import Scenery


def seen_with(monkeypatch, yard, misread, **given):
    """`misread` changes what the network's reading is made into."""

    monkeypatch.setattr(scanning, "find_bases", lambda *reading: misread(find_bases(*reading)))
    scanner = replace(yard.setup, **given).scanners()[0]
    return scanner.scan(scanner.look(yard.table.photo())).models


def test_the_head_of_a_tall_figure_is_no_model_but_a_squadmate_in_the_same_place_is(monkeypatch):
    yard, black = Yard(), Paint.plain(0.1, 0.1, 0.1)
    post = [standing(drum(1), (0, 0, z), size, black) for z, size in [(0, (32, 32, 4)), (4, (12, 12, 80))]]
    yard.table.add_figure([*post, standing(drum(1), (0, 0, 84), (22, 22, 2), black)], Footprint(ROUND, 780, 180))
    yard.add(80, 180)
    yard.add(47, 180)

    def with_a_head(found):
        foot, _, squadmate = (next(each for each in found if abs(each.footprint.x - true.x) < 3) for true in yard.truth)
        head = replace(foot, footprint=Footprint(SMALL, 811, 180), confidence=0.85, flatness=0)
        rest = [each for each in found if each.footprint.x < 790 and each is not squadmate]
        return [*rest, head, replace(squadmate, confidence=0.85, flatness=0)]

    assert compare(yard.truth, seen_with(monkeypatch, yard, with_a_head))[1:] == ([], [])


@pytest.mark.parametrize(("beyond", "models"), [((75, 0), 1), ((40, 70), 2)], ids=["in line", "to one side"])
def test_a_faint_large_base_just_where_a_giant_leans_is_its_body(monkeypatch, beyond, models):
    yard, foot = Yard(), Footprint(Base(90, 90), 800, 180)
    parts = [(0, (90, 90, 4)), (4, (70, 70, 200))]
    yard.table.add_figure([standing(drum(1), (0, 0, z), size, BLUE.armour) for z, size in parts], foot)

    def with_another(found):
        giant = replace(found[0], footprint=foot, confidence=0.99, flatness=0, flat=False)
        return [giant, replace(giant, footprint=foot.at(np.add(foot.centre, beyond)), confidence=0.8)]

    seen = seen_with(monkeypatch, yard, with_another, bases=(foot.base,))
    assert (seen[0], len(seen)) == (foot, models)


@pytest.mark.parametrize(("doubt_mm", "models"), [(1.5, 2), (0.8, 3)], ids=["no rim", "a rim"])
def test_an_armys_colours_do_not_vouch_for_part_of_its_giant(monkeypatch, doubt_mm, models):
    yard, foot = Yard(), Footprint(Base(90, 90), 800, 180)
    parts = [(0, (90, 90, 4)), (4, (70, 70, 200))]
    yard.table.add_figure([standing(drum(1), (0, 0, z), size, BLUE.armour) for z, size in parts], foot)
    monkeypatch.setattr("vision.detect.company._looks_like_a_model", lambda *_: True)

    def with_an_elbow(found):
        giant = replace(found[0], footprint=foot, confidence=0.99, flatness=0, flat=False)
        elbow = replace(giant, footprint=Footprint(ROUND, 875, 195), confidence=0.2, rim_doubt_mm=doubt_mm)
        return [giant, elbow, replace(giant, footprint=Footprint(ROUND, 870, 250))]

    assert len(seen_with(monkeypatch, yard, with_an_elbow, bases=(foot.base,))) == models


@pytest.mark.parametrize(
    ("base", "aside", "doubt_mm", "is_its_bulk"),
    [(OVAL, 0, 1, True), (OVAL, 30, 1, False), (OVAL, 0, 0.5, False), (Base(115, 75, hull=True), 0, 1, False)],
    ids=["right over it", "to one side", "a crisp rim", "a tank"],
)
def test_an_oval_right_over_a_large_base_is_its_bulk_however_sure_the_network_is(base, aside, doubt_mm, is_its_bulk):
    yard = Yard()
    yard.add(300, 200, OVAL)
    scanner = yard.setup.scanners()[0]
    scan = scanner.scan(scanner.look(yard.table.photo()))
    airship = replace(scan.found[0], footprint=Footprint(Base(120, 92), 300, 200), confidence=0.99, flatness=0)
    other = replace(airship, footprint=Footprint(base, 400, 200 + aside, 90), rim_doubt_mm=doubt_mm)
    at_the_side = scanner.overhead.camera.model_copy(update={"eye_mm": (-350, 200, 650)})
    scan.reading.answers[network.COVER] = 1
    judged = Company(scan.picture, scan.reading, at_the_side, True).judged([airship, other])
    assert [each.confidence > LIKELY for each in judged] == [True, not is_its_bulk]


def test_a_huddle_that_is_only_nearest_in_size_to_a_large_base_does_not_swallow_its_riders(monkeypatch):
    yard = Yard()
    for x in (378, 422):
        yard.add(x, 200, OVAL, angle=90)

    def with_a_huddle(found):
        place = Footprint(Base(100, 100), 400, 200)
        return [*found, replace(found[0], footprint=place, measured=Base(72, 72), confidence=0.5, rim_doubt_mm=0.5)]

    monkeypatch.setattr("vision.detect.scenery.standing_on", lambda *_: [])  # as when the riders are in some doubt
    assert compare(yard.truth, seen_with(monkeypatch, yard, with_a_huddle))[1:] == ([], [])


@pytest.mark.parametrize(
    ("base", "apart", "confidence", "flatness"), [(ROUND, 33, 0.99, 0.4), (OVAL, 43, 0.6, 0)], ids=["rim", "oval"]
)
def test_a_squadmate_where_shoulders_would_show_is_told_by_its_own_base(base, apart, confidence, flatness):
    yard = Yard()
    yard.add(300, 200, base, angle=90)
    scanner = yard.setup.scanners()[0]
    scan = scanner.scan(scanner.look(yard.table.photo()))
    (model,) = scan.found
    beyond = model.footprint.at((model.footprint.x + apart, model.footprint.y))
    squadmate = replace(model, footprint=beyond, confidence=confidence, flatness=flatness)
    shoulders = replace(squadmate, footprint=replace(beyond, base=SMALL), measured=SMALL, confidence=0.6)
    at_the_side = scanner.overhead.camera.model_copy(update={"eye_mm": (-250, 200, 650)})
    parts = [is_part_of(each, model, scan.reading.covered, at_the_side) for each in (squadmate, shoulders)]
    assert parts == [False, True]


def test_the_end_of_a_large_oval_is_no_large_round_base(monkeypatch):
    yard, oval, end = Yard(), Footprint(Base(120, 92), 400, 200), Footprint(Base(90, 90), 414, 200)
    yard.add(*oval.centre, oval.base, angle=0)

    def with_its_end(found):
        whole = replace(max(found, key=lambda each: each.confidence), footprint=oval, confidence=0.8)
        return [whole, replace(whole, footprint=end, confidence=0.93)]

    assert seen_with(monkeypatch, yard, with_its_end, bases=(oval.base, end.base)) == [oval]


def test_the_end_of_an_oval_is_no_round_base(monkeypatch):
    yard = Yard()
    yard.add(400, 200, OVAL, angle=0)

    def with_its_end(found):
        oval = replace(max(found, key=lambda each: each.confidence), confidence=0.7)
        return [oval, replace(oval, footprint=Footprint(ROUND, 420, 200), measured=Base(40, 30), confidence=0.85)]

    assert [each.base for each in seen_with(monkeypatch, yard, with_its_end)] == [OVAL]


@pytest.mark.parametrize(
    ("basing", "footing"),
    [(BLUE.basing, 1.5), (Paint((0.3, 0.5, 0.58), (0.2, 0.37, 0.44), 6), 2)],
    ids=["earth", "moss"],
)
def test_a_wood_that_reads_just_like_a_knight_is_told_from_it_by_the_armys_colours(basing, footing):
    yard, base, livery = Yard(), Base(170, 105), replace(BLUE, basing=basing)
    yard.table.add_figure(miniature(yard.rng, livery, base, creatures.walker), Footprint(base, 450, 150))
    yard.table.add_scenery(scenery.wood(np.random.default_rng(0), (170, 105), 50, MOSS, MOSS), (150, 150), 0)
    for n in range(12):
        yard.add(330 + 45 * (n % 6), 380 + 45 * (n // 6), livery=livery)
    scanner = replace(yard.setup, bases=(), terrain=(), notes=()).scanners()[0]
    scan = scanner.scan(scanner.look(yard.table.photo()))
    (knight,) = (replace(each, rim_doubt_mm=1) for each in scan.found if each.footprint.base == base)
    wood = replace(knight, footprint=knight.footprint.at((150, 150)))
    troopers = [each for each in scan.found if each.footprint.y > 300]
    scan.reading.answers[network.FOOTING] = footing  # as the network gives both
    told = Scenery(scan.picture, scan.reading, scanner.overhead.camera, (), False, (), lambda: None)
    models, outlines = told.taken_from([knight, wood, *troopers])
    assert [each.footprint for each in models] == [each.footprint for each in (knight, *troopers)]
    assert [piece.centroid.x for piece in outlines.pieces] == [pytest.approx(150)]


def test_a_large_guess_from_afar_with_no_rim_close_by_does_not_swallow_a_rider():
    yard = Yard()
    yard.add(400, 200, OVAL)
    scanner = replace(yard.setup, bases=()).scanners()[0]
    scan = scanner.scan(scanner.look(yard.table.photo()))
    far = scan.reading.answers.copy()
    far[network.SIZE], far[network.STRETCH] = np.log(160 / network.USUAL_SIZE_PX), 0
    near = scan.reading.answers.copy()
    near[network.RIM_DOUBT][~scan.reading.covered] = 10  # as in cells that were not read
    known = Known(scanner.calibration, scanner.bases, True, [], scanner.floors)
    found = find_bases([Reading(near), Reading(far, FAR)], scan.picture, known)
    assert [each.footprint.base for each in found if each.confidence > LIKELY] == [OVAL]
