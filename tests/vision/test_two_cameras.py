"""A small table with a phone at each end, and a building in the middle that hides some ground from each."""

import json
import math
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import shapely

from calibration.rig import Rig
from hardware.virtual import scenery
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import printed_mat
from hardware.virtual.miniatures import miniature
from hardware.virtual.table import VirtualTable
from referee.session.setup.table import TableSetup
from tabletop.shapes import Base, Footprint
from tabletop.throws import Die
from tabletop.tracks import ALIKE, paint_gap
from tests.support.seeing import tracked
from tests.support.tables import compare, outline_error, true_calibration
from tests.support.yard import BLUE, RED, ROUND, STONE
from vision.detect.bases import as_seen
from vision.overhead import cells_in
from vision.terrain.hidden import hidden_from_all
from vision.terrain.notes import PieceNote
from vision.track import tracker as tracking
from vision.track.fusing import believed
from vision.track.throws import best_readings
from vision.track.tracker import Tracker
from vision.track.views import View

SIZE, HOUSE_AT, ROOF = (600, 380), (300, 280), 90
PHONES = [
    Webcam((960, 720), 760, (-170, 200, 560), (225, 190), roll=-90),
    Webcam((960, 720), 760, (770, 170, 580), (375, 190), roll=90),
]
IN_THE_OPEN, WEST, EAST, ON_THE_ROOF = PLACES = [(300, 80), (220, 290), (380, 290), (300, 280)]


def table_for(phones, places=PLACES):
    """Gives it with its photos before there were models on it."""
    rng, colours = np.random.default_rng(1), (np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5]))
    table = VirtualTable(SIZE, printed_mat(rng, SIZE, 1.5, colours, "blades", 0.1), phones[0], others=phones[1:])
    empty = photos_of(table, len(phones))
    table.add_scenery(scenery.structure(rng, (110, 140), ROOF, STONE, STONE), HOUSE_AT, 0)
    terrain = photos_of(table, len(phones))
    for place, livery in zip(places, (BLUE, RED, BLUE, RED), strict=True):
        table.add_figure(miniature(rng, livery, ROUND), Footprint(ROUND, *place))
    return table, empty, terrain


def photos_of(table, cameras=2):
    return tuple(table.photo(camera) for camera in range(cameras))


@pytest.fixture(scope="module")
def scene():
    table, empty, terrain = table_for(PHONES)
    house = PieceNote(
        kind="structure", at=HOUSE_AT, height=ROOF, outline=shapely.box(245, 210, 355, 350).exterior.coords[:-1]
    )
    return table, TableSetup(Rig.of(*(true_calibration(each, SIZE) for each in PHONES)), (), empty, terrain, (house,))


def views_of(table, setup):
    scanners = setup.scanners()
    scans = [scanner.scan(scanner.look(photo)) for scanner, photo in zip(scanners, photos_of(table), strict=True)]
    return dict(enumerate(map(View.of_a_scan, scanners, scans)))


@pytest.fixture(scope="module")
def views(scene):
    return views_of(*scene)


def at(found, place, within=5):
    return [each for each in found if math.dist(each.footprint.centre, place) < within]


def test_each_camera_misses_a_model_and_together_they_find_all_within_their_errors(scene, views):
    assert [bool(at(views[camera].found, place)) for camera in (0, 1) for place in (WEST, EAST)] == [1, 0, 0, 1]
    truth = [figure.footprint for figure in scene[0].figures]
    pairs, missed, phantoms = compare(truth, [each.footprint for each in believed(views)])
    assert not (missed or phantoms)
    assert all((true.base, true.z) == (seen.base, seen.z) for true, seen in pairs)
    assert all(outline_error(true, seen) < seen.error for true, seen in pairs)


def test_crossing_rays_give_the_height_of_a_piece_that_nobody_has_described(scene):
    views = views_of(scene[0], replace(scene[1], notes=()))
    assert not any(at(view.found, ON_THE_ROOF, within=3) for view in views.values())
    (found,) = at(believed(views), ON_THE_ROOF, within=2)
    assert (found.footprint.base, found.footprint.z) == (ROUND, pytest.approx(ROOF, abs=3))


def test_a_phantom_is_refuted_only_where_the_other_camera_can_see_the_ground(views):
    def with_the_other_showing(covered):
        other = replace(views[1], found=[], covered=covered)
        return believed({0: views[0], 1: other})

    bare = with_the_other_showing(np.zeros_like(views[1].covered))
    assert not at(bare, IN_THE_OPEN) and at(bare, WEST)
    (model,) = at(views[0].found, IN_THE_OPEN)
    something = cells_in(as_seen(model.footprint, views[1].camera).outline, views[1].covered.shape)
    assert at(with_the_other_showing(something), IN_THE_OPEN)


