"""Knocks, swings and bad light: the referee follows the table, or says that it cannot."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hardware.virtual import scenery
from hardware.virtual.mats import Mat, plain_cloth
from hardware.virtual.table import VirtualTable
from referee.session.setup.table import TableSetup
from tests.support.seeing import tracked
from tests.support.yard import BASES, SIZE, STONE, WEBCAM, Yard
from vision.register.registration import CannotSeeError

GREEN = np.array([0.25, 0.5, 0.25])


def watched(mat=None):
    yard = Yard(mat=mat)
    for place in [(300, 100), (600, 200), (40, 40), (860, 520)]:
        yard.add(*place)
    yard.before = footprints(yard.watch())
    assert len(yard.before) == 4
    return yard


def footprints(tracks):
    return {track.id: track.footprint for track in tracks.values()}


def cloth():
    return plain_cloth(np.random.default_rng(0), SIZE, 1.5, GREEN)


def assert_a_move_is_measured(yard, through=lambda frame: frame):
    yard.table.put(0, (320, 240))
    moved = [each for each in footprints(yard.watch(15, through)).values() if each not in yard.before.values()]
    assert [math.dist(each.centre, (320, 240)) < min(each.error, 1) for each in moved] == [True]


@pytest.mark.parametrize("knock", [{"aim": (453, 277)}, {"aim": (474, 275)}, {"eye": (455, 195, 1050), "roll": 3}])
def test_a_knock_over_a_plain_cloth_moves_no_model(knock):
    yard = watched(cloth())
    yard.rearranged(replace(WEBCAM, **knock))
    assert footprints(yard.watch(6)) == yard.before
    assert_a_move_is_measured(yard)


@pytest.mark.parametrize("houses", [0, 4], ids=["bare", "with terrain that has no picture"])
def test_a_cloth_is_followed_by_its_edges_alone(houses):
    setup = Yard(mat=cloth()).setup
    scanner, knocked = TableSetup(setup.rig, BASES, setup.empty).scanners()[0], replace(WEBCAM, aim=(480, 290))
    table, rng = VirtualTable(SIZE, cloth(), knocked), np.random.default_rng(0)
    for n in range(houses):
        table.add_scenery(scenery.structure(rng, (150, 110), 60, STONE, STONE), (120 + 220 * n, 130), 20 * n)
    scanner.look(table.photo())
    corners = np.array([(0, 0, 0), (*SIZE, 0)])
    assert scanner.overhead.camera.to_table(knocked.to_pixels(corners)) == pytest.approx(corners[:, :2], abs=0.5)


def test_a_cloth_with_no_edge_in_view_is_tied_by_its_terrain_or_not_at_all(monkeypatch):
    monkeypatch.setattr("hardware.virtual.table.on_a_table", lambda mat: mat)
    yard = watched(Mat(np.full((840, 1350, 3), GREEN, np.float32), 1.5))
    with pytest.raises(CannotSeeError, match="plain cloth needs"):
        replace(yard.setup, terrain=()).scanners()[0].look(yard.table.photo())
    yard.rearranged(replace(WEBCAM, aim=(474, 275)))
    after = footprints(yard.watch(6))
    assert yard.tracker.blind or after == yard.before


def test_a_camera_swung_from_a_plain_cloth_to_a_plain_wall_shows_and_stores_nothing():
    yard = watched(cloth())
    wall = np.full((1000, 1600, 3), (150, 170, 180), np.uint8)
    cv2.circle(wall, (800, 500), 120, (60, 80, 140), -1)
    for step in range(15):
        assert tracked(yard.tracker, 0, wall, yard.t + step / 10) is None
        assert not yard.tracker.lookouts[0].in_place
    assert "does not match" in yard.tracker.blind


def test_a_tilt_that_cuts_off_part_of_the_table_is_owned_up_to_and_loses_nothing():
    yard = watched()
    yard.rearranged(replace(WEBCAM, aim=(450, 400)))
    assert footprints(yard.watch(6)) == yard.before
    assert "out of the picture" in yard.tracker.blind
    yard.rearranged(WEBCAM)
    assert footprints(yard.watch(15)) == yard.before
    assert yard.tracker.lookouts[0].in_place


@pytest.mark.parametrize(
    "resized",
    [
        lambda frame: cv2.resize(frame, (1280, 720)),
        lambda frame: cv2.resize(frame[50:-50], (1600, 1000)),  # as a decoder stretches it back
        lambda frame: cv2.resize(frame[:, 133:-133], (1600, 1000)),
    ],
)
def test_a_stream_that_changes_size_moves_no_model(resized):
    yard = watched()
    assert footprints(yard.watch(6, resized)) == yard.before
    assert yard.tracker.blind


def test_rolling_bands_are_no_hands():
    yard, phases = watched(), iter(np.arange(100) * 2.1)

    def banded(frame):
        gain = 1 + 0.09 * np.sin(np.arange(len(frame)) / 35 + next(phases))
        return cv2.convertScaleAbs(frame * gain[:, None, None].astype(np.float32))

    assert footprints(yard.watch(4, banded)) == yard.before
    assert not yard.tracker.hands
    assert_a_move_is_measured(yard, banded)


def test_a_picture_that_never_rests_says_so():
    yard = watched()
    frame = yard.table.photo()
    for step in range(1, 24):
        tracked(yard.tracker, 0, np.roll(frame, 40 * (step % 2), axis=0), yard.t + step / 2)
    assert "never comes to rest" in yard.tracker.blind
