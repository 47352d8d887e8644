import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hardware.virtual import clutter
from hardware.virtual.solids import BALL, Paint, placed, standing
from tabletop.shapes import Base, Footprint
from tabletop.tracks import ALIKE, Track, paint_gap
from tests.support.yard import HOUSE_AT, OVAL, RED, ROUND, SMALL, WEBCAM, Yard
from vision import scanner
from vision.track.tracker import Tracker

PLACES = [(300, 100), (345, 110), (600, 200), (500, 450)]


@pytest.fixture
def yard():
    yard = Yard()
    for place in PLACES[:2]:
        yard.add(*place)
    for place in PLACES[2:]:
        yard.add(*place, livery=RED)
    yard.before = yard.watch()
    yard.ids = [id_at(yard.before, place) for place in PLACES]
    return yard


def id_at(tracks, place, within=1.5):
    (found,) = (track.id for track in tracks.values() if math.dist(track.footprint.centre, place) < within)
    return found


def footprints(tracks):
    return {track.id: track.footprint for track in tracks.values()}


def test_a_moved_model_keeps_its_id_and_the_rest_do_not_stir(yard):
    tracks = yard.carry((0, (320, 240)))
    assert id_at(tracks, (320, 240)) == yard.ids[0]
    assert [tracks[n] for n in yard.ids[1:]] == [yard.before[n] for n in yard.ids[1:]]


def test_paint_tells_apart_models_that_cross(yard):
    tracks = yard.carry((1, (560, 200)), (2, (390, 110)))
    assert [id_at(tracks, place) for place in ((560, 200), (390, 110))] == yard.ids[1:3]


def test_a_nudge_is_measured_and_a_removal_seen(yard):
    assert id_at(yard.carry((0, (296, 97))), (296, 97)) == yard.ids[0]
    assert set(yard.carry((2, None))) == set(yard.ids) - {yard.ids[2]}


def test_nothing_is_lost_under_a_resting_arm_while_the_other_end_is_followed(yard):
    yard.table.hold_hand((310, 150))
    assert footprints(tracks := yard.watch(20)) == footprints(yard.before)
    assert tracks[yard.ids[0]].hidden
    yard.table.put(3, (560, 470))
    assert id_at(yard.watch(), (560, 470)) == yard.ids[3]
    yard.table.hold_hand(None)
    assert yard.watch(15)[yard.ids[0]] == yard.before[yard.ids[0]]


@pytest.mark.parametrize("skin", [(0.13, 0.18, 0.27), (0.3, 0.55, 0.42), (0.95, 0.95, 0.95)])
def test_an_arm_of_any_colour_invents_and_loses_nothing(yard, skin):
    yard.table.add_thing(clutter.arm((320, 130, 45), 80, Paint.plain(*skin), Paint.plain(*skin)))
    assert footprints(yard.watch(20)) == footprints(yard.before)


def test_a_shadow_over_some_models_changes_neither_their_ids_nor_their_paint(yard):
    def shaded(frame):
        frame[:, :700] = frame[:, :700] * 0.5
        return frame

    tracks = yard.watch(16, shaded)
    assert [id_at(tracks, place) for place in PLACES] == yard.ids
    assert max(paint_gap(tracks[n].paint, yard.before[n].paint) for n in yard.ids) < ALIKE / 2


def test_a_model_whose_base_cannot_be_read_for_a_moment_is_kept(yard, monkeypatch):
    monkeypatch.setattr("vision.scanner.find_bases", lambda *_: [])
    yard.table.put(3, None)
    yard.tracker.look_again()
    tracks = yard.watch()
    assert tracks == {n: yard.before[n] for n in yard.ids[:3]}


def test_a_sleeve_that_looks_like_a_shadow_loses_nothing(yard):
    def veiled(frame):
        frame[560:, 480:720] = yard.setup.terrain[0][560:, 480:720] // 2
        return frame

    assert footprints(yard.watch(20, veiled)) == footprints(yard.before)


def test_thrown_dice_change_nothing(yard):
    for x in (380, 420, 520):
        yard.table.add_thing(placed(clutter.die(yard.rng), (x, 150, 0), x))
    assert yard.watch() == yard.before


def test_dimmer_warmer_light_changes_nothing_and_darkness_is_owned_up_to(yard):
    def lit(*gains):
        return lambda frame: cv2.multiply(frame, (*gains, 0))

    assert yard.watch(6, lit(0.45, 0.55, 0.7)) == yard.before
    assert yard.watch(6, lit(0.03, 0.03, 0.03)) == yard.before
    assert yard.tracker.blind
    yard.table.put(0, (300, 200))
    assert id_at(yard.watch(15), (300, 200)) == yard.ids[0]
    assert not yard.tracker.blind


def test_a_covered_camera_is_owned_up_to(yard):
    assert yard.watch(6, lambda frame: np.full_like(frame, 120)) == yard.before
    assert "Uncover" in yard.tracker.blind


@pytest.mark.parametrize(
    "knock", [{"aim": (451, 276)}, {"aim": (470, 262), "roll": 2.5}, {"eye": (455, 195, 1050), "aim": (475, 290)}]
)
def test_a_knocked_camera_or_a_slid_mat_mends_itself(yard, knock):
    yard.rearranged(replace(WEBCAM, **knock))
    assert footprints(yard.watch(16)) == footprints(yard.before)
    assert id_at(yard.carry((0, (320, 240))), (320, 240)) == yard.ids[0]


