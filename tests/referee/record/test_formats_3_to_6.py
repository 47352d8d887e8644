"""Games that 0.4.0, 0.5.0, 0.6.0 and 0.11.0 saved. Beside each in the archive is what that release believed of it."""

import json
import sqlite3
from contextlib import closing

import pytest

from referee.game.commands import AddScore, GiveAnswer, Ready, SetClock, Sight, Undo
from referee.record.excerpts import complaint_in
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.report import battle_report
from referee.record.tables import FORMAT
from referee.record.verify import verify
from referee.session.play.game import LiveGame
from tests.support.games import SIZE, dice
from tests.support.records import as_released, beliefs, games_of_format


@pytest.mark.parametrize("name", [name for number in (3, 4, 5, 6) for name in games_of_format(number)])
def test_it_opens_whole_verifies_and_is_left_untouched(name, unpacked):
    with closing(GameFile(path := unpacked(name))) as file:
        replay = Replay(file)
        told = {
            "score": [*file.summary().score],
            "beliefs": [beliefs(replay.state_after(step + 1)) for step in range(len(replay.times))],
            "cards": [call.text for call in replay.latest.calls],
            "marks": [f"{mark.step} {mark.kind}: {mark.text}" for mark in replay.marks],
        }
        if name.startswith("0.4.0"):  # whose marks were not kept
            del told["marks"]
        assert verify(file).differences == []
        assert ("Squad 1" if name.startswith("0.4.0") else "Round") in battle_report(replay)
        assert ("stratagem" in complaint_in(file)) == name.endswith("wrong-ruling")
    assert told == json.loads(as_released(f"{name}.json"))
    assert path.read_bytes() == as_released(path.name)


def test_its_pictures_are_the_first_cameras_before_and_after_a_second_joins(unpacked, played_on):
    game = played_on(unpacked("0.5.0-clock-dice-and-fault"))
    replay, file = Replay(game.file), game.file
    last, setup = len(replay.times), file.setup()
    picture = replay.picture_after(last)
    assert (file.cameras, file.eyes_by(last), replay.picture_after(last, 1)) == ([0], {0: (710, 505, 1700)}, None)
    game.submit(Sight(eyes={1: (0, 600, 1100)}), {1: picture[::-1].copy()})
    assert (file.cameras, len(file.eyes_by(last + 1)), file.setup()) == ([0, 1], 2, setup)
    assert (replay.picture_after(last + 1) == picture).all()
    assert (replay.picture_after(last, 1), replay.picture_after(last + 1, 1).shape) == (None, picture.shape)


@pytest.mark.parametrize(
    "name", ["0.4.0-scored-and-at-fault", "0.5.0-clock-dice-and-fault", "0.6.0-clock-dice-and-fault"]
)
def test_its_last_tap_is_undone_and_its_fault_stands(name, unpacked, played_on):
    (game := played_on(unpacked(name))).submit(Undo())
    if "clock" in name:
        assert game.state.clock.side == 0
    else:
        game.submit(SetClock(minutes=90))
    assert (game.state.score, len(game.state.faults)) == ([5, 0], 1)


def test_only_the_steps_of_this_release_are_followed_again(unpacked):
    path = unpacked("0.6.0-a-whole-round")
    for steps_added in (1, 2):
        with closing(GameFile(path, writing=True, durable=False)) as file, closing(LiveGame(file, SIZE)) as game:
            game.submit(AddScore(side=0, points=1))
        with closing(GameFile(path)) as file:
            *earlier, last = [step.is_old for step in file.steps()]
        assert (earlier[0], last, earlier.count(False)) == (True, False, steps_added - 1)


@pytest.mark.parametrize("name", ["0.5.0-orders-secret", "0.6.0-orders-secret"])
def test_once_it_is_played_on_older_releases_see_that_it_is_too_new_for_them(name, unpacked):
    with closing(GameFile(path := unpacked(name), writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        game.submit(Ready())
    with closing(sqlite3.connect(path)) as db, closing(GameFile(path)) as file:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT,)
        assert Replay(file).latest.latest_order(1) == ("march", False)


def test_a_scatter_that_was_awaited_is_rolled(unpacked, played_on):
    landing = played_on(unpacked("0.4.0-scatter-awaited"))
    landing.submit(GiveAnswer(question=landing.state.procedure.number, answer=dice(2, 3, arrow=90)))
    assert landing.state.arriving.arrival.rolled


@pytest.mark.parametrize("release", ["0.4.0", "0.5.0", "0.6.0"])
def test_its_secret_order_is_shown_when_the_players_are_ready(release, unpacked, played_on):
    secret = played_on(unpacked(f"{release}-orders-secret"))
    assert secret.state.latest_order(1) == ("march", True)
    secret.submit(Ready())
    assert secret.state.latest_order(1) == ("march", False)