def test_a_floor_that_leans_out_of_the_picture_from_above_is_not_seen_bare(views):
    bare = replace(views[1], pieces=[], covered=np.zeros_like(views[1].covered))
    everywhere = replace(bare, known=np.ones_like(bare.known), mat=np.ones_like(bare.mat))
    assert [everywhere.bare_share(Footprint(ROUND, 30, 100, z=z)) for z in (0, 150)] == [1, 0]


def test_faint_readings_in_two_views_add_up(views):
    faint = {
        n: replace(view, found=[replace(each, confidence=0.3) for each in view.found]) for n, view in views.items()
    }
    assert [bool(at(believed(faint), place)) for place in PLACES] == [True, False, False, True]


def test_a_faint_base_that_only_one_camera_can_see_is_believed_beside_its_squad(views):
    (model,) = at(views[0].found, WEST)
    faint = replace(model, confidence=0.2)

    def shifted(place):
        return place.at((place.x, place.y - 40))

    weighing = replace(model.weighing, seen=shifted(model.weighing.seen))
    squadmate = replace(model, footprint=shifted(model.footprint), weighing=weighing)
    for found, is_believed in (([faint], False), ([faint, squadmate], True)):
        assert (
            bool(at(believed({0: replace(views[0], found=found), 1: replace(views[1], found=[])}), WEST)) == is_believed
        )


def test_a_ray_to_the_roof_is_not_paired_with_a_base_that_stands_in_line_behind_the_house(views):
    (on_the_roof,), (behind,) = at(views[1].found, ON_THE_ROOF), at(views[0].found, WEST)
    in_line = on_the_roof.weighing.seen.centre
    weighing = replace(behind.weighing, seen=behind.weighing.seen.at(in_line))
    behind = replace(behind, footprint=behind.footprint.at(in_line), weighing=weighing)
    found = believed({0: replace(views[0], found=[behind]), 1: replace(views[1], found=[on_the_roof])})
    assert sorted(each.footprint.z for each in found) == [0, ROOF]


def test_blind_ground_is_what_no_camera_sees(scene):
    scanners = scene[1].scanners()
    assert [shapely.contains_xy(each.hidden_ground(), *EAST) for each in scanners] == [True, False]
    assert not any(shapely.contains_xy(hidden_from_all(scanners), *place) for place in (WEST, EAST))


def places_in(sighting):
    return {track.id: track.footprint for track in sighting.tracks}


def moves_between(before, after):
    assert places_in(before).keys() == places_in(after).keys()
    return [new.centre for number, new in places_in(after).items() if new != places_in(before)[number]]


@pytest.fixture
def table(scene):
    yield scene[0]
    scene[0].put(0, IN_THE_OPEN)


def begun(table, setup):
    tracker = Tracker(setup.scanners())
    assert tracked(tracker, 0, table.photo(0), 0, settled=True) is None, "half of the models would be missing"
    first = tracked(tracker, 1, table.photo(1), 0.2, settled=True)
    assert len(first.tracks) == len(PLACES)
    return tracker, first


def test_stills_are_read_at_once_and_held_only_briefly_for_a_phone_that_has_more_to_send(scene, table):
    tracker, first = begun(table, scene[1])
    table.put(0, (380, 70))
    assert tracker.hear(1, 1, moving=True) is None and tracker.hands
    assert tracked(tracker, 0, table.photo(0), 2, settled=True) is None
    both = tracked(tracker, 1, table.photo(1), 2.2, settled=True)
    assert moves_between(first, both) == [pytest.approx((380, 70), abs=1)]

    table.put(0, (150, 90))
    tracker.hear(1, 3, moving=True)
    assert tracked(tracker, 0, table.photo(0), 4, settled=True) is None
    alone = tracker.wait(4.8)
    assert moves_between(both, alone) == [pytest.approx((150, 90), abs=1.5)]
    assert places_in(tracked(tracker, 1, table.photo(1), 5, settled=True)).keys() == places_in(first).keys()

    tracker.look_again()
    assert len(tracker.wait(5.5).shots) == 2, "no new still comes of a table that rests"