def test_terrain_that_is_nudged_removed_and_put_back(yard):
    def house():
        return [p.outline.centroid.coords[0] for p in yard.sighting.pieces if p.kind == "structure"]

    for place in [(HOUSE_AT[0] + 25, HOUSE_AT[1] - 20), None, (200, 250)]:
        yard.rearranged(house_at=place)
        assert footprints(yard.watch(16)) == footprints(yard.before)
        assert house() == [pytest.approx(place, abs=6)] if place else not house()


def test_a_flyer_placed_by_hand_is_followed_within_its_wider_error(yard):
    base = Base(60, 60)
    body = [standing(BALL, (0, 0, 70), size, RED.armour) for size in ((100, 26, 20), (26, 80, 8))]
    flyer = yard.table.add_figure(body, Footprint(base, 720, 120))
    yard.watch()
    yard.tracker.place_by_hand(Track(-1, Footprint(base, 720, 120, error=5), by_hand=True))
    yard.watch()
    followed = yard.carry((flyer, (450, 300)))[-1].footprint
    assert math.dist(followed.centre, (450, 300)) < followed.error < 40


def test_a_resumed_game_keeps_its_ids(yard):
    yard.table.put(0, (300, 200))
    yard.tracker = Tracker(yard.setup.scanners(), list(yard.before.values()), 5)
    assert [id_at(yard.watch(), place) for place in [(300, 200), *PLACES[1:]]] == yard.ids


def test_small_turns_of_an_oval_add_up(yard):
    oval = yard.add(620, 380, OVAL, angle=30)
    yard.watch()
    for angle in range(32, 52, 2):
        figure = yard.table.figures[oval]
        yard.table.figures[oval] = replace(figure, footprint=replace(figure.footprint, angle=angle))
        yard.table.put(oval, (620, 380))
        tracks = yard.watch(3)
        assert tracks[id_at(tracks, (620, 380))].footprint.angle == pytest.approx(angle, abs=6)


def test_a_model_that_takes_anothers_exact_spot_keeps_its_own_id(yard):
    yard.table.put(2, None)
    yard.table.put(0, PLACES[2])
    tracks = yard.watch()
    assert id_at(tracks, PLACES[2]) == yard.ids[0]
    assert yard.ids[2] not in tracks


def test_two_models_that_change_places_keep_their_ids(yard):
    yard.table.put(2, PLACES[0])
    yard.table.put(0, PLACES[2])
    tracks = yard.watch()
    assert [id_at(tracks, PLACES[n]) for n in (2, 0)] == [yard.ids[0], yard.ids[2]]


def misread(monkeypatch, place, how):
    """The base at a place is read as `how` makes it, or not at all if that gives None."""
    find_bases = scanner.find_bases

    def found(*given):
        read = (how(each) if math.dist(each.footprint.centre, place) < 5 else each for each in find_bases(*given))
        return list(filter(None, read))

    monkeypatch.setattr(scanner, "find_bases", found)


@pytest.mark.parametrize("gain", [1, 0.6])
def test_a_model_that_was_overlooked_is_not_one_that_is_taken_off_as_it_is_found(yard, monkeypatch, gain):
    yard.add(450, 250)
    misread(monkeypatch, (450, 250), lambda _: None)
    assert yard.watch() == yard.before
    yard.table.put(0, None)
    yard.watch()
    monkeypatch.undo()
    yard.tracker.look_again()
    tracks = yard.watch(6, lambda frame: cv2.convertScaleAbs(frame, alpha=gain))
    assert id_at(tracks, (450, 250)) not in yard.ids
    assert yard.ids[0] not in tracks


def test_a_doubtful_base_does_not_draw_a_model_from_under_its_cover(yard, monkeypatch):
    yard.table.add_thing([standing(BALL, (*PLACES[2], 0), (60, 60, 50), RED.trim)])
    misread(monkeypatch, PLACES[2], lambda _: None)
    misread(monkeypatch, (450, 250), lambda found: replace(found, confidence=0.6))
    yard.add(450, 250, livery=RED)
    tracks = yard.watch()
    assert id_at(tracks, PLACES[2]) == yard.ids[2]
    assert tracks[yard.ids[2]].hidden


def test_a_moved_model_is_followed_to_a_faint_base_that_is_read_as_the_next_size(yard, monkeypatch):
    def poorly(found):
        return replace(found, footprint=replace(found.footprint, base=SMALL, error=9), confidence=0.2, otherwise=())

    misread(monkeypatch, (450, 250), poorly)
    tracks = yard.carry((0, (450, 250)))
    assert id_at(tracks, (450, 250)) == yard.ids[0]
    assert tracks[yard.ids[0]].footprint.base == ROUND


def test_ground_near_something_that_moves_is_still_read_after_a_call_to_look_again(yard, monkeypatch):
    yard.add(450, 250)
    misread(monkeypatch, (450, 250), lambda _: None)
    yard.watch()
    monkeypatch.undo()
    flashes = iter(range(100))

    def flickering(frame):
        return cv2.circle(frame, (900, 480), 14, (255 * (next(flashes) % 2),) * 3, -1)

    yard.watch(2, flickering)
    yard.tracker.look_again()
    assert len(yard.watch(2, flickering)) == len(PLACES)
    assert id_at(yard.watch(16), (450, 250))


def test_a_casualty_is_not_followed_to_a_faint_base_across_the_table(yard, monkeypatch):
    misread(monkeypatch, (800, 100), lambda found: replace(found, confidence=0.2))
    yard.table.put(0, None)
    yard.add(800, 100)
    assert set(yard.watch()) == set(yard.ids[1:])
