"""Games that 0.5.0 saved. Beside each in the archive is what that release believed of it."""

import json
from contextlib import closing

import pytest

from referee.game.commands import Ready, Sight, Undo
from referee.record.excerpts import complaint_in
from referee.record.exports import battle_report
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.verify import verify
from tests.support.records import as_released, beliefs, games_of_format


@pytest.mark.parametrize("name", games_of_format(4))
def test_it_opens_whole_verifies_and_is_left_untouched(name, unpacked):
    with closing(GameFile(path := unpacked(name))) as file:
        replay = Replay(file)
        told = {
            "score": [*file.summary().score],
            "beliefs": [beliefs(replay.state_after(step + 1)) for step in range(len(replay.times))],
            "cards": [call.text for call in replay.latest.calls],
            "marks": [f"{mark.step} {mark.kind}: {mark.text}" for mark in replay.marks],
        }
        assert (verify(file).differences, "Round" in battle_report(replay)) == ([], True)
        assert ("stratagem" in complaint_in(file)) == (name == "0.5.0-wrong-ruling")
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


def test_each_is_played_on_from_where_it_was(unpacked, played_on):
    (scored := played_on(unpacked("0.5.0-clock-dice-and-fault"))).submit(Undo())
    assert (scored.state.score, len(scored.state.faults), scored.state.clock.side) == ([5, 0], 1, 0)
    secret = played_on(unpacked("0.5.0-orders-secret"))
    assert secret.state.latest_order(1) == ("march", True)
    secret.submit(Ready())
    assert secret.state.latest_order(1) == ("march", False)
