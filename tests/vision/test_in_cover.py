"""Models whose bases cannot be told from the terrain that they stand on, when that has no picture of its own."""

import math
from dataclasses import replace

from hardware.virtual import miniatures, scenery
from hardware.virtual.solids import Paint
from tabletop.shapes import Base, Footprint
from tests.support.tables import compare, outline_error
from tests.support.yard import MOSS, RED, ROUND, Yard
from vision import scanner as scanning
from vision.track.tracker import Tracker

IN_THE_WOOD, IN_THE_OPEN = (410, 125), [(120 + 45 * n, 120) for n in range(5)]
UNDERGROWTH = Paint((0.2, 0.5, 0.25), (0.1, 0.25, 0.12), 8)


def with_only_the_empty_mat(yard):
    return replace(yard.setup, terrain=(), notes=(), bases=()).scanners()


def wooded_yard(livery):
    """The last figure's base does not show at all."""
    yard = Yard()
    yard.table.add_scenery(scenery.wood(yard.rng, (230, 150), 50, MOSS, UNDERGROWTH), (480, 130), 0)
    for place in IN_THE_OPEN:
        yard.add(*place, livery=RED)
    yard.table.add_figure(miniatures.trooper(yard.rng, livery, 32), Footprint(ROUND, *IN_THE_WOOD))
    return yard


def models_in(yard):
    (scanner,) = with_only_the_empty_mat(yard)
    return scanner.scan(scanner.look(yard.table.photo())).models


def test_a_figure_in_an_armys_colours_is_a_model_and_its_error_allows_for_an_unseen_rim():
    yard = wooded_yard(RED)
    pairs, missed, phantoms = compare(yard.truth, models_in(yard))
    assert (missed, phantoms) == ([], [])
    assert all(outline_error(true, seen) < seen.error for true, seen in pairs)


def test_a_statue_in_other_colours_is_none():
    violet = Paint.plain(0.7, 0.2, 0.5)
    yard = wooded_yard(replace(RED, armour=violet, trim=violet, metal=violet))
    assert compare(yard.truth, models_in(yard))[1:] == (yard.truth[-1:], [])


def test_in_a_game_it_stays_one_model_while_others_move_beside_it():
    yard = wooded_yard(RED)
    yard.tracker = Tracker(with_only_the_empty_mat(yard))
    first = yard.watch()
    for place in [(345, 130), (300, 60)]:
        yard.table.put(4, place)
        tracks = yard.watch()
        assert tracks.keys() == first.keys()
        assert compare(yard.truth, [track.footprint for track in tracks.values()])[1:] == ([], [])


def test_a_faint_large_base_over_a_huddle_does_not_stand_in_for_it(monkeypatch):
    yard, huddle = Yard(), [(400, 200), (433, 200)]
    for place in [*huddle, (370, 245), (415, 255), (460, 245)]:
        yard.add(*place)
    find_bases = scanning.find_bases

    def with_the_huddle(*given):
        found = find_bases(*given)
        faint = [each for each in found if min(math.dist(each.footprint.centre, at) for at in huddle) < 5]
        whole = replace(faint[0], footprint=Footprint(Base(60, 60), 416, 200), confidence=0.34)
        return [whole, *(replace(each, confidence=0.3) if each in faint else each for each in found)]

    monkeypatch.setattr(scanning, "find_bases", with_the_huddle)
    assert compare(yard.truth, models_in(yard))[1:] == ([], [])
