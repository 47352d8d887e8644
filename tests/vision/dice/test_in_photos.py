"""What is made of the faces in a photo. They are handed in, so that no network has a say."""

import numpy as np
import pytest

from vision.dice import in_photos
from vision.dice.faces import Seen
from vision.dice.networks import DiceNetworks

PHOTO = np.zeros((800, 600, 3), np.uint8)
FROM_BELOW = (0, 0.6)


def face(showing, centre, lean, confidence=1):
    return Seen(np.array(centre, float), 30, showing, None, np.array(lean, float), np.zeros(2), 0.08, confidence)


def in_a_row(lean):
    return [face(6, (x, 400), lean) for x in (100, 200, 300)]


@pytest.fixture
def faces_of(monkeypatch):
    def faces_of(seen, stretched=()):
        monkeypatch.setattr(in_photos, "_read", lambda *_: seen)
        monkeypatch.setattr(in_photos, "_read_stretched", lambda *_: list(stretched))
        return [die.face for die in in_photos.dice_in_photo(DiceNetworks.load(), PHOTO)]

    return faces_of


def test_in_a_close_photo_dice_on_both_sides_of_the_lens_are_tops(faces_of):
    places = [(100, 40), (200, 40), (300, 40), (400, 40), (150, 120), (250, 700), (350, 700)]
    assert faces_of([face(4, at, np.subtract((300, 500), at) / 800) for at in places]) == [4] * len(places)


@pytest.mark.parametrize("lean", [(0, -0.6), (0, 0.1)], ids=["plainly a side", "in doubt"])
def test_the_side_below_a_top_is_no_die(faces_of, lean):
    assert faces_of([face(3, (100, 425), lean), *in_a_row(FROM_BELOW)]) == [6, 6, 6]


@pytest.mark.parametrize(("lean", "given"), [((0, -0.6), None), ((0, 0.1), 3)], ids=["plainly a side", "in doubt"])
def test_a_face_that_lies_alone_is_read_unless_it_is_plainly_a_side(faces_of, lean, given):
    assert faces_of([face(3, (500, 400), lean), *in_a_row(FROM_BELOW)]) == [6, 6, 6, given]


def test_a_top_that_is_read_in_two_ways_is_left_unread(faces_of):
    assert faces_of(in_a_row(FROM_BELOW), [face(4, (100, 400), FROM_BELOW)]) == [None, 6, 6]


def test_a_logo_counts_only_on_what_is_surely_a_die(faces_of):
    seen = [face("symbol", (100, 100), (0, 0), 0.999), face("symbol", (200, 100), (0, 0), 0.92)]
    assert faces_of(seen) == ["symbol", None]


def test_what_has_no_face_and_is_barely_a_die_is_left_out(faces_of):
    seen = [
        face(None, (100, 100), (0, 0), 0.75),
        face(None, (200, 100), (0, 0), 0.85),
        face(2, (300, 100), (0, 0), 0.75),
    ]
    assert faces_of(seen) == [None, 2]