def test_one_phone_carries_on_while_the_other_is_away_and_is_put_back_a_little_out(scene, table):
    tracker, first = begun(table, scene[1])
    assert tracked(tracker, 1, np.full_like(table.photo(1), 90), 1, settled=True) is None
    assert tracker.lookouts[1].blind and not tracker.blind
    tracker.lose(1)
    table.put(0, (380, 70))
    alone = tracked(tracker, 0, table.photo(0), 2, settled=True)
    assert moves_between(first, alone) == [pytest.approx((380, 70), abs=1.5)]
    assert shapely.contains_xy(shapely.MultiPolygon(map(shapely.Polygon, alone.blind)), *EAST)

    restood, *_ = table_for([replace(PHONES[1], eye=(778, 162, 583), aim=(372, 194))], [(380, 70), *PLACES[1:]])
    back = tracked(tracker, 1, restood.photo(), 3, settled=True)
    assert all(math.dist(place, (380, 70)) < 1.5 for place in moves_between(alone, back))
    assert not tracker.lookouts[1].blind


def test_a_vague_base_gives_way_when_the_armies_have_no_model_left_of_its_size(scene, table, monkeypatch):
    small = Base(28, 28)

    def vague(base):
        place = base.found.footprint
        if math.dist(place.centre, WEST) > 5:
            return base
        doubted = replace(base.found, footprint=replace(place, error=6), otherwise=(replace(place, base=small),))
        return replace(base, found=doubted)

    fused = tracking.fused
    monkeypatch.setattr(tracking, "fused", lambda views: map(vague, fused(views)))
    tracker = Tracker(scene[1].scanners())
    tracker.army = Counter({ROUND: 3, small: 1})
    *_, sighting = (tracked(tracker, camera, table.photo(camera), 0, settled=True) for camera in (0, 1))
    assert [track.footprint.base for track in at(sighting.tracks, WEST)] == [small]
    assert Counter(track.footprint.base for track in sighting.tracks) == tracker.army


def test_each_die_is_read_by_the_camera_that_sees_it_best(scene):
    cameras = [calibration.camera for calibration in scene[1].rig.calibrations]
    by_the_first = [Die((60, 90), 1), Die((540, 90), 2), Die((100, 200), None)]
    by_the_second = [Die((63, 91), 6), Die((544, 90), 5), Die((102, 200), 4), Die((400, 300), 3)]
    dice = best_readings({0: by_the_first, 1: by_the_second}, cameras)
    assert [die.face for die in sorted(dice, key=lambda die: die.centre)] == [1, 4, 3, 5]


def test_a_set_up_is_stored_with_the_photos_of_each_camera(scene):
    setup = scene[1]
    scanners = [SimpleNamespace(cameras=dict.fromkeys(("empty", "terrain"), c.camera)) for c in setup.rig.calibrations]
    stored = TableSetup.from_stored(setup.stored(scanners))
    assert (stored.rig, stored.notes) == (setup.rig, setup.notes)
    for kept, photo in zip((*stored.empty, *stored.terrain), (*setup.empty, *setup.terrain), strict=True):
        assert cv2.absdiff(kept, photo)[300:500, 300:600].mean() < 3


def test_scan_takes_a_photo_from_each_camera_and_no_fewer(scene, table, tmp_path, referee, refusal):
    def saved(name, photos, option=None):
        for camera, photo in enumerate(photos):
            cv2.imwrite(str(path := tmp_path / f"{name}{camera}.bmp"), photo)
            yield from filter(None, (option, path))

    (setup := scene[1]).rig.write(tmp_path / "rig.json")
    options = ["--calibration", tmp_path / "rig.json", *saved("empty", setup.empty, "--empty")]
    options += saved("terrain", setup.terrain, "--terrain")
    photos = list(saved("photo", photos_of(table)))
    models = json.loads(referee("scan", *photos, *options, "--json"))["models"]
    assert len(models) == len(PLACES)
    assert all(any(math.dist((each["x"], each["y"]), place) < 2 for each in models) for place in PLACES)
    assert "is for 2 cameras" in refusal("scan", photos[0], *options)
    assert "one --empty photo from each" in refusal("scan", *photos, *options[:4])


def test_a_model_keeps_its_id_between_phones_that_see_colours_differently(scene, table):
    def tinted(photos):
        return (photos[0], cv2.multiply(photos[1], (0.6, 0.8, 1.25, 0)))

    setup = replace(scene[1], empty=tinted(scene[1].empty), terrain=tinted(scene[1].terrain))
    tracker = Tracker(setup.scanners())

    def seen(t):
        photos = tinted(photos_of(table))
        tracker.hear(1, t, moving=True)
        *_, sighting = (tracked(tracker, camera, photo, t, settled=True) for camera, photo in enumerate(photos))
        return sighting.tracks

    (before,) = at(seen(0), IN_THE_OPEN)
    table.put(0, (385, 335))
    (after,) = at(seen(1), (385, 335))
    assert after.id == before.id and paint_gap(before.paint, after.paint) < ALIKE
