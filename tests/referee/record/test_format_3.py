"""Games that 0.4.0 saved. Beside each in the archive is what that release believed of it."""

import json
from contextlib import closing

import pytest

from referee.game.commands import GiveAnswer, Ready, SetClock, Undo
from referee.record.exports import battle_report
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from tests.support.games import dice
from tests.support.records import as_released, beliefs, games_of_format

SAMPLES = games_of_format(3)


@pytest.mark.parametrize("name", SAMPLES)
def test_it_opens_whole_and_is_left_untouched(name, unpacked):
    with closing(GameFile(path := unpacked(name))) as file:
        replay = Replay(file)
        told = {
            "score": [*file.summary().score],
            "beliefs": [beliefs(replay.state_after(step + 1)) for step in range(len(replay.times))],
            "cards": [call.text for call in replay.latest.calls],
        }
        assert "Squad 1" in battle_report(replay)
    assert told == json.loads(as_released(f"{name}.json"))
    assert path.read_bytes() == as_released(path.name)


def test_each_is_played_on_from_where_it_was(unpacked, played_on):
    (scored := played_on(unpacked("0.4.0-scored-and-at-fault"))).submit(Undo())
    scored.submit(SetClock(minutes=90))
    assert (scored.state.score, len(scored.state.faults)) == ([5, 0], 1)
    secret = played_on(unpacked("0.4.0-orders-secret"))
    assert secret.state.latest_order(1) == ("march", True)
    secret.submit(Ready())
    assert secret.state.latest_order(1) == ("march", False)
    landing = played_on(unpacked("0.4.0-scatter-awaited"))
    landing.submit(GiveAnswer(question=landing.state.procedure.number, answer=dice(2, 3, arrow=90)))
    assert landing.state.arriving.arrival.rolled
