"""A game flattens only the part of each frame that has changed, and looks at only some frames of a film."""

import cv2
import numpy as np
import pytest

from tests.support.yard import Yard
from vision.register.steadiness import Steadiness
from vision.track.films import Filmed, shown_to
from vision.track.flattening import Flattening


@pytest.fixture(scope="module")
def yard():
    (yard := Yard()).add(300, 100)
    yard.watch()
    return yard


def knocked(frame, by_px=0, by_degrees=0):
    warp = cv2.getRotationMatrix2D((800, 500), by_degrees, 1) + np.array([(0, 0, by_px), (0, 0, 0)])
    return cv2.warpAffine(frame, warp, frame.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def furthest_apart(picture, other):
    return cv2.absdiff(cv2.blur(picture, (5, 5)), cv2.blur(other, (5, 5))).max()


@pytest.mark.parametrize(
    ("change", "holds"),
    [
        (lambda frame: frame, True),
        (lambda frame: cv2.convertScaleAbs(frame, alpha=0.7), True),
        (lambda frame: cv2.circle(frame, (800, 500), 150, (90, 120, 200), -1), True),
        (lambda frame: knocked(frame, by_px=0.4), False),
        (lambda frame: knocked(frame, by_px=30), False),
        (lambda frame: knocked(frame, by_degrees=0.04), False),
        (np.zeros_like, False),
    ],
)
def test_a_knock_of_a_third_of_a_millimetre_is_told_from_noise_light_and_play(yard, change, holds):
    steadiness = Steadiness(yard.table.photo(), yard.tracker.lead.overhead)
    assert steadiness.holds_for(change(yard.table.photo())) == holds


def test_a_picture_that_is_renewed_in_parts_is_like_a_whole_one_and_keeps_no_arm(yard, monkeypatch):
    scanner, nowhere = yard.tracker.lead, np.zeros_like(yard.tracker.lead.overhead.on_table)
    flattening, look, wholes = Flattening(scanner), scanner.look, []
    monkeypatch.setattr(scanner, "look", lambda frame: wholes.append(frame) or look(frame))
    for hand, gain in ((None, 1), ((600, 150), 1), (None, 0.8)):
        yard.table.hold_hand(hand)
        frame = cv2.convertScaleAbs(yard.table.photo(), alpha=gain)
        picture = flattening.picture(frame, scanner.overhead.glance(frame), nowhere)
        assert furthest_apart(picture, look(frame)) < 12
    assert len(wholes) == 1


def test_a_film_of_a_resting_table_is_mostly_passed_over_but_a_move_is_seen(yard):
    asked_for = []

    def frames(steps):
        for _ in steps:
            yard.t += 0.1
            yield Filmed(yard.t, 0, lambda: asked_for.append(yard.t) or yard.table.photo())

    def sightings(steps):
        return [*filter(None, map(yard.tracker.wait, shown_to(yard.tracker, frames(steps), yard.tracker.look)))]

    assert (sightings(range(15)), len(asked_for) <= 6) == ([], True)
    *_, last = sightings(yard.table.carry([(0, (420, 200))])) + sightings(range(5))
    assert [track.footprint.centre for track in last.tracks] == [pytest.approx((420, 200), abs=1.5)]
