"""Evenings with phones on stands, as players really have them: late, out of order, and with flat batteries."""

import shutil
from contextlib import closing
from types import SimpleNamespace

import pytest

from calibration.files import from_stored, read_photo
from referee.dashboard.access import SEATS
from referee.dashboard.progress import progress
from referee.record.game_file import GameFile
from referee.session.remembered.interrupted import key_of
from referee.session.remembered.memory import data_folder
from referee.session.setup.bystanders import InTheWayError
from referee.session.setup.opening import open_game
from referee.session.setup.previewer import AIM
from referee.session.setup.table import TableSetup
from tabletop.errors import BadInputError
from tests.support.evenings import MEASURING, an_evening, cameras_of, models_stand_at, placed
from tests.support.preparing import MODELS, MOVED_TO, SIZE, STANDS, seen_from, shows_a_face, with_a_player
from tests.support.tables import true_calibration
from tests.support.waiting import until
from vision.overhead import Overhead
from vision.register.anchor import Anchor


@pytest.fixture(scope="module")
def first_evening(tmp_path_factory):
    """One phone finds the mat. The other is pointed at the room until the terrain's picture has been taken."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("first")))
        with an_evening() as evening:
            night, seen = evening.night, SimpleNamespace(folder=data_folder())
            ours, theirs = evening.scan().sees("west", "bare"), evening.scan().sees("room", "bare")
            until(lambda: evening.page_shows(bool) and theirs.phone.advice == AIM)
            seen.previews = [night.previewer.of(camera).table for camera in night.preparation.cameras]
            seen.mat_found = evening.find_mat()
            ours.sees("west", "terrain")
            seen.terrain = evening.take_terrain()
            theirs.sees("east", "terrain")
            evening.page_shows(placed(2))
            open_game(night, MEASURING)
            ours.sees("west", "deployed"), theirs.sees("east", "deployed")
            models_stand_at(night, *MODELS)
            seen.previews += [from_stored(until(night.match.watcher.picture))]
            seen.game, seen.keys = night.match.game.file.path, (ours.key, theirs.key)
    return seen


@pytest.fixture
def remembered(first_evening):
    shutil.copytree(first_evening.folder, data_folder(), dirs_exist_ok=True)
    return first_evening


def test_a_phone_that_sees_no_mat_holds_up_no_other_and_catches_up_by_itself(first_evening):
    ours, theirs = first_evening.mat_found["cameras"]
    assert (first_evening.mat_found["work"]["problem"], first_evening.mat_found["empty"]) == (None, True)
    assert ours["calibration"] and "not found in Phone 2's picture" in theirs["refusal"]
    assert first_evening.terrain["pieces"] == 2
    with closing(GameFile(first_evening.game)) as file:
        setup = TableSetup.from_stored(file.setup())
    eyes = [calibration.camera.eye_mm for calibration in setup.rig.calibrations]
    assert eyes == [pytest.approx(STANDS[stand].eye, abs=20) for stand in ("west", "east")]
    assert [photo is not None for photo in setup.terrain] == [True, True]


def test_no_face_is_shown_or_stored(first_evening):
    with closing(GameFile(first_evening.game)) as file:
        in_the_game = [from_stored(content) for name, content in file.setup().items() if name.endswith(".jpg")]
    in_the_folder = [read_photo(path) for path in first_evening.folder.rglob("*.jpg")]
    assert (len(in_the_game), len(in_the_folder), len(first_evening.previews)) == (4, 1, 3)
    assert not any(map(shows_a_face, [*first_evening.previews, *in_the_game, *in_the_folder]))


def test_on_a_second_evening_nothing_is_typed_and_the_mat_need_not_be_cleared(remembered):
    stored = (data_folder() / "empty.jpg").read_bytes()
    with an_evening() as evening:
        phone = evening.scan().sees("east, a little out", "terrain")
        assert evening.page_shows(placed(1))["empty"]
        assert evening.take_terrain()["pieces"] == 2
        open_game(evening.night, MEASURING)
        phone.sees("east, a little out", "deployed")
        models_stand_at(evening.night, *MODELS)
    assert (data_folder() / "empty.jpg").read_bytes() == stored


def test_a_walk_that_is_broken_off_can_be_skipped(remembered):
    with an_evening() as evening:
        phones, stand = evening.night.phones, evening.scan().sees("west", "terrain")
        evening.page_shows(lambda told: placed(1)(told) and told["walk"]["is_offered"])
        phones.walks.begin(stand.phone)
        with pytest.raises(BadInputError, match="The walk is called off"):
            evening.take_terrain()
        assert phones.walk is None
        phones.walks.begin(stand.phone)
        stand.dies()
        assert progress(evening.night)["walk"]["phone"] is None


def test_a_game_is_resumed_with_one_phone_and_a_spare_takes_the_place_of_one_that_died(remembered):
    with an_evening() as evening:
        night = evening.night
        night.resume(key_of(data_folder() / remembered.game.name), None)
        assert not cameras_of(night)[0]
        ours = evening.scan(remembered.keys[0]).sees("west", "deployed")
        until(lambda: not night.match.game.state.paused)
        sees, cameras = cameras_of(night)
        assert (sees, cameras["Phone 1"], "has not come back" in cameras["Phone 2"]) == (True, True, True)
        with pytest.raises(BadInputError, match="only camera"):
            night.match.cameras.leave_out("Phone 1")

        spare = evening.scan().sees("east, a little out", "deployed")
        until(lambda: cameras_of(night) == (True, {"Phone 1": True, "Phone 3": True}))
        ours.dies()
        assert "screen is locked" in cameras_of(night)[1]["Phone 1"]
        assert cameras_of(night, SEATS["red"]) == (True, {"Phone 1": "Phone 1 cannot see the table", "Phone 3": True})
        spare.sees("east, a little out", "moved")
        models_stand_at(night, MOVED_TO, MODELS[1])
        night.match.cameras.leave_out("Phone 1")
        assert cameras_of(night) == (True, {"Phone 3": True})

        picture = night.match.watcher.picture()
        spare.sees("room", "moved")
        until(lambda: "cannot see the table" in spare.phone.advice)
        assert (cameras_of(night)[0], night.match.watcher.picture()) == (False, picture)
        models_stand_at(night, MOVED_TO, MODELS[1])

        evening.scan().sees("room", "moved")
        until(lambda: "not found" in cameras_of(night)[1]["Phone 4"])
        night.match.cameras.leave_out("Phone 4")
        assert [*cameras_of(night)[1]] == ["Phone 3"]


def test_terrain_that_was_laid_out_first_need_not_be_taken_off_but_players_must_step_back():
    with an_evening() as evening:
        phone = evening.scan().sends(with_a_player("terrain", from_the_side=True))
        evening.page_shows(lambda told: told["cameras"])
        assert evening.find_mat(is_bare=False)["work"]["is_in_the_way"]
        assert not (data_folder() / "table.json").exists()
        phone.sees("west", "terrain")
        assert not evening.find_mat(is_bare=False)["empty"]
        with pytest.raises(BadInputError, match="no models in it"):
            open_game(evening.night, MEASURING)
        phone.sends(with_a_player("terrain", from_the_side=True))
        for step in (evening.take_terrain, evening.night.preparation.take_empty):
            with pytest.raises(InTheWayError, match="leaning over the table in Phone 1's"):
                step()
        phone.sees("west", "terrain")
        evening.take_terrain()
        open_game(evening.night, MEASURING)
        phone.sees("west", "deployed")
        models_stand_at(evening.night, *MODELS)
    assert not [*data_folder().glob("*.jpg")]


@pytest.mark.parametrize("plain", [False, True])
def test_a_phone_that_is_carried_to_the_other_end_does_not_turn_the_table_round(plain):
    overhead = Overhead(true_calibration(STANDS["west"], SIZE).camera, SIZE)
    anchor = Anchor(overhead.picture(from_stored(seen_from("west", "bare", plain))), overhead)
    for stand in ("west", "east"):
        anchor.picture(from_stored(seen_from(stand, "deployed", plain)))
        assert anchor.overhead.camera.eye_mm == pytest.approx(STANDS[stand].eye, abs=10)
