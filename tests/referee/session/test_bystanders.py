"""Nobody is stored by the set-up, or shown by it, though they hide none of the mat's edge."""

from contextlib import contextmanager
from itertools import cycle

import numpy as np
import pytest

from calibration.files import from_stored, read_photo
from calibration.mat import unpacked
from hardware.cameras.phone_feed import PhoneFeed, Still
from referee.session.remembered.memory import data_folder
from referee.session.setup import surveying
from referee.session.setup.bystanders import StirringError
from tests.support.evenings import an_evening, placed
from tests.support.preparing import seen_from, shows_a_face, with_a_head
from tests.support.waiting import until

BESIDE_THE_MAT = (560, 795)


@contextmanager
def swaying(phone, scene, **where):
    """By too little for the phone to notice, so it sends another still only when it is asked."""
    stills, feed = cycle([with_a_head(scene, sway, **where) for sway in (0, 1, 2)]), phone.phone.feed
    feed.ask_again = lambda: phone.sends(next(stills))
    feed.ask_again()
    yield
    del feed.ask_again


@pytest.fixture
def evening():
    with an_evening() as evening:
        evening.phone = evening.scan().sees("west", "bare")
        evening.page_shows(lambda told: told["cameras"])
        (evening.camera,) = evening.night.preparation.cameras
        yield evening


def shown(evening):
    evening.night.previewer.keep_looking()
    return evening.night.previewer.of(evening.camera)


def test_whoever_sways_over_the_mat_is_neither_stored_nor_shown(evening):
    table = evening.night.preparation
    with swaying(evening.phone, "bare"):
        assert evening.find_mat()["work"]["is_in_the_way"]
        assert not (data_folder() / "table.json").exists()
    evening.phone.sees("west", "bare")
    assert evening.find_mat()["empty"]
    before = until(lambda: (preview := shown(evening)).is_at_rest and preview.pose and preview)
    with swaying(evening.phone, "terrain"):
        preview = until(lambda: (preview := shown(evening)).image is not before.image and preview)
        assert not shows_a_face(preview.table) and not shows_a_face(from_stored(preview.jpeg))
        with table.lock, pytest.raises(StirringError, match="Phone 1's picture"):
            table.take_empty(sure=True)  # as when players have been asked about something else
        with pytest.raises(StirringError):
            evening.take_terrain()
        with table.lock:
            table.terrain.take(for_a_survey=True, sure=True)
        assert shows_a_face(evening.camera.terrain[400:]), "players have the last word"
    evening.phone.sees("west", "terrain")
    sharp = until(lambda: (now := shown(evening)).is_at_rest and now.image is not preview.image and now).table
    assert np.array_equal(sharp[300:600, 400:700], from_stored(seen_from("west", "terrain"))[300:600, 400:700])


def test_whoever_is_only_beside_the_mat_is_blurred_and_holds_nothing_up(evening):
    with swaying(evening.phone, "bare", at=BESIDE_THE_MAT):
        assert evening.find_mat()["work"]["problem"] is None
    assert not shows_a_face(read_photo(data_folder() / "empty.jpg"))


def test_after_a_walk_whoever_will_not_step_back_is_blurred(evening, monkeypatch):
    monkeypatch.setattr(surveying, "_STEP_BACK_WITHIN_S", 0)
    evening.find_mat()
    with swaying(evening.phone, "terrain"):
        (doubt,) = evening.night.preparation.surveying._take_once_clear(lambda _: None)
    assert "blurred" in doubt and not shows_a_face(evening.camera.terrain[400:])


def test_a_phone_that_finds_its_place_keeps_nobody_in_its_picture_of_the_mat(evening):
    evening.find_mat()
    with swaying(evening.scan(), "bare"):
        evening.page_shows(placed(2))
    ours, theirs = (unpacked(each.calibration.mat, (1120, 840)) for each in evening.night.preparation.cameras)
    assert np.abs(ours[480:560, 530:590].astype(int) - theirs[480:560, 530:590]).mean() < 8


def test_a_phone_is_told_to_send_another_still_until_it_does():
    feed = PhoneFeed("Phone 1")
    feed.take(still := Still(seen_from("west", "bare")), settled=True)
    assert not feed.wants_still
    feed.ask_again()
    assert feed.wants_still
    feed.take(still, settled=True)
    assert not feed.wants_still
