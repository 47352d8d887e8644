"""Bases are checked against the edges that their rims make in the picture."""

import math
from dataclasses import replace

import pytest

from tabletop.shapes import Base, Footprint
from tests.support.yard import ROUND, Yard
from vision.detect.bases import LIKELY
from vision.detect.edges import Edges, by_their_edges
from vision.detect.ends import Ends

BASE, RIDER = Base(60, 60), Base(60, 35)
AT_THE_SIDE, OVERHEAD = (450, -500, 800), (450, 280, 1500)


@pytest.fixture(scope="module")
def table():
    """A broad base, two riders side by side whose bases together are about as broad, and a trooper beside them."""
    yard = Yard()
    yard.add(300, 200, BASE)
    yard.add(660, 200)
    for x in (582, 618):
        yard.add(x, 200, RIDER, angle=90)
    scanner = replace(yard.setup, bases=(BASE, RIDER, ROUND)).scanners()[0]
    return scanner.scan(scanner.look(yard.table.photo())), scanner.calibration


def test_a_rim_shows_an_edge_only_where_it_truly_lies(table):
    scan, camera = table[0], table[1].camera

    def share(*place):
        seen = Footprint(*place)
        return Edges(scan.picture, scan.reading.covered, camera, seen.centre, seen.base.reach).snapped(seen)[0]

    assert min(share(BASE, 300, 200), share(BASE, 302, 198), share(RIDER, 618, 200, 90)) > 0.5
    assert max(share(BASE, 600, 215), share(RIDER, 600, 200, 0)) < 0.35
    assert share(BASE, -60, -60) == 0


@pytest.mark.parametrize(
    ("place", "eye", "doubt_mm", "believed"),
    [
        ((300, 200), AT_THE_SIDE, 1.3, True),
        ((600, 215), AT_THE_SIDE, 1.3, False),
        ((600, 215), AT_THE_SIDE, 0.4, True),
        ((600, 215), OVERHEAD, 1.3, True),
    ],
    ids=["a base", "a huddle", "a crisp rim", "from above"],
)
def test_a_vague_broad_base_with_no_edge_is_doubted_from_the_side(table, place, eye, doubt_mm, believed):
    scan, camera = table[0], table[1].camera
    model = next(each for each in scan.found if each.footprint.base == BASE)
    guess = replace(model, footprint=Footprint(BASE, *place), confidence=0.7, rim_doubt_mm=doubt_mm)
    checked = by_their_edges([guess], scan.picture, scan.reading.covered, camera.model_copy(update={"eye_mm": eye}))
    assert any(each.confidence > LIKELY for each in checked) == believed


@pytest.mark.parametrize(
    ("place", "squadmates", "believed"),
    [((600, 222), 0, False), ((600, 222), 1, True), ((300, 182), 0, True)],
    ids=["on two riders", "hidden in a squad", "in the open"],
)
def test_a_small_base_with_no_edge_needs_a_squad_or_bare_ground_before_it(table, place, squadmates, believed):
    scan, camera = table[0], table[1].camera.model_copy(update={"eye_mm": AT_THE_SIDE})
    trooper, blank = replace(at(scan, 660), rim_doubt_mm=0.4), scan.picture * 0
    guess = replace(trooper, footprint=Footprint(ROUND, *place), confidence=0.7, rim_doubt_mm=1.3)
    checked = by_their_edges([guess, *[trooper] * squadmates], blank, scan.reading.covered, camera)
    assert any(each.footprint == guess.footprint and each.confidence > LIKELY for each in checked) == believed


def at(scan, x):
    return next(each for each in scan.found if abs(each.footprint.x - x) < 3)


def an_end_at(scan, y, **changes):
    """The second rider, as it is misread in a crowd."""
    trooper, changes = at(scan, 660), {"paint": at(scan, 582).paint, "rim_doubt_mm": 0.7} | changes
    weighing = replace(trooper.weighing, seen=Footprint(ROUND, 618, y, error=2))
    return replace(trooper, footprint=weighing.seen, weighing=weighing, **changes)


def made_whole(table, *found):
    scan, calibration = table
    return Ends(scan.picture, scan.reading.covered, calibration).made_whole([at(scan, 582), *found])


def test_the_ends_of_a_riders_oval_are_made_one_oval_that_may_yet_be_round(table):
    scan, _ = table
    oval, squadmate = made_whole(table, an_end_at(scan, 186), an_end_at(scan, 217, confidence=0.6))
    assert (oval.footprint.base, squadmate) == (RIDER, at(scan, 582))
    assert math.dist(oval.footprint.centre, (618, 200)) < 4
    assert oval.footprint.angle == pytest.approx(90, abs=10)
    assert ROUND in [each.base for each in oval.otherwise]
    assert oval.footprint.error > RIDER.length - ROUND.length


@pytest.mark.parametrize(("angle", "believed"), [(90, True), (130, False)], ids=["in rank", "askew"])
def test_a_faint_oval_is_believed_only_in_rank_with_its_squad(table, angle, believed):
    scan, calibration = table
    sure, other = at(scan, 582), at(scan, 618)
    sure, faint = (
        replace(sure, footprint=Footprint(RIDER, 572, 200, angle)),
        replace(other, confidence=0.2, paint=sure.paint),
    )
    found = Ends(scan.picture, scan.reading.covered, calibration).made_whole([sure, faint])
    assert [each.confidence > LIKELY for each in found if each.footprint == other.footprint] == [believed]


@pytest.mark.parametrize("changes", [{"rim_doubt_mm": 0.3}, {"paint": (0,) * 9}], ids=["crisp", "other paint"])
def test_a_round_base_is_left_alone_unless_it_is_vague_and_painted_like_the_riders(table, changes):
    end = an_end_at(table[0], 186, **changes)
    assert made_whole(table, end)[1:] == [end]


def test_a_trooper_among_riders_in_his_paint_gets_no_oval_that_the_picture_lacks(table):
    scan, _ = table
    trooper = replace(at(scan, 660), paint=at(scan, 618).paint, rim_doubt_mm=0.7)
    assert made_whole(table, at(scan, 618), trooper)[2:] == [trooper]
